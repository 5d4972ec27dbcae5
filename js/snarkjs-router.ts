// Decides whether each of snarkjs's calls runs on the GPU or in snarkjs's own code.

import { type Context, createContext } from './context.js';
import { fields } from './field.js';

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

export class Router {
  readonly stats: { gpuCalls: number; cpuCalls: number; fallbackReason?: string } = { gpuCalls: 0, cpuCalls: 0 };
  /** The context, or undefined if calls cannot use one. It never rejects. */
  readonly opening: Promise<Context | undefined>;
  readonly #minSize: number | undefined;
  readonly #compiling = new Map<Family, Promise<boolean>>();
  readonly #ready = new Set<`${Family}.${Kernels}`>();
  #ownContext: Context | undefined;
  #isClosed = false;

  constructor(context: Context | undefined, minSize: number | undefined) {
    this.#minSize = minSize;
    this.opening = this.#open(context).catch((error) => this.#fallBack(error));
  }

  async #open(given: Context | undefined): Promise<Context | undefined> {
    const gpu = given ?? (await createContext());
    if (!given) this.#ownContext = gpu;
    if (this.#isClosed) this.close();
    if (!gpu.info.software || this.#minSize !== undefined) return this.#minSize === Infinity ? undefined : gpu;
    this.stats.fallbackReason = 'the adapter is software, which is slower than snarkjs; set minSize to use it anyway';
    return undefined;
  }

  /** Compiles these families' kernels in the background, and says whether their calls can then go to the GPU. */
  async compile(families: Family[]): Promise<boolean> {
    const outcomes = await Promise.all(families.map((family) => this.#compileOnce(family)));
    return (await this.opening) !== undefined && !outcomes.includes(false) && !this.#isClosed;
  }

  #compileOnce(family: Family): Promise<boolean> {
    const compiling = this.#compiling.get(family) ?? this.#compileFamily(family);
    this.#compiling.set(family, compiling);
    return compiling;
  }

  async #compileFamily(family: Family): Promise<boolean> {
    const gpu = await this.opening;
    if (!gpu || this.#isClosed) return false;
    const compile = async (kernels: Kernels): Promise<void> => {
      if (kernels === 'fr') await fields.of(gpu.field(`${family}.fr`)).transformsReady();
      else await gpu.curve(`${family}.${kernels}`).ready();
      this.#ready.add(`${family}.${kernels}`);
    };
    try {
      // Compiling takes cores from a proof that is under way. G1 has most of its work, and alone is ready in time to
      // take the last MSMs.
      await compile('g1');
      await Promise.all([compile('g2'), compile('fr')]);
      return true;
    } catch (error) {
      this.#fallBack(error);
      // The cause may pass, as a want of memory does. The context remembers one that cannot.
      this.#compiling.delete(family);
      return false;
    }
  }

  /** Callers may change their inputs as soon as this returns, so it calls `prepare` or `onCpu` before it waits. */
  async route<Result>({ family, kernels, size, prepare, onCpu }: Call<Result>): Promise<Result> {
    const isLarge = size >= (this.#minSize ?? DEFAULT_MIN_SIZE);
    if (isLarge) this.#compileOnce(family);
    try {
      if (isLarge && (this.#minSize !== undefined || this.#ready.has(`${family}.${kernels}`))) {
        const onGpu = prepare();
        const gpu = await this.opening;
        if (gpu) {
          const result = await onGpu(gpu);
          this.stats.gpuCalls++;
          return result;
        }
      }
    } catch (error) {
      this.#fallBack(error);
    }
    this.stats.cpuCalls++;
    return onCpu();
  }

  /** Disposes of the router's own context, now or as soon as it opens. */
  close(): void {
    this.#isClosed = true;
    this.#ownContext?.dispose();
  }

  #fallBack(error: unknown): undefined {
    const { code = 'error', message } = Object(error) as { code?: string; message?: string };
    if (!this.#isClosed) this.stats.fallbackReason = `${code}: ${message}`;
  }
}
