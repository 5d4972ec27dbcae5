// One call of `createGroth16`'s object: from its files to a proof, on the GPU or by the fallback.

import { abortable } from '../abort.js';
import { hasCode } from '../errors.js';
import { type Contents, identityOf } from '../files/identity.js';
import { type Origin, SourceFile } from '../files/source.js';
import type { Circuit, CircuitFile } from '../formats/circuit.js';
import { type ProofWithSignals, proofJson } from '../formats/groth16-json.js';
import type { Signals } from '../formats/inputs.js';
import { split, together } from '../jobs.js';
import type { Job } from '../task.js';
import { runInWasm } from '../wasm.js';
import { type Fallback, proveWithFallback } from './fallback.js';
import type { KeptCircuit, KeptKey } from './kept.js';
import { KEY_SHARE } from './load.js';
import type { Lease, Recent } from './recent.js';
import type { Router } from './router.js';

/** What the calls of one object share. */
export interface Shared {
  router: Router;
  fallback: Fallback | undefined;
  contents: Contents;
  keys: Recent<KeptKey>;
  circuits: Recent<KeptCircuit>;
}

/** A kept key or circuit, and the source that this call has for it. */
interface Held<T, File> {
  value: T;
  file: File;
}
type HeldKey = Held<KeptKey, SourceFile>;

/** Thrown around an error that shows the files not to belong together, as when one is from before an update. */
class Disagreement {
  readonly error: unknown;

  constructor(error: unknown) {
    this.error = error;
  }
}

/** The share of the progress that comes before the proof itself. */
const LOADING_SHARE = 0.8;

export class Call {
  readonly #shared: Shared;
  readonly #job: Job;
  /** snarkjs's logger and its prover's options, which only the fallback takes. */
  readonly #extras: unknown[];
  readonly #held: (Lease<KeptKey | KeptCircuit> & { file: CircuitFile })[] = [];
  #mayUseGpu = true;

  constructor(shared: Shared, job: Job, extras: unknown[] = []) {
    this.#shared = shared;
    this.#job = job;
    this.#extras = extras;
  }

