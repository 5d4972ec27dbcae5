// An object that stands in for snarkjs's `groth16`.

import { onAbort } from '../abort.js';
import { checkCallback, optionsOf } from '../arguments.js';
import { type Context, contexts } from '../context.js';
import { PrimeshadeError } from '../errors.js';
import { checkCache } from '../files/download.js';
import { Contents } from '../files/identity.js';
import { type Source, SourceFile } from '../files/source.js';
import { type CircuitFile, circuitFile } from '../formats/circuit.js';
import type { ProofLike, ProofWithSignals, VerificationKeyLike } from '../formats/groth16-json.js';
import { type CircuitInputs, signalsOf } from '../formats/inputs.js';
import type { IntegerLike } from '../formats/integers.js';
import { type Job, runJob, type TaskOptions } from '../task.js';
import { Call, type Shared } from './call.js';
import { type Fallback, ownMethods } from './fallback.js';
import { KeptCircuit, KeptKey } from './kept.js';
import { Recent } from './recent.js';
import { Router } from './router.js';
import { solidityCalldataText, verify } from './verifier.js';
import type { CacheOptions } from './witness.js';

/** Where proofs are made, and where their files are kept. */
export interface Groth16Options extends CacheOptions, Pick<TaskOptions, 'onProgress'> {
  /** The context to use. By default the object makes its own, and disposes of it. */
  context?: Context | undefined;
  /**
   * Loads snarkjs, which then takes the proofs that the GPU cannot: with no GPU or a software one, while the kernels
   * compile, and after a fault. Without it a call waits for its kernels, and otherwise rejects.
   */
  fallback?: Fallback | undefined;
}

/** snarkjs's `groth16`, with a prover for each key. Its methods work without it, and every proof is verified. */
export interface Groth16 {
  /** Live counts of the proofs so far, by where they were made. */
  readonly stats: {
    readonly gpuProofs: number;
    readonly cpuProofs: number;
    /** Why the GPU is not used, or the last reason that it could not take a proof. */
    readonly fallbackReason?: string;
  };
  /** The logger and the prover's options go to the fallback. */
  fullProve(
    inputs: CircuitInputs,
    wasm: Source | WebAssembly.Module,
    zkey: Source,
    logger?: unknown,
    witnessOptions?: unknown,
    proverOptions?: unknown,
  ): Promise<ProofWithSignals>;
  prove(zkey: Source, wtns: Source, logger?: unknown, proverOptions?: unknown): Promise<ProofWithSignals>;
  verify(
    verificationKey: VerificationKeyLike,
    publicSignals: readonly IntegerLike[],
    proof: ProofLike,
    logger?: unknown,
  ): Promise<boolean>;
  exportSolidityCallData(proof: ProofLike, publicSignals: readonly IntegerLike[]): Promise<string>;
  /** Resolves once a proof with these files would wait for neither a download nor a compilation. */
  preload(wasm: Source | WebAssembly.Module, zkey: Source, options?: Pick<TaskOptions, 'signal'>): Promise<void>;
  /** Frees the keys, and the context if it is the object's own. Proofs in progress reject. */
  dispose(): void;
  [Symbol.dispose](): void;
}

/** Of keys, and of circuits. */
const MOST_KEPT = 4;

/** Returns at once. It opens the GPU and compiles BN254's kernels in the background. */
export function createGroth16(options?: Groth16Options): Groth16 {
  const given = optionsOf(options, ['context', 'cache', 'onProgress', 'fallback']);
  const { context, onProgress, fallback } = given as Groth16Options;
  if (context !== undefined) contexts.of(context, 'context');
  checkCallback('onProgress', onProgress);
  checkCallback('fallback', fallback);
  const cache = checkCache(given.cache);

  const router = new Router(context, fallback !== undefined);
  void router.warmUp('bn128');
  const keys = new Recent(MOST_KEPT, () => new KeptKey(router));
  const circuits = new Recent(MOST_KEPT, () => new KeptCircuit());
  const [disposal, running] = [new AbortController(), new Set<AbortController>()];
  const shared: Shared = { router, fallback, contents: new Contents(disposal.signal), keys, circuits };

  /** An abort, or the object's disposal, stops the work and closes the caller's streams. */
  function run<T>(files: CircuitFile[], work: (job: Job) => Promise<T>, signal?: unknown): Promise<T> {
    return runJob({ signal, onProgress }, async (job) => {
      const controller = new AbortController();
      const unlink = onAbort(job.signal, (reason) => controller.abort(reason));
      running.add(controller);
      try {
        disposal.signal.throwIfAborted();
        return await work({ ...job, signal: controller.signal });
      } catch (error) {
        if (!controller.signal.aborted) throw error;
        for (const file of files) if (file instanceof SourceFile) file.cancel();
        throw controller.signal.reason;
      } finally {
        unlink();
        running.delete(controller);
      }
    });
  }

  function dispose(): void {
    const reason = new PrimeshadeError('disposed', 'the object from createGroth16 was disposed');
    for (const controller of [...running, disposal]) controller.abort(reason);
    keys.clear();
    circuits.clear();
    router.close();
  }

  const groth16: Groth16 = {
    stats: router.stats,
    async fullProve(inputs, wasm, zkey, logger, _witnessOptions, proverOptions) {
      const [circuit, key] = [circuitFile(wasm, cache), SourceFile.of('zkey', zkey, cache)];
      const [signals, extras] = [signalsOf(inputs), [logger, proverOptions]];
      return run([circuit, key], (job) => new Call(shared, job, extras).fullProve(signals, circuit, key));
    },
    async prove(zkey, wtns, logger, proverOptions) {
      const [key, witness] = [SourceFile.of('zkey', zkey, cache), SourceFile.of('wtns', wtns)];
      return run([key, witness], (job) => new Call(shared, job, [logger, proverOptions]).prove(key, witness));
    },
    async preload(wasm, zkey, options) {
      const { signal } = optionsOf(options, ['signal']);
      const [circuit, key] = [circuitFile(wasm, cache), SourceFile.of('zkey', zkey, cache)];
      return run([circuit, key], (job) => new Call(shared, job).preload(circuit, key), signal);
    },
    verify,
    exportSolidityCallData: async (proof, publicSignals) => solidityCalldataText(proof, publicSignals),
    dispose,
    [Symbol.dispose]: dispose,
  };
  ownMethods.add(groth16.prove);
  return groth16;
}
