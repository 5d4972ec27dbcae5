// Where one attempt has its key: on the GPU, or in the host's memory for the fallback.

import { abortable, withController } from '../abort.js';
import { contexts } from '../context.js';
import { hasCode, isPastLimit, messageOf, PrimeshadeError } from '../errors.js';
import type { Copy, Loaded } from '../files/copy.js';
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

/** A key for the GPU. It has no prover while the kernels are not ready, and then has its bytes. */
export interface PlacedKey {
  key: KeptKey;
  copy: Copy;
  prover: RawProver | undefined;
}

/** The fallback takes seconds over a longer key. So such a key goes to the GPU while the kernels still compile. */
const MOST_BYTES_HELD_FOR_KERNELS = 16 << 20;
/** Stops that, once the kernels have taken longer than the fallback would. */
const TOO_SLOW = Symbol('too slow');

export class KeyPlacement {
  /** Known once the key's header has come. */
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

  /** Loads the key for the route that a proof would take now. */
  async load(job: Job): Promise<void> {
    if (!(await this.withGpu(job, async () => true))) await this.forFallback(job);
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
   * Runs work on the GPU's key. After a want of memory it runs again, with idle keys out of its way. After any other failure
   * of the GPU's it gives nothing, which leaves the proof to the fallback.
   */
  async withGpu<T>(job: Job, work: (placed: PlacedKey) => Promise<T>): Promise<T | undefined> {
    while (this.mayUseGpu) {
      try {
        return await work(await this.#forGpu(job));
      } catch (error) {
        if (job.signal.aborted || !(error === TOO_SLOW || isGpuFailure(error))) throw error;
        if ((hasCode(error, 'out-of-memory') || isPastLimit(error, 'spare memory')) && this.#keys.trim(0)) continue;
        if (!this.#router.hasFallback) throw error;
        if (error !== TOO_SLOW) this.#router.noteFailure(error);
        this.#gpuFailure = { error };
      }
    }
    return undefined;
  }

  /** The `.zkey`, with its bytes. */
  async forFallback(job: Job): Promise<KeptKey> {
    for (;;) {
      if (!this.#given.packed) this.#checkSuitsSnarkjs(this.shape);
      const { value: key, copy } = await this.#kept(this.#given.zkey, false, job);
      this.#checkSuitsSnarkjs(key.shape);
      if (key.bytes) {
        job.report('check', 1);
        return key;
      }
      copy.isRetired = true;
    }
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
      const { value: key, copy } = await this.#kept(this.#packed ?? this.#given.zkey, true, job);
      const goesToGpu = this.#goesToGpu(key.shape);
      const prover = goesToGpu ? await this.#proverOf(key, copy, job) : undefined;
      if (goesToGpu ? prover : key.bytes) {
        job.report('check', 1);
        return { key, copy, prover };
      }
      // It is only on a device that is lost.
      copy.isRetired = true;
    }
  }

  async #proverOf(key: KeptKey, copy: Copy, job: Job): Promise<RawProver | undefined> {
    const gpu = await abortable(job.signal, this.#router.devices.open());
    // Only the GPU checks the bases, so a key that has been in the host's memory may only now show its damage.
    return key.proverOn(gpu, job).catch((error) => {
      throw hasCode(error, 'invalid-input') ? new Suspicion(error, 'damaged', [copy]) : error;
    });
  }

  async #kept(file: SourceFile, isForGpu: boolean, job: Job): Promise<Loaded<KeptKey>> {
    const read = (file: SourceFile, job: Job) => file.read(job, (reader) => this.#read(reader, isForGpu, job));
    const kept = await this.#files.kept(this.#keys, file, job, read);
    this.#noteShape(kept.value.shape);
    return kept;
  }

  /**
   * While the kernels compile it holds what arrives, since the fallback would need it all. A long download outlasts them,
   * and then goes on to the GPU.
   */
  async #read(reader: Reader, isForGpu: boolean, job: Job): Promise<KeptKey> {
    await loadWasm();
    const router = this.#router;
    if (!router.hasFallback) return this.#streamToGpu(reader, job);
    const { shape, length = Infinity } = RawKey.peek(await reader.peek(HEADER_BYTES)) ?? {};
    const report = () => job.report('download', 0.9 * Math.min(1, reader.received / length));
    if (shape) this.#noteShape(shape);
    if (shape && isForGpu) {
      // With no device there would be no use for the rest of this file.
      if (!shape.suitsSnarkjs) await reader.readAheadDuring(router.devices.open(), report);
      do {
        if (this.#goesToGpu(shape)) return this.#streamToGpu(reader, job);
        if (reader.received > MOST_BYTES_HELD_FOR_KERNELS && router.isCompiling(shape)) {
          return this.#streamUnlessTooSlow(reader, shape, job);
        }
        report();
      } while (await reader.readAhead());
    }
    return KeptKey.inMemory(await reader.rest(report));
  }

  async #streamToGpu(reader: Reader, job: Job): Promise<KeptKey> {
    const gpu = await reader.readAheadDuring(this.#router.devices.open(), () => job.report('download', 0));
    return KeptKey.onGpu(gpu, await uploadKey(contexts.of(gpu), reader, job));
  }

  #streamUnlessTooSlow(reader: Reader, shape: KeyShape, job: Job): Promise<KeptKey> {
    return withController(job.signal, ({ signal, abort }) => {
      this.#router.waitForKernels(shape, signal).then(
        (isReady) => isReady || abort(TOO_SLOW),
        () => {},
      );
      return this.#streamToGpu(reader, { ...job, signal });
    });
  }

  /** The first time, this starts to compile the key's kernels. */
  #noteShape(shape: KeyShape): void {
    if (!this.shape && this.mayUseGpu) void this.#router.warmUp(shape);
    // The fallback's `.zkey` does not displace a packed key, whose kernels the proof may yet wait for.
    this.shape ??= shape;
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