  prove(zkey: SourceFile, wtns: SourceFile): Promise<ProofWithSignals> {
    let bytes: Uint8Array | undefined;
    const read = async (job: Job): Promise<Uint8Array> => {
      bytes ??= await wtns.readWhole(job, async (bytes) => bytes);
      return bytes;
    };
    // The witness is the likelier to be wrong, so a key that has just been downloaded stays.
    return this.#run(['cache'], async (loading, proving) => {
      const [key, witness] = await together(loading, KEY_SHARE, (job) => this.#loadKey(zkey, job), read);
      loading.report('check', 1);
      return this.#prove(key, witness, proving);
    });
  }

  fullProve(signals: Signals, wasm: CircuitFile, zkey: SourceFile): Promise<ProofWithSignals> {
    const witnessOf = (circuit: Circuit, job: Job) => circuit.witness(signals, undefined, job);
    return this.#run(['cache', 'network'], async (loading, proving) => {
      const [key, wtns] = await this.#loadBoth(wasm, zkey, loading, witnessOf);
      return this.#prove(key, wtns, proving);
    });
  }

  preload(wasm: CircuitFile, zkey: SourceFile): Promise<void> {
    return this.#run(['cache', 'network'], async (loading, placing) => {
      const [{ value, file }] = await this.#loadBoth(wasm, zkey, loading, async (_, job) => job.report('compile', 1));
      await abortable(placing.signal, this.#shared.router.warmUp(value.header.curve()));
      const placed = await this.#recovering(placing, () => value.place(file, this.#mayUseGpu, placing));
      if (!(placed instanceof Uint8Array)) value.dropBytes();
    });
  }

  /**
   * Frees the work's leases. If its files disagree, those of the suspected origins are dropped. The work then runs again
   * if any was from the cache, whose entries are not read a second time.
   */
  async #run<T>(suspected: Origin[], work: (loading: Job, finishing: Job) => Promise<T>, isRetry = false): Promise<T> {
    const release = (): void => {
      for (const { free } of this.#held.splice(0)) free();
    };
    try {
      return await work(...split(this.#job, LOADING_SHARE));
    } catch (thrown) {
      if (!(thrown instanceof Disagreement)) throw thrown;
      const suspects = this.#held.filter(({ value }) => suspected.includes(value.untestedOrigin));
      const wasCached = suspects.some(({ value }) => value.untestedOrigin === 'cache');
      for (const { forget } of suspects) forget();
      await Promise.all(suspects.map(({ file }) => (file as SourceFile).forget()));
      if (isRetry || !wasCached) throw thrown.error;
      release();
      return await this.#run(suspected, work, true);
    } finally {
      release();
    }
  }

  async #loadBoth<T>(wasm: CircuitFile, zkey: SourceFile, job: Job, run: (circuit: Circuit, job: Job) => Promise<T>) {
    const loadAndRun = async (job: Job): Promise<[Circuit, T]> => {
      const [loading, running] = split(job, 0.7);
      const { value, file } = await this.#hold(this.#shared.circuits, wasm, loading);
      const circuit = await value.load(file, loading);
      return [circuit, await run(circuit, running)];
    };
    const [key, [circuit, result]] = await together(job, KEY_SHARE, (job) => this.#loadKey(zkey, job), loadAndRun);
    const mismatch = circuit.mismatch(key.value.header);
    if (mismatch) throw new Disagreement(mismatch);
    return [key, result] as const;
  }

  async #loadKey(zkey: SourceFile, job: Job): Promise<HeldKey> {
    const key = await this.#hold(this.#shared.keys, zkey, job);
    await this.#recovering(job, () => key.value.place(key.file, this.#mayUseGpu, job));
    return key;
  }

  async #hold<T extends KeptKey | KeptCircuit, File extends CircuitFile>(kept: Recent<T>, given: File, job: Job) {
    const file =
      given instanceof SourceFile ? await this.#shared.contents.replayable(given, job, this.#job.signal) : given;
    const id = file instanceof SourceFile ? await identityOf(file, job.signal) : file;
    const lease = kept.lease(id);
    this.#held.push({ ...lease, file });
    return { value: lease.value, file: file as File };
  }

  async #prove(key: HeldKey, wtns: Uint8Array, job: Job): Promise<ProofWithSignals> {
    try {
      key.value.header.checkWitness(wtns);
    } catch (error) {
      throw new Disagreement(error);
    }
    const proved = await this.#recovering(job, () => this.#proveWhereItIs(key, wtns, job)).catch((error) => {
      throw hasCode(error, 'invalid-proof') ? new Disagreement(error) : error;
    });
    for (const { value } of this.#held) value.untestedOrigin = undefined;
    return proved;
  }

  async #proveWhereItIs({ value: key, file }: HeldKey, wtns: Uint8Array, job: Job) {
    const { router, fallback } = this.#shared;
    // The kernels may have become ready meanwhile.
    const placed = await key.place(file, this.#mayUseGpu, { ...job, report() {} });
    if (!(placed instanceof Uint8Array)) {
      const proved = proofJson(await runInWasm(job, (task) => placed.prove(wtns, true, task)));
      key.dropBytes();
      router.stats.gpuProofs++;
      return proved;
    }
    this.#mayUseGpu = false;
    job.report('fallback', 0);
    const proving = proveWithFallback(fallback as Fallback, key.verificationKey, [placed, wtns, ...this.#extras]);
    router.noteFallback(proving);
    const proved = await abortable(job.signal, proving);
    router.stats.cpuProofs++;
    job.report('verify', 1);
    return proved;
  }

  /** After a failure of the GPU's, runs the work again: with other keys out of its way, or else without the GPU. */
  async #recovering<T>(job: Job, work: () => Promise<T>): Promise<T> {
    const { router, keys } = this.#shared;
    try {
      return await work();
    } catch (error) {
      const isMemory = hasCode(error, 'too-large', 'out-of-memory');
      const isGpus = isMemory || hasCode(error, 'device-lost', 'disposed', 'self-test', 'internal');
      if (job.signal.aborted || !this.#mayUseGpu || !isGpus) throw error;
      if (!isMemory || !keys.trim(0)) {
        if (!router.hasFallback) throw error;
        router.noteFailure(error);
        this.#mayUseGpu = false;
      }
      return this.#recovering(job, work);
    }
  }
}
