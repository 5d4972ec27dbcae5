// One call of `createGroth16`'s object: from its files to a proof, on the GPU or by the fallback.

import { abortable } from '../abort.js';
import { hasCode } from '../errors.js';
import type { Circuit, CircuitFile } from '../formats/circuit.js';
import { type ProofWithSignals, proofJson } from '../formats/groth16-json.js';
import { identified } from '../formats/identity.js';
import type { Signals } from '../formats/inputs.js';
import { SourceFile } from '../formats/source.js';
import { split, together } from '../jobs.js';
import { type Job, runInWasm } from '../task.js';
import { type Fallback, proveWithFallback } from './fallback.js';
import type { KeptCircuit, KeptKey } from './kept.js';
import { KEY_SHARE } from './load.js';
import type { Lease, Recent } from './recent.js';
import type { Router } from './router.js';

/** What the calls of one object share. */
export interface Shared {
  router: Router;
  fallback: Fallback | undefined;
  keys: Recent<KeptKey>;
  circuits: Recent<KeptCircuit>;
}

/** The share of the progress that comes before the proof itself. */
const LOADING_SHARE = 0.8;

export class Call {
  readonly #shared: Shared;
  readonly #job: Job;
  /** snarkjs's logger and its prover's options, which only the fallback takes. */
  readonly #extras: unknown[];
  readonly #held: { lease: Lease<KeptKey | KeptCircuit>; file: CircuitFile }[] = [];
  #mayUseGpu = true;
  #doFilesDisagree = false;

  constructor(shared: Shared, job: Job, extras: unknown[] = []) {
    this.#shared = shared;
    this.#job = job;
    this.#extras = extras;
  }

  prove(zkey: SourceFile, wtns: SourceFile): Promise<ProofWithSignals> {
    return this.#holding(async () => {
      const [loading, proving] = split(this.#job, LOADING_SHARE);
      const read = (job: Job) => wtns.readWhole(job, async (bytes) => bytes);
      const [key, bytes] = await together(loading, KEY_SHARE, (job) => this.#loadKey(zkey, job), read);
      loading.report('check', 1);
      return this.#prove(key, bytes, proving);
    });
  }

  fullProve(signals: Signals, wasm: CircuitFile, zkey: SourceFile): Promise<ProofWithSignals> {
    return this.#holding(async () => {
      const [loading, proving] = split(this.#job, LOADING_SHARE);
      const [key, wtns] = await this.#loadBoth(wasm, zkey, loading, (circuit, job) =>
        circuit.witness(signals, undefined, job),
      );
      return this.#prove(key, wtns, proving).catch((error) => {
        // The witness has passed the circuit's own checks.
        this.#doFilesDisagree = hasCode(error, 'invalid-proof');
        throw error;
      });
    });
  }

  preload(wasm: CircuitFile, zkey: SourceFile): Promise<void> {
    return this.#holding(async () => {
      const [loading, placing] = split(this.#job, LOADING_SHARE);
      const [{ kept, file }] = await this.#loadBoth(wasm, zkey, loading, async (_, job) => job.report('compile', 1));
      await abortable(placing.signal, this.#shared.router.warmUp(kept.header.curve()));
      await this.#recovering(placing, () => kept.place(file, this.#mayUseGpu, placing));
    });
  }

  /** Frees the work's leases. Files that disagree may be stale in the cache, so the work then runs once more. */
  async #holding<T>(work: () => Promise<T>, isLastAttempt = false): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const stale = this.#held.filter(({ lease }) => lease.value.wasCached);
      if (isLastAttempt || !this.#doFilesDisagree || stale.length === 0) throw error;
      for (const { lease, file } of stale) {
        await (file as SourceFile).forget();
        lease.forget();
      }
    } finally {
      for (const { lease } of this.#held.splice(0)) lease.free();
    }
    return this.#holding(work, true);
  }

  async #loadBoth<T>(wasm: CircuitFile, zkey: SourceFile, job: Job, run: (circuit: Circuit, job: Job) => Promise<T>) {
    const loadAndRun = async (job: Job): Promise<[Circuit, T]> => {
      const [loading, running] = split(job, 0.7);
      const [file, id] = wasm instanceof SourceFile ? await identified(wasm, job, this.#job.signal) : [wasm, wasm];
      const circuit = await this.#hold(this.#shared.circuits.lease(id), file).load(file, loading);
      return [circuit, await run(circuit, running)];
    };
    const [key, [circuit, result]] = await together(job, KEY_SHARE, (job) => this.#loadKey(zkey, job), loadAndRun);
    const mismatch = circuit.mismatch(key.kept.header);
    this.#doFilesDisagree = mismatch !== undefined;
    if (mismatch) throw mismatch;
    return [key, result] as const;
  }

  async #loadKey(zkey: SourceFile, job: Job): Promise<{ kept: KeptKey; file: SourceFile }> {
    const [file, id] = await identified(zkey, job, this.#job.signal);
    const kept = this.#hold(this.#shared.keys.lease(id), file);
    await this.#recovering(job, () => kept.place(file, this.#mayUseGpu, job));
    return { kept, file };
  }

  #hold<T extends KeptKey | KeptCircuit>(lease: Lease<T>, file: CircuitFile): T {
    this.#held.push({ lease, file });
    return lease.value;
  }

  async #prove({ kept, file }: { kept: KeptKey; file: SourceFile }, wtns: Uint8Array, job: Job) {
    const { router, fallback } = this.#shared;
    kept.header.checkWitness(wtns);
    return this.#recovering(job, async () => {
      // The kernels may have become ready meanwhile.
      const placed = await kept.place(file, this.#mayUseGpu, { ...job, report() {} });
      if (!(placed instanceof Uint8Array)) {
        const proved = proofJson(await runInWasm(job, (task) => placed.prove(wtns, true, task)));
        router.stats.gpuProofs++;
        return proved;
      }
      this.#mayUseGpu = false;
      job.report('fallback', 0);
      const proving = proveWithFallback(fallback as Fallback, kept.verificationKey, [placed, wtns, ...this.#extras]);
      router.noteFallback(proving);
      const proved = await abortable(job.signal, proving);
      router.stats.cpuProofs++;
      job.report('verify', 1);
      return proved;
    });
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
