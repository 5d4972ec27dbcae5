// Where one attempt has its key: on the GPU, or in the host's memory for the fallback.

import { abortable, withController } from '../abort.js';
import { contexts } from '../context.js';
import { hasCode, isPastLimit, messageOf, PrimeshadeError } from '../errors.js';
import type { Loaded } from '../files/copy.js';
import type { Reader } from '../files/reader.js';
import type { Shelf } from '../files/shelf.js';
import type { SourceFile } from '../files/source.js';
import type { Attempt } from '../files/store.js';
import { Suspicion } from '../files/suspicion.js';
import { type KeyShape, RawKey, type RawProver } from '../generated/glue.js';
import type { Job } from '../task.js';
import { loadWasm } from '../wasm.js';
import { KeptKey } from './kept-key.js';
import { HEADER_BYTES, uploadKey } from './load.js';
import type { Router } from './router.js';

/** A key as the caller gave it, and any packed form that the GPU takes in its place. */
export interface KeyFiles {
  zkey: SourceFile;
  packed: SourceFile | undefined;
}

/** A key on the GPU. */
export interface PlacedKey extends Loaded<KeptKey> {
  prover: RawProver;
}

/** The fallback takes seconds over a longer key. So such a key goes to the GPU as it arrives, and is not held. */
const MOST_BYTES_HELD = 16 << 20;

/**
 * Stops a load on the GPU, once the kernels have taken longer than the fallback would. Calls that only joined that load have
 * not seen the key's header, so it tells them the shape.
 */
class TooSlow {
  readonly shape: KeyShape;

  constructor(shape: KeyShape) {
    this.shape = shape;
  }
}

export class KeyPlacement {
  /** From the key's header. It can change, since a download may replace an outdated copy from the cache. */
  shape: KeyShape | undefined;
  readonly #router: Router;
  readonly #keys: Shelf<KeptKey>;
  readonly #files: Attempt;
  readonly #given: KeyFiles;
  /** Why this attempt has given up on the GPU. */
  #gpuFailure: { error: unknown } | undefined;

  constructor(router: Router, keys: Shelf<KeptKey>, files: Attempt, given: KeyFiles) {
    this.#router = router;
    this.#keys = keys;
    this.#files = files;
    this.#given = given;
  }

  get mayUseGpu(): boolean {
    return this.#gpuFailure === undefined;
  }

  /** Loads the key for the route that a proof would take now. If the kernels are too slow, it may load only its shape. */
  async load(job: Job): Promise<void> {
    await this.withGpu(job, async () => {});
    if (!this.mayUseGpu) await this.forFallback(job);
    job.report('check', 1);
  }

