// An object that stands in for snarkjs's `groth16`.

import { checkCallback, optionsOf } from '../arguments.js';
import { type Context, contexts, endOf } from '../context.js';
import { PrimeshadeError } from '../errors.js';
import { checkCache } from '../files/cache.js';
import { Shelf } from '../files/shelf.js';
import { locationOf, type Source, SourceFile } from '../files/source.js';
import { type Attempt, FileStore } from '../files/store.js';
import { type CircuitFile, circuitFile } from '../formats/circuit.js';
import type { ProofLike, ProofWithSignals, VerificationKeyLike } from '../formats/groth16-json.js';
import { type CircuitInputs, signalsOf } from '../formats/inputs.js';
import type { IntegerLike } from '../formats/integers.js';
import { until } from '../jobs.js';
import { type Job, type Progress, runJob, TASK_KEYS, type TaskOptions } from '../task.js';
import { ProofAttempt, type Proved, type Shared } from './attempt.js';
import { solidityCalldataText } from './calldata.js';
import { type Fallback, ownMethods } from './fallback.js';
import type { KeyFiles } from './placement.js';
import { verify } from './prover-verifier.js';
import { Router } from './router.js';
import type { CacheOptions } from './witness.js';

/** Where proofs are made, and where their files are kept. */
export interface Groth16Options extends CacheOptions, Pick<TaskOptions, 'onProgress'> {
  /** The context to use. By default the object makes its own, replaces that if it is lost, and disposes of it. */
  context?: Context | undefined;
  /**
   * Loads snarkjs, which then takes the proofs that the GPU cannot: with no GPU or a software one, after a fault,
   * and while the kernels compile if snarkjs would be quicker. Without it a call waits for its kernels, and otherwise rejects.
   */
  fallback?: Fallback | undefined;
  /**
   * Takes a key's URL or path, and gives that of its packed form, if it has one. The GPU then proves from the packed key, and
   * only a proof that goes to the fallback fetches the `.zkey`.
   */
  packed?: ((zkey: string) => Source | undefined) | undefined;
}

/** Whatever snarkjs takes as one. It is `unknown` spelt out, so that editors still suggest the options beside it. */
type Logger = NonNullable<unknown> | null | undefined;

/** snarkjs's `groth16`, with a prover for each key. Its methods work without it, and every proof is verified. */
export interface Groth16 {
  /** Live counts of the proofs so far, by where they were made. */
  readonly stats: {
    readonly gpuProofs: number;
    readonly cpuProofs: number;
    /** Why the GPU is not used, or the last reason that it could not take a proof. */
    readonly fallbackReason?: string;
  };
  /** A `signal` and `onProgress` go in the place of snarkjs's logger. A logger, and the prover's options, go to the fallback. */
  fullProve(
    inputs: CircuitInputs,
    wasm: Source | WebAssembly.Module,
    zkey: Source,
    optionsOrLogger?: TaskOptions | Logger,
    witnessOptions?: unknown,
    proverOptions?: unknown,
  ): Promise<ProofWithSignals>;
  prove(
    zkey: Source,
    wtns: Source,
    optionsOrLogger?: TaskOptions | Logger,
    proverOptions?: unknown,
  ): Promise<ProofWithSignals>;
  verify(
    verificationKey: VerificationKeyLike,
    publicSignals: readonly IntegerLike[],
    proof: ProofLike,
    logger?: unknown,
  ): Promise<boolean>;
  exportSolidityCallData(proof: ProofLike, publicSignals: readonly IntegerLike[]): Promise<string>;
  /** Resolves once a proof with these files would wait for neither a download nor a compilation. */
  preload(wasm: Source | WebAssembly.Module, zkey: Source, options?: TaskOptions): Promise<void>;
  /** Frees the keys, and the context if it is the object's own. Proofs in progress reject. */
  dispose(): void;
  [Symbol.dispose](): void;
}

/** Of keys, and of circuits. */
const MOST_KEPT = 4;
const LOGGER_METHODS = ['debug', 'info', 'warn', 'error', 'log'];

/** Tells a call's options from snarkjs's logger, which has the same place. */
function optionsAndLogger(given: unknown): [TaskOptions, unknown] {
  const isLogger = !given || LOGGER_METHODS.some((method) => typeof Object(given)[method] === 'function');
  return isLogger ? [{}, given] : [optionsOf(given, TASK_KEYS) as TaskOptions, undefined];
}

