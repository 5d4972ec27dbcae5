// Decides whether each of snarkjs's calls runs on the GPU or in snarkjs's own code.

import type { Context } from './context.js';
import type { DeviceManager } from './device-manager.js';
import { fields } from './field.js';
import { fallbackReasonOf, manageContext } from './managed-context.js';

export type Family = 'bn254' | 'bls12_381';
/** A family's transforms, or the MSMs of one of its groups. */
export type Kernels = 'fr' | 'g1' | 'g2';

export interface Call<Result> {
  family: Family;
  kernels: Kernels;
  /** Its count of elements or points. */
  size: number;
  /** Copies the inputs or throws, and gives the way to run the call on the GPU. `onCpu` then has the copies too. */
  prepare(): (gpu: Context) => Promise<Result>;
  onCpu(): Promise<Result>;
}

const DEFAULT_MIN_SIZE = 1024;
const SOFTWARE_REFUSAL = 'the adapter is software, which is slower than snarkjs; set minSize to use it anyway';

export class Router {
  readonly stats: { gpuCalls: number; cpuCalls: number; fallbackReason?: string } = { gpuCalls: 0, cpuCalls: 0 };
  readonly #devices: DeviceManager<Context>;
  readonly #minSize: number | undefined;
  #isClosed = false;

  constructor(context: Context | undefined, minSize: number | undefined) {
    const softwareRefusal = minSize === undefined ? SOFTWARE_REFUSAL : undefined;
    this.#minSize = minSize;
    this.#devices = manageContext(context, softwareRefusal, (error) => this.#noteFailure(error));
  }

  /** Waits for the device to open or fail, and says whether calls can use it. */
  async opened(): Promise<boolean> {
    return (await this.#devices.open().catch(() => undefined)) !== undefined && this.#minSize !== Infinity;
  }

  /** Compiles these families' kernels in the background, and says whether their calls can then go to the GPU. */
  async compile(families: Family[]): Promise<boolean> {
    if (!(await this.opened())) return false;
    const outcomes = await Promise.all(families.map((family) => this.#compileFamily(family)));
    return !outcomes.includes(false) && !this.#isClosed;
  }

  /** If the device was lost, this opens another. */
  async #compileFamily(family: Family): Promise<boolean> {
    const warmUp = (kernels: Kernels): Promise<boolean> =>
      this.#devices.warmUp(`${family}.${kernels}`, (gpu) =>
        kernels === 'fr'
          ? fields.of(gpu.field(`${family}.fr`)).transformsReady()
          : gpu.curve(`${family}.${kernels}`).ready(),
      );
    // Compiling takes cores from a proof that is under way. G1 has most of its work, and alone is ready in time to take
    // the last MSMs.
    return (await warmUp('g1')) && !(await Promise.all([warmUp('g2'), warmUp('fr')])).includes(false);
  }

  /** Callers may change their inputs as soon as this returns, so it calls `prepare` or `onCpu` before it waits. */
  async route<Result>({ family, kernels, size, prepare, onCpu }: Call<Result>): Promise<Result> {
    const isLarge = size >= (this.#minSize ?? DEFAULT_MIN_SIZE);
    if (isLarge) void this.#compileFamily(family);
    try {
      if (isLarge && (this.#minSize !== undefined || this.#devices.isReady(`${family}.${kernels}`))) {
        const onGpu = prepare();
        const result = await onGpu(await this.#devices.open());
        this.stats.gpuCalls++;
        return result;
      }
    } catch (error) {
      this.#noteFailure(error);
    }
    this.stats.cpuCalls++;
    return onCpu();
  }

  /** Disposes of the router's own context, now or as soon as it opens. */
  close(): void {
    this.#isClosed = true;
    this.#devices.close();
  }

  #noteFailure(error: unknown): void {
    if (!this.#isClosed) this.stats.fallbackReason = fallbackReasonOf(error);
  }
}