  /** Gives nothing if the header cannot be read. */
  async peekShape(signal: AbortSignal): Promise<KeyShape | undefined> {
    try {
      const file = (this.mayUseGpu && this.#packed) || this.#given.zkey;
      const [start] = await Promise.all([this.#files.peek(file, HEADER_BYTES, signal), loadWasm()]);
      return RawKey.peek(start)?.shape;
    } catch {
      return undefined;
    }
  }

  /**
   * Runs work on the GPU's key. After a want of memory it runs again, with idle keys out of its way. It gives nothing
   * after any other failure of the GPU's, or if the kernels are too slow.
   */
  async withGpu<T>(job: Job, work: (placed: PlacedKey) => Promise<T>): Promise<T | undefined> {
    while (this.mayUseGpu) {
      try {
        return await work(await this.#forGpu(job));
      } catch (error) {
        if (error instanceof TooSlow) {
          this.shape = error.shape;
          break;
        }
        if (job.signal.aborted || !isGpuFailure(error)) throw error;
        if ((hasCode(error, 'out-of-memory') || isPastLimit(error, 'spare memory')) && this.#keys.trim(0)) continue;
        if (!this.#router.hasFallback) throw error;
        this.#router.noteFailure(error);
        this.#gpuFailure = { error };
      }
    }
    return undefined;
  }

  /** The `.zkey`, with its bytes. */
  async forFallback(job: Job): Promise<Loaded<KeptKey>> {
    for (;;) {
      if (!this.#given.packed) this.#checkSuitsSnarkjs(this.shape);
      // It may join another call's load for the GPU, and that may give up.
      const kept = await this.#kept(this.#given.zkey, false, job).catch((error) => {
        if (!(error instanceof TooSlow)) throw error;
      });
      if (!kept) continue;
      this.#checkSuitsSnarkjs(kept.value.shape);
      if (kept.value.bytes) {
        job.report('check', 1);
        return kept;
      }
      kept.copy.isRetired = true;
    }
  }

  /** Frees what the host's memory holds for the fallback, once the GPU takes this key's proofs. */
  async releaseFallback(key: KeptKey, job: Job): Promise<void> {
    key.bytes = undefined;
    if (this.#packed) await this.#files.drop(this.#keys, this.#given.zkey, job);
  }

  get #packed(): SourceFile | undefined {
    return this.#router.devices.isUnavailable ? undefined : this.#given.packed;
  }

  #checkSuitsSnarkjs(shape: KeyShape | undefined): void {
    if (shape?.suitsSnarkjs !== false) return;
    const cause = this.#gpuFailure?.error;
    const message =
      `the GPU cannot take this proof${cause ? ` (${messageOf(cause)})` : ''}, and the fallback cannot read its key; ` +
      "expected snarkjs's own .zkey, with any packed form in the option packed";
    throw new PrimeshadeError('unsupported', message, { cause });
  }

  async #forGpu(job: Job): Promise<PlacedKey> {
    for (;;) {
      const kept = await this.#kept(this.#packed ?? this.#given.zkey, true, job);
      // A key that has been held goes to the GPU while the last kernels compile.
      const prover = await this.#unlessTooSlow(kept.value.shape, job, (job) => this.#proverOf(kept, job));
      if (prover) {
        job.report('check', 1);
        return { ...kept, prover };
      }
      // It is only on a device that is lost.
      kept.copy.isRetired = true;
    }
  }

  async #proverOf({ value: key, copy }: Loaded<KeptKey>, job: Job): Promise<RawProver | undefined> {
    const gpu = await abortable(job.signal, this.#router.devices.open());
    // Only the GPU checks the bases, so a key that has been in the host's memory may only now show its damage.
    return key.proverOn(gpu, job).catch((error) => {
      throw hasCode(error, 'invalid-input') ? new Suspicion(error, 'damaged', [copy]) : error;
    });
  }

  async #kept(file: SourceFile, isForGpu: boolean, job: Job): Promise<Loaded<KeptKey>> {
    const read = (file: SourceFile, job: Job) => file.read(job, (reader) => this.#read(reader, isForGpu, job));
    const kept = await this.#files.kept(this.#keys, file, job, read);
    this.#noteShape(kept.value.shape, isForGpu);
    return kept;
  }

  /**
   * While the kernels compile it holds what arrives, so that nothing is downloaded twice if they are too slow. A long download
   * outlasts them, and then goes on to the GPU.
   */
  async #read(reader: Reader, isForGpu: boolean, job: Job): Promise<KeptKey> {
    await loadWasm();
    const router = this.#router;
    if (!router.hasFallback) return this.#streamToGpu(reader, job);
    const { shape, length = Infinity } = RawKey.peek(await reader.peek(HEADER_BYTES)) ?? {};
    const report = () => job.report('download', 0.9 * Math.min(1, reader.received / length));
    if (shape) this.#noteShape(shape, isForGpu);
    if (shape && isForGpu) {
      // With no device there is no use for the rest of a file that the fallback cannot read. So this promise rejects if
      // the device then fails to open, which ends the download. Otherwise it never settles.
      const refusal = new Promise<never>((_, reject) => shape.suitsSnarkjs || router.devices.open().catch(reject));
      refusal.catch(() => {});
      do {
        if (this.#goesToGpu(shape) || (reader.received > MOST_BYTES_HELD && router.isCompiling(shape))) {
          return this.#unlessTooSlow(shape, job, (job) => this.#streamToGpu(reader, job));
        }
        report();
      } while (await Promise.race([refusal, reader.readAhead()]));
    }
    return KeptKey.inMemory(await reader.rest(report));
  }

  async #streamToGpu(reader: Reader, job: Job): Promise<KeptKey> {
    const gpu = await reader.readAheadDuring(this.#router.devices.open(), () => job.report('download', 0));
    return KeptKey.onGpu(gpu, await uploadKey(contexts.of(gpu), reader, job));
  }

  #unlessTooSlow<T>(shape: KeyShape, job: Job, work: (job: Job) => Promise<T>): Promise<T> {
    if (this.#goesToGpu(shape)) return work(job);
    return withController(job.signal, ({ signal, abort }) => {
      this.#router.waitForKernels(shape, signal).then(
        (isReady) => isReady || abort(new TooSlow(shape)),
        () => {},
      );
      return work({ ...job, signal });
    });
  }

  /** If the key is for the GPU, this also starts to compile its kernels. */
  #noteShape(shape: KeyShape, isForGpu: boolean): void {
    if (isForGpu) void this.#router.warmUp(shape);
    // The fallback's `.zkey` does not displace a packed key, whose kernels the proof may yet wait for.
    if (isForGpu || !this.#given.packed || !this.shape) this.shape = shape;
  }

  /** If the fallback could not take the proof, that goes to the GPU and waits for what it needs. */
  #goesToGpu(shape: KeyShape): boolean {
    const canFallBack = this.#router.hasFallback && (shape.suitsSnarkjs || this.#given.packed !== undefined);
    return !canFallBack || this.#router.isReady(shape);
  }
}

/** Whether the fallback could succeed where this error came. A limit on a file holds for it too. */
function isGpuFailure(error: unknown): boolean {
  if (hasCode(error, 'too-large')) return !isPastLimit(error, 'file');
  return hasCode(error, 'out-of-memory', 'device-lost', 'disposed', 'self-test', 'internal', 'unsupported');
}
