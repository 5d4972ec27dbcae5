// One attempt at a call of `createGroth16`'s object: from its files to a proof, on the GPU or by the fallback.

import { abortable, withController } from '../abort.js';
import { hasCode } from '../errors.js';
import type { Loaded } from '../files/copy.js';
import type { Shelf } from '../files/shelf.js';
import type { Attempt } from '../files/store.js';
import { Suspicion, untrusted } from '../files/suspicion.js';
import type { Circuit, CircuitFile } from '../formats/circuit.js';
import { type ProofWithSignals, proofJson } from '../formats/groth16-json.js';
import type { Signals } from '../formats/inputs.js';
import type { KeyShape } from '../generated/glue.js';
import { split, together } from '../jobs.js';
import type { Job } from '../task.js';
import { runInWasm } from '../wasm.js';
import { cacheExpandedForm } from './expansion.js';
import { type Fallback, proveWithFallback } from './fallback.js';
import type { KeptKey } from './kept-key.js';
import { KEY_SHARE } from './load.js';
import { type KeyFiles, KeyPlacement } from './placement.js';
import type { Router } from './router.js';
import { type LoadedCircuit, loadCircuit, witnessOf } from './witness.js';

/** What the calls of one object share. */
export interface Shared {
  router: Router;
  fallback: Fallback | undefined;
  keys: Shelf<KeptKey>;
  circuits: Shelf<Circuit>;
}

/** A proof, and the count in `stats` that it adds to. */
export interface Proved {
  result: ProofWithSignals;
  counter: 'gpuProofs' | 'cpuProofs';
}

/** The share of the progress that comes before the proof itself. */
const LOADING_SHARE = 0.8;

export class ProofAttempt {
  readonly #shared: Shared;
  readonly #files: Attempt;
  readonly #key: KeyPlacement;
  /** snarkjs's logger and its prover's options, which only the fallback takes. */
  readonly #extras: unknown[];
  #circuit: LoadedCircuit | undefined;

  constructor(shared: Shared, files: Attempt, key: KeyFiles, extras: unknown[] = []) {
    this.#shared = shared;
    this.#files = files;
    this.#key = new KeyPlacement(shared.router, shared.keys, files, key);
    this.#extras = extras;
  }

  async prove(reading: Promise<Uint8Array>, job: Job): Promise<Proved> {
    const [loading, proving] = split(job, LOADING_SHARE);
    const read = ({ signal }: Job) => abortable(signal, reading);
    const [, wtns] = await together(loading, KEY_SHARE, (job) => this.#key.load(job), read);
    loading.report('check', 1);
    return this.#prove(wtns, proving);
  }

  async fullProve(signals: Signals, wasm: CircuitFile, job: Job): Promise<Proved> {
    const [loading, proving] = split(job, LOADING_SHARE);
    const wtns = await this.#loadBoth(wasm, loading, (circuit, job) => witnessOf(circuit, signals, undefined, job));
    return this.#prove(wtns, proving);
  }

  async preload(wasm: CircuitFile, job: Job): Promise<void> {
    const [loading, placing] = split(job, LOADING_SHARE);
    await this.#loadBoth(wasm, loading, async (_, job) => job.report('compile', 1));
    await this.#kernelsReady(job);
    const isOnGpu = await this.#key.withGpu(placing, ({ value }) =>
      this.#key.releaseFallback(value, placing).then(() => true),
    );
    if (!isOnGpu) await this.#key.forFallback(placing);
  }

