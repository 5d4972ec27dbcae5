// Opening a device, which each wasm module does for itself.

import { count, invalid, oneOf, optionsOf, tagOf } from './arguments.js';
import { adapterAndWasm, type FoundAdapter, offering } from './host.js';

/** Which GPU a context uses, and how much of it. */
export interface ContextOptions {
  /** Which GPU to prefer on a machine with several. The default is `'high-performance'`. */
  powerPreference?: 'high-performance' | 'low-power' | undefined;
  /** Lowers the adapter's limits, by their WebGPU names. A value above the adapter's changes nothing. */
  limits?: Readonly<Record<string, number>> | undefined;
  /**
   * The most bytes of GPU memory that data, scratch and tables may take together. The default is at most 768 MiB on a
   * phone or a tablet, and `Infinity` elsewhere.
   */
  memoryBudget?: number | undefined;
}

/** What a context runs on. */
export interface ContextInfo {
  /** The GPU's maker, such as `nvidia`. Empty if the browser hides it. */
  readonly vendor: string;
  /** The GPU's family, such as `hopper`. Empty if the browser hides it. */
  readonly architecture: string;
  /** Whether the adapter is emulated on the CPU, which is correct but slow. */
  readonly software: boolean;
  /** The limits in force, by their WebGPU names. */
  readonly limits: Readonly<Record<string, number>>;
  /** The memory budget in force, in bytes. It is `Infinity` if there is none. */
  readonly memoryBudget: number;
}

/** The outcome of one self-test. */
export interface Diagnostic {
  /** The family of kernels, such as `bucket sums on the curve bn254.g1`. */
  readonly subject: string;
  /** `float` for kernels that multiply on the float units too, and `integer` for their slower twins and all others. */
  readonly variant: string;
  /** Whether the kernels compiled and got their known answers right. */
  readonly passed: boolean;
  /** The time to compile and test them. */
  readonly milliseconds: number;
}

/** @internal */
export const CONTEXT_KEYS = ['powerPreference', 'limits', 'memoryBudget'] as const;

/**
 * What a wasm module exports for this.
 * @internal
 */
export interface DeviceModule<RawContext> {
  load(): Promise<unknown>;
  RawDevice: {
    isSoftware(adapter: GPUAdapter): boolean;
    open(): Promise<{
      vendor(): string;
      limits(): Record<string, number>;
      lowerLimit(name: string, value: number): void;
      defaultBudget(): number;
      intoContext(memoryBudget: number): RawContext;
      free(): void;
    }>;
  };
}

/** @internal */
export async function openDevice<RawContext>(
  { load, RawDevice }: DeviceModule<RawContext>,
  options: { [key in (typeof CONTEXT_KEYS)[number]]?: unknown },
): Promise<[RawContext, ContextInfo]> {
  const { powerPreference = 'high-performance', limits = {}, memoryBudget } = options;
  const budget =
    memoryBudget === undefined || memoryBudget === Infinity ? memoryBudget : count('memoryBudget', memoryBudget, 1);
  const found = await adapterAndWasm(
    load,
    oneOf('powerPreference', powerPreference, ['high-performance', 'low-power']),
  );
  const lowered = loweredLimits(found, limits);

  const device = await offering(found, RawDevice.open);
  try {
    for (const name of Object.keys(device.limits())) {
      if (lowered[name] !== undefined) device.lowerLimit(name, lowered[name]);
    }
  } catch (error) {
    device.free();
    throw error;
  }
  const inForce = Object.freeze({ ...lowered, ...device.limits() });
  const { adapter } = found;
  const info = Object.freeze({
    vendor: device.vendor(),
    architecture: adapter.info.architecture,
    software: RawDevice.isSoftware(adapter),
    limits: inForce,
    memoryBudget: budget ?? device.defaultBudget(),
  });
  return [device.intoContext(info.memoryBudget), info];
}

/** Every limit of the adapter, lowered as the user asks. */
function loweredLimits({ adapter }: FoundAdapter, asked: unknown): Record<string, number> {
  if (tagOf(asked) !== 'Object') {
    throw invalid('limits', asked, 'an object of WebGPU limits, such as { maxStorageBufferBindingSize: 2 ** 27 }');
  }
  const limits: Record<string, number> = {};
  for (const name in adapter.limits) limits[name] = Reflect.get(adapter.limits, name);
  const given = optionsOf(asked, Object.keys(limits));
  for (const [name, most] of Object.entries(limits)) {
    if (given[name] !== undefined) limits[name] = Math.min(count(name, given[name], 0), most);
  }
  return limits;
}
