import { onAbort, withController } from '../abort.js';
import { flag, optionsOf } from '../arguments.js';
import { type Context, contexts, endOf } from '../context.js';
import { hasCode, PrimeshadeError } from '../errors.js';
import { checkCache } from '../files/cache.js';
import { type Source, SourceFile } from '../files/source.js';
import { FileStore } from '../files/store.js';
import { Suspicion, untrusted } from '../files/suspicion.js';
import { circuitFile } from '../formats/circuit.js';
import {
  type ProofWithSignals,
  proofJson,
  type VerificationKey,
  verificationKeyJson,
} from '../formats/groth16-json.js';
import { type CircuitInputs, signalsOf } from '../formats/inputs.js';
import type { RawContext } from '../generated/glue.js';
import { Handles } from '../handles.js';
import { split, until } from '../jobs.js';
import { type Job, runJob, TASK_KEYS, type TaskOptions } from '../task.js';
import { runInWasm } from '../wasm.js';
import { cacheExpandedForm } from './expansion.js';
import { loadFiles, type ProverFiles, withKey } from './load.js';
import {
  type CacheOptions,
  type LoadedCircuit,
  logger,
  WITNESS_KEYS,
  type WitnessOptions,
  witnessOf,
} from './witness.js';

/** What is loaded beside a key. */
export interface LoadOptions extends TaskOptions, CacheOptions {
  /** The circuit's wasm from circom 2, which `witness` and `fullProve` need. */
  wasm?: Source | WebAssembly.Module | undefined;
}

/** Whether a proof is verified before it is returned. */
export interface ProveOptions extends TaskOptions {
  /** The default is true. With false, a witness that breaks a constraint gives an invalid proof. */
  verify?: boolean | undefined;
}

const provers = new Handles<ProverFiles & { end: AbortSignal }>('Prover');

/** A Groth16 proving key on the GPU. */
export class Prover {
  #verificationKey: VerificationKey | undefined;

  /** @internal */
  constructor(gpu: Context, files: ProverFiles) {
    provers.adopt(this, { ...files, end: endOf(gpu) });
  }

  /** What `verify` needs of the key, as snarkjs's `zKey.exportVerificationKey` gives it. */
  get verificationKey(): VerificationKey {
    const { raw } = provers.of(this);
    this.#verificationKey ??= withKey(raw, (key) => verificationKeyJson(key.verificationKey(), key.alphaBeta()));
    return this.#verificationKey;
  }

  /** Runs the circuit on the inputs, and gives the bytes of a `.wtns` file. */
  async witness(inputs: CircuitInputs, options?: WitnessOptions): Promise<Uint8Array<ArrayBuffer>> {
    const given = optionsOf(options, WITNESS_KEYS);
    return runOnFiles(given, (job) => witnessOf(circuitOf(this), signalsOf(inputs), logger(given), job));
  }

  /** Proves the witness in a `.wtns` file, with fresh blinding from the platform's secure generator. */
  async prove(wtns: Source, options?: ProveOptions): Promise<ProofWithSignals> {
    const file = SourceFile.of('wtns', wtns);
    const given = optionsOf(options, ['verify', ...TASK_KEYS]);
    return prove(this, given, file.bytes ? 0 : 0.6, (job) => file.readWhole(job)).finally(() => file.cancel());
  }

  /** Computes the witness for the inputs, and proves it. */
  async fullProve(inputs: CircuitInputs, options?: ProveOptions & WitnessOptions): Promise<ProofWithSignals> {
    const given = optionsOf(options, ['verify', ...WITNESS_KEYS]);
    const [circuit, signals, onLog] = [circuitOf(this), signalsOf(inputs), logger(given)];
    return prove(this, given, 0.6, (job) => witnessOf(circuit, signals, onLog, job));
  }