  /** Loads the key while the circuit loads and runs. A mismatch of the two is reported before any fault in that run. */
  async #loadBoth<T>(wasm: CircuitFile, job: Job, run: (circuit: LoadedCircuit, job: Job) => Promise<T>): Promise<T> {
    let hasRunFailed = false;
    const loadAndRun = async (job: Job): Promise<T> => {
      const [loading, running] = split(job, 0.7);
      this.#circuit = await loadCircuit(this.#files, wasm, loading, this.#shared.circuits);
      return run(this.#circuit, running).catch((error) => {
        hasRunFailed = !job.signal.aborted;
        throw error;
      });
    };
    const both = together(job, KEY_SHARE, (job) => this.#key.load(job), loadAndRun);
    await both.catch(() => {});
    // A failed run has stopped the key's download, and its header alone is quick to read.
    const shape = this.#key.shape ?? (hasRunFailed ? await this.#key.peekShape(job.signal) : undefined);
    const mismatch = shape && this.#circuit?.value.mismatch(shape);
    if (mismatch) throw new Suspicion(mismatch, 'outdated', this.#files.copies);
    return (await both)[1];
  }

  /** Says whether they became ready. It takes a key that has loaded. */
  async #kernelsReady({ signal }: Job): Promise<boolean> {
    return this.#key.mayUseGpu && abortable(signal, this.#shared.router.warmUp(this.#key.shape as KeyShape));
  }

  async #prove(wtns: Uint8Array, job: Job): Promise<Proved> {
    const { router } = this.#shared;
    const { mayUseGpu, shape } = this.#key;
    // A long key whose load gave up on slow kernels must not start another download for the GPU until they are ready.
    const goesToGpu =
      !router.hasFallback || (mayUseGpu && (await router.waitForKernels(shape as KeyShape, job.signal)));
    return (goesToGpu && (await this.#proveOnGpu(wtns, job))) || this.#race(wtns, job);
  }

  /** Starts the fallback. If the kernels become ready meanwhile, the GPU starts too, and the first proof wins. */
  #race(wtns: Uint8Array, job: Job): Promise<Proved> {
    return withController(job.signal, async ({ signal, abort }) => {
      const racing = { ...job, signal };
      const byFallback = this.#proveWithFallback(wtns, racing);
      const onGpu = this.#kernelsReady(racing)
        .then((isReady) => (isReady ? this.#proveOnGpu(wtns, racing) : undefined))
        .then((proved) => proved ?? byFallback);
      try {
        // The GPU may yet succeed where the fallback could not even start, as for a visitor who is offline.
        return await Promise.race([
          onGpu,
          byFallback.catch((error) => (error instanceof Suspicion ? byFallback : onGpu)),
        ]);
      } finally {
        // The loser must let go of its files before the attempt ends.
        abort();
        await Promise.allSettled([onGpu, byFallback]);
      }
    });
  }

  /** Gives nothing if the kernels are too slow, or if the GPU fails. */
  #proveOnGpu(wtns: Uint8Array, job: Job): Promise<Proved | undefined> {
    // The kernels may have become ready since the key loaded, so it is placed again.
    return this.#key.withGpu({ ...job, report() {} }, async ({ prover, ...key }) => {
      const proof = await this.#suspecting(key, wtns, () => runInWasm(job, (task) => prover.prove(wtns, true, task)));
      cacheExpandedForm(prover, key.copy);
      await this.#key.releaseFallback(key.value, job);
      return { result: proofJson(proof), counter: 'gpuProofs' };
    });
  }

  async #proveWithFallback(wtns: Uint8Array, job: Job): Promise<Proved> {
    const key = await this.#key.forFallback({ ...job, report: (stage) => job.report(stage, 0) });
    const [zkey, { verificationKey }] = [key.value.bytes as Uint8Array, key.value];
    const result = await this.#suspecting(key, wtns, async () => {
      // snarkjs cannot be stopped, so it must not start on a key that is out of date.
      await abortable(job.signal, this.#files.checked());
      job.report('fallback', 0);
      const { fallback, router } = this.#shared;
      const proving = proveWithFallback(fallback as Fallback, verificationKey, [zkey, wtns, ...this.#extras]);
      router.noteFallback(proving);
      return abortable(job.signal, proving);
    });
    job.report('verify', 1);
    return { result, counter: 'cpuProofs' };
  }

  /**
   * A witness that does not fit the key, or whose proof does not verify, casts doubt on the files. After a proof that
   * verifies, the key and the circuit that made it are trusted.
   */
  async #suspecting<T>(key: Loaded<KeptKey>, wtns: Uint8Array, prove: () => Promise<T>): Promise<T> {
    const suspects = () => untrusted(this.#files.copies);
    try {
      key.value.header.checkWitness(wtns);
    } catch (error) {
      throw new Suspicion(error, 'outdated', suspects());
    }
    const proof = await prove().catch((error) => {
      throw hasCode(error, 'invalid-proof') ? new Suspicion(error, 'damaged', suspects()) : error;
    });
    for (const copy of [key.copy, this.#circuit?.copy]) if (copy) copy.isTrusted = true;
    return proof;
  }
}
