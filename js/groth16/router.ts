// Whether a proof can go to the GPU now.

import { type Context, contexts, createContext } from '../context.js';
import { messageOf, PrimeshadeError } from '../errors.js';
import { type RawContext, RawProver } from '../generated/glue.js';

const LONGEST_PAUSE_MS = 3000;

/** Curves go by their names in snarkjs. */
export class Router {
  readonly stats: { gpuProofs: number; cpuProofs: number; fallbackReason?: string } = { gpuProofs: 0, cpuProofs: 0 };
  readonly hasFallback: boolean;
  /** Rejects if there is no GPU. */
  readonly opening: Promise<RawContext>;
  readonly #compiling = new Map<string, Promise<void>>();
  readonly #ready = new Set<string>();
  #gpu: Context | undefined;
  #ownGpu: Context | undefined;
  /** The first proof by the fallback, or the longest pause for it. */
  #firstFallback: Promise<unknown> | undefined;
  #isClosed = false;

  constructor(given: Context | undefined, hasFallback: boolean) {
    this.hasFallback = hasFallback;
    this.opening = this.#open(given);
    this.opening.catch((error) => this.noteFailure(error));
  }

  async #open(given: Context | undefined): Promise<RawContext> {
    const gpu = given ?? (await createContext());
    if (!given) this.#ownGpu = gpu;
    if (this.#isClosed) this.close();
    if (gpu.info.software && this.hasFallback) {
      this.#ownGpu?.dispose();
      throw new PrimeshadeError('unsupported', 'the adapter is software, which is slower than the fallback');
    }
    this.#gpu = gpu;
    gpu.lost.then((error) => {
      this.#ready.clear();
      this.noteFailure(error);
    });
    return contexts.of(gpu);
  }

  /** With no fallback every proof does, and waits for what it needs. */
  goesToGpu(curve: string | undefined): boolean {
    return !this.hasFallback || (curve !== undefined && this.#ready.has(curve));
  }

  /** Compiles a curve's kernels, and never rejects. If they are already there, that is known before it returns. */
  warmUp(curve: string): Promise<void> {
    if (this.#ready.has(curve)) return Promise.resolve();
    // A failure may pass, as a want of memory does. The context remembers one that cannot.
    const compiling = this.#compiling.get(curve) ?? this.#compile(curve).finally(() => this.#compiling.delete(curve));
    this.#compiling.set(curve, compiling);
    return compiling;
  }

  async #compile(curve: string): Promise<void> {
    try {
      const context = this.#gpu ? contexts.of(this.#gpu) : await this.#openAndIdle();
      const compiling = RawProver.warmUp(context, curve);
      if (compiling) await compiling;
      this.#ready.add(curve);
    } catch (error) {
      this.noteFailure(error);
    }
  }

  /** Compiling would slow the fallback by a tenth. So it lets a proof that began before the device opened go first. */
  async #openAndIdle(): Promise<RawContext> {
    const context = await this.opening;
    await this.#firstFallback;
    return context;
  }

  noteFallback(proving: Promise<unknown>): void {
    this.#firstFallback ??= new Promise((resolve) => {
      const timer = setTimeout(resolve, LONGEST_PAUSE_MS);
      proving.then(resolve, resolve).finally(() => clearTimeout(timer));
    });
  }

  noteFailure(error: unknown): void {
    if (!this.hasFallback || this.#isClosed) return;
    this.stats.fallbackReason = `${(error as PrimeshadeError).code}: ${messageOf(error)}`;
  }

  /** Disposes of the router's own context, now or as soon as it opens. */
  close(): void {
    this.#isClosed = true;
    this.#ownGpu?.dispose();
  }
}