/** Returns at once. It opens the GPU and compiles BN254's kernels in the background. */
export function createGroth16(options?: Groth16Options): Groth16 {
  const given = optionsOf(options, ['context', 'cache', 'onProgress', 'fallback', 'packed']);
  const { context, onProgress, fallback, packed } = given as Groth16Options;
  if (context !== undefined) contexts.of(context, 'context');
  checkCallback('onProgress', onProgress);
  checkCallback('fallback', fallback);
  checkCallback('packed', packed);
  const cache = checkCache(given.cache);

  const router = new Router(context, fallback !== undefined);
  // With `packed`, a key may come in either form, since a cache keeps it expanded.
  void router.warmUp({ curve: 'bn128', isPacked: packed ? undefined : false });
  const shared: Shared = { router, fallback, keys: new Shelf(MOST_KEPT), circuits: new Shelf(MOST_KEPT) };
  const disposal = new AbortController();
  const store = new FileStore(cache, disposal.signal);
  // With no fallback, nothing can be proved once the caller's own context has ended.
  const ends = context && !fallback ? [disposal.signal, endOf(context)] : [disposal.signal];

  function keyFiles(zkey: Source): KeyFiles {
    const [file, location] = [SourceFile.of('zkey', zkey), locationOf(zkey)];
    const packedSource = location === undefined ? undefined : packed?.(location);
    return { zkey: file, packed: packedSource === undefined ? undefined : SourceFile.of('pkey', packedSource) };
  }

  /** An abort, or the object's disposal, stops the work and closes the caller's streams. */
  function run<T>(files: (CircuitFile | undefined)[], own: TaskOptions, work: (job: Job) => Promise<T>): Promise<T> {
    checkCallback('onProgress', own.onProgress);
    const toBoth = (progress: Progress) => Promise.all([onProgress?.(progress), own.onProgress?.(progress)]);
    const workOrCancel = async (job: Job): Promise<T> => {
      try {
        job.signal.throwIfAborted();
        return await work(job);
      } finally {
        if (job.signal.aborted) for (const file of files) if (file instanceof SourceFile) file.cancel();
      }
    };
    return runJob({ signal: own.signal, onProgress: toBoth }, (job) => until(ends, job, workOrCancel));
  }

  function counted({ result, counter }: Proved): ProofWithSignals {
    router.stats[counter]++;
    return result;
  }

  function dispose(): void {
    disposal.abort(new PrimeshadeError('disposed', 'the object from createGroth16 was disposed'));
    shared.keys.clear();
    shared.circuits.clear();
    router.devices.close();
  }

  const groth16: Groth16 = {
    stats: router.stats,
    async fullProve(inputs, wasm, zkey, optionsOrLogger, _witnessOptions, proverOptions) {
      const [circuit, key] = [circuitFile(wasm), keyFiles(zkey)];
      const [signals, [options, logger]] = [signalsOf(inputs), optionsAndLogger(optionsOrLogger)];
      const attempt = (files: Attempt, job: Job) =>
        new ProofAttempt(shared, files, key, [logger, proverOptions]).fullProve(signals, circuit, job);
      return counted(await run([circuit, key.zkey, key.packed], options, (job) => store.use(job, attempt)));
    },
    async prove(zkey, wtns, optionsOrLogger, proverOptions) {
      const [key, witness] = [keyFiles(zkey), SourceFile.of('wtns', wtns)];
      const [options, logger] = optionsAndLogger(optionsOrLogger);
      const prove = (job: Job) => {
        // A stream can be read only once, so every attempt shares this reading.
        const reading = witness.readWhole({ ...job, report() {} });
        reading.catch(() => {});
        return store.use(job, (files, job) =>
          new ProofAttempt(shared, files, key, [logger, proverOptions]).prove(reading, job),
        );
      };
      return counted(await run([key.zkey, key.packed, witness], options, prove));
    },
    async preload(wasm, zkey, options) {
      const [circuit, key] = [circuitFile(wasm), keyFiles(zkey)];
      const attempt = (files: Attempt, job: Job) => new ProofAttempt(shared, files, key).preload(circuit, job);
      return run([circuit, key.zkey, key.packed], optionsOf(options, TASK_KEYS) as TaskOptions, (job) =>
        store.use(job, attempt),
      );
    },
    verify,
    exportSolidityCallData: async (proof, publicSignals) => solidityCalldataText(proof, publicSignals),
    dispose,
    [Symbol.dispose]: dispose,
  };
  ownMethods.add(groth16.prove);
  return groth16;
}
