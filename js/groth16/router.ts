// Whether a proof goes to the GPU or to the fallback.

import { type Context, contexts } from '../context.js';
import type { DeviceManager } from '../device-manager.js';
import { RawProver } from '../generated/glue.js';
import { fallbackReasonOf, manageContext } from '../managed-context.js';

const LONGEST_PAUSE_MS = 3000;
const SOFTWARE_REFUSAL = 'the adapter is software, which is slower than the fallback';

/** Curves go by their names in snarkjs. */
export class Router {
  readonly stats: { gpuProofs: number; cpuProofs: number; fallbackReason?: string } = { gpuProofs: 0, cpuProofs: 0 };
  readonly hasFallback: boolean;
  readonly devices: DeviceManager<Context>;
  /** The first proof by the fallback, or the longest pause for it. */
  #firstFallback: Promise<unknown> | undefined;

  constructor(given: Context | undefined, hasFallback: boolean) {
    this.hasFallback = hasFallback;
    this.devices = manageContext(given, hasFallback ? SOFTWARE_REFUSAL : undefined, (error) => this.noteFailure(error));
  }

  /** With no fallback every proof does, and waits for what it needs. */
  goesToGpu(curve: string | undefined): boolean {
    return !this.hasFallback || (curve !== undefined && this.devices.isReady(curve));
  }

  /** Compiles a curve's kernels, on a new device if the last was lost. It never rejects. */
  warmUp(curve: string): Promise<boolean> {
    const wasOpen = this.devices.current !== undefined;
    return this.devices.warmUp(curve, (gpu) => {
      const compile = () => RawProver.warmUp(contexts.of(gpu), curve);
      // Compiling would slow the fallback by a tenth. So it lets a proof that began before the device opened go first.
      return wasOpen || !this.#firstFallback ? compile() : this.#firstFallback.then(compile);
    });
  }

  noteFallback(proving: Promise<unknown>): void {
    this.#firstFallback ??= new Promise((resolve) => {
      const timer = setTimeout(resolve, LONGEST_PAUSE_MS);
      proving.then(resolve, resolve).finally(() => clearTimeout(timer));
    });
  }

  noteFailure(error: unknown): void {
    if (this.hasFallback) this.stats.fallbackReason = fallbackReasonOf(error);
  }
}
