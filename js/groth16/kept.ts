// The keys and circuits that `createGroth16` keeps between proofs.

import { abortable } from '../abort.js';
import { hasCode } from '../errors.js';
import type { Reader } from '../files/reader.js';
import { type Origin, SourceFile } from '../files/source.js';
import { Circuit, type CircuitFile } from '../formats/circuit.js';
import { type VerificationKey, verificationKeyJson } from '../formats/groth16-json.js';
import { RawKey, RawProver } from '../generated/glue.js';
import { SharedWork } from '../jobs.js';
import type { Job } from '../task.js';
import { loadWasm } from '../wasm.js';
import { uploadKey } from './load.js';
import type { Router } from './router.js';

/** Enough for the header, in the usual order of sections. */
const PEEKED_BYTES = 4096;

export class KeptCircuit {
  /** Where it came from, until it has given a proof. */
  untestedOrigin: Origin;
  readonly #loading = new SharedWork();
  #circuit: Circuit | undefined;

  get isEmpty(): boolean {
    return !this.#circuit;
  }

  async load(file: CircuitFile, job: Job): Promise<Circuit> {
    const source = file instanceof SourceFile ? file : undefined;
    while (!this.#circuit) {
      await this.#loading.join(job, source?.isBorrowed ?? false, async (job) => {
        this.#circuit = await Circuit.load(file, job);
        this.untestedOrigin = source?.origin;
        await source?.keep(job);
      });
    }
    job.report('compile', 1);
    return this.#circuit;
  }

  free(): void {
    this.#circuit = undefined;
  }
}

/** A key on the GPU, or in the host's memory for as long as proofs go to the fallback. */
export class KeptKey {
  /** Where it came from, until it has given a proof. */
  untestedOrigin: Origin;
  readonly #router: Router;
  readonly #loading = new SharedWork();
  #curve: string | undefined;
  #header: RawKey | undefined;
  #verificationKey: VerificationKey | undefined;
  #prover: RawProver | undefined;
  /** Never a caller's own array, which is only borrowed. */
  #bytes: Uint8Array | undefined;

  constructor(router: Router) {
    this.#router = router;
  }

  get isEmpty(): boolean {
    return !this.#header;
  }

  /** Once it has been placed. */
  get header(): RawKey {
    return this.#header as RawKey;
  }

  get verificationKey(): VerificationKey {
    this.#verificationKey ??= verificationKeyJson(this.header.verificationKey());
    return this.#verificationKey;
  }

  /** Loads it to where a proof would go now, and gives its prover or its bytes. */
  async place(file: SourceFile, mayUseGpu: boolean, job: Job): Promise<RawProver | Uint8Array> {
    if (this.#curve && this.#router.hasFallback) void this.#router.warmUp(this.#curve);
    const goesToGpu = (): boolean => mayUseGpu && this.#router.goesToGpu(this.#curve);
    for (;;) {
      const placed = this.#header && (goesToGpu() ? this.#prover : (file.bytes ?? this.#bytes));
      if (placed) {
        job.report('check', 1);
        return placed;
      }
      await this.#loading.join(job, file.isBorrowed, (job) => this.#step(file, goesToGpu, job));
    }
  }

  /** For when the fallback is not expected to need them. */
  dropBytes(): void {
    this.#bytes = undefined;
  }

  free(): void {
    this.#header?.free();
    this.#prover?.free();
    this.#header = this.#prover = this.#bytes = this.#verificationKey = undefined;
  }

  /** One step towards its place: from its source, or from bytes in memory to their header, or from there to the GPU. */
  async #step(file: SourceFile, goesToGpu: () => boolean, job: Job): Promise<void> {
    await loadWasm();
    const bytes = file.bytes ?? this.#bytes;
    if (!bytes) return this.#read(file, goesToGpu, job);
    if (!this.#header) return this.#adopt(RawKey.parse(bytes));
    try {
      this.#prover = await this.#upload(bytes, job);
    } catch (error) {
      // Only the GPU checks the bases, so a damaged file may have been stored. The next attempt reads it anew.
      if (file.bytes || !hasCode(error, 'invalid-input')) throw error;
      this.#bytes = undefined;
      await file.forget();
    }
  }

  async #read(file: SourceFile, goesToGpu: () => boolean, job: Job): Promise<void> {
    const result = await file.read(job, async (reader) => {
      const length = goesToGpu() ? 0 : await this.#readAhead(reader, goesToGpu, job);
      if (goesToGpu()) return this.#upload(reader, job);
      const bytes = await reader.rest(() => reportDownload(reader, length, job));
      const header = RawKey.parse(bytes);
      return { bytes, header, free: () => header.free() };
    });
    if (result instanceof RawProver) this.#prover = result;
    else this.#bytes = result.bytes;
    this.#adopt(result instanceof RawProver ? result.key() : result.header);
    this.untestedOrigin = file.origin;
    await file.keep(job);
  }

  /**
   * Holds what arrives while the kernels compile, since the fallback would need it all. A long download outlasts them,
   * and the rest then streams. Gives the file's rough length.
   */
  async #readAhead(reader: Reader, goesToGpu: () => boolean, job: Job): Promise<number> {
    const [curve, length] = RawKey.peek(await reader.peek(PEEKED_BYTES)) ?? [undefined, Infinity];
    this.#curve = curve;
    if (curve) void this.#router.warmUp(curve);
    while (!goesToGpu() && (await reader.readAhead())) reportDownload(reader, length, job);
    return length;
  }

  async #upload(zkey: Uint8Array | Reader, job: Job): Promise<RawProver> {
    return uploadKey(await abortable(job.signal, this.#router.opening), zkey, job);
  }

  #adopt(header: RawKey): void {
    this.#header?.free();
    [this.#header, this.#curve, this.#verificationKey] = [header, header.curve(), undefined];
    if (this.#router.hasFallback) void this.#router.warmUp(header.curve());
  }
}

function reportDownload({ received }: Reader, roughLength: number, job: Job): void {
  job.report('download', 0.9 * Math.min(1, received / roughLength));
}