  /** Frees the key's memory, once any proofs in progress have finished. */
  dispose(): void {
    provers.release(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

function circuitOf(prover: Prover): LoadedCircuit {
  const { circuit } = provers.of(prover);
  if (circuit) return circuit;
  throw new PrimeshadeError(
    'invalid-input',
    'the Prover has no circuit; expected one from loadProver(gpu, zkey, { wasm })',
  );
}

/**
 * A Prover stays with the files that it loaded. So if one is suspected the call fails, and the next `loadProver` gets that
 * file from its server.
 */
function runOnFiles<T>(options: Parameters<typeof runJob>[0], work: (job: Job) => Promise<T>): Promise<T> {
  return runJob(options, (job) =>
    work(job).catch(async (error) => {
      if (!(error instanceof Suspicion)) throw error;
      await error.forgetSuspects(job.signal);
      throw error.error;
    }),
  );
}

/** `share` is the witness's part of the progress. */
function prove(
  prover: Prover,
  options: { [key in keyof ProveOptions]?: unknown },
  share: number,
  witness: (job: Job) => Promise<Uint8Array>,
): Promise<ProofWithSignals> {
  const { verify = true } = options;
  return runOnFiles(options, async (job) => {
    const [isVerified, { raw: shared, keyCopy, circuit, end }] = [flag('verify', verify), provers.of(prover)];
    const [raw, suspects] = [shared.share(), untrusted([keyCopy, circuit?.copy])];
    try {
      const [first, second] = split(job, share);
      const wtns = await until(end, first, witness);
      if (share > 0) first.report('upload', 1);
      const proved = proofJson(await runInWasm(second, (task) => raw.prove(wtns, isVerified, task)));
      for (const copy of suspects) copy.isTrusted ||= isVerified;
      cacheExpandedForm(raw, keyCopy);
      return proved;
    } catch (error) {
      // A wrong bit in a key's coefficients or in a circuit's constants shows only now.
      throw hasCode(error, 'invalid-proof') ? new Suspicion(error, 'damaged', suspects) : error;
    } finally {
      raw.free();
    }
  });
}

/**
 * Reads a snarkjs Groth16 `.zkey` file or a packed key, checks it, and keeps its bases and coefficients on the GPU. They go
 * there as they arrive, while the kernels and the circuit compile. With a promise of a context, as from `createContext()`,
 * the downloads start while the device opens.
 */
export async function loadProver(
  gpu: Context | PromiseLike<Context>,
  zkey: Source,
  options?: LoadOptions,
): Promise<Prover> {
  if (typeof Object(gpu).then !== 'function') contexts.of(gpu, 'gpu');
  const opening = Promise.resolve(gpu);
  opening.catch(() => {});
  const given = optionsOf(options, ['wasm', 'cache', ...TASK_KEYS]);
  const store = new FileStore(checkCache(given.cache));
  const [key, wasm] = [SourceFile.of('zkey', zkey), given.wasm === undefined ? undefined : circuitFile(given.wasm)];
  const load = (context: Promise<RawContext>, job: Job) =>
    store.use(job, (files, job) => loadFiles(context, [key, wasm], files, job));
  try {
    const files = await runJob(given, (job) => whileOpen(opening, job, load));
    return new Prover(await opening, files);
  } finally {
    for (const file of [key, wasm]) if (file instanceof SourceFile) file.cancel();
  }
}

/** Starts the work at once, and stops it if the context does not open or later ends. */
async function whileOpen<T>(
  opening: Promise<Context>,
  job: Job,
  work: (context: Promise<RawContext>, job: Job) => Promise<T>,
): Promise<T> {
  const ending = new AbortController();
  return withController(job.signal, ({ signal }) => {
    const context = opening.then((gpu) => {
      const raw = contexts.of(gpu, 'gpu');
      // The context's end outlives this call, and must not keep a listener for it.
      onAbort(
        signal,
        onAbort(endOf(gpu), (reason) => ending.abort(reason)),
      );
      return raw;
    });
    context.catch((error) => ending.abort(error));
    return until(ending.signal, job, (job) => work(context, job));
  });
}
