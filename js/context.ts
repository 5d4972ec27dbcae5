import { count, invalid, naturalHex, oneOf, optionsOf, tagOf } from './arguments.js';
import { Bytewise } from './bytewise.js';
import { Curve, type CurveName, type CurveOptions } from './curve.js';
import type { PrimeshadeError } from './errors.js';
import { type Field, type FieldName, type FieldOptions, openField } from './field.js';
import { type RawContext, RawDevice } from './generated/glue.js';
import { Handles } from './handles.js';
import { type FoundAdapter, findAdapter, offering } from './host.js';
import { loadWasm } from './wasm.js';

/** Which GPU a context uses, and how much of it. */
export interface ContextOptions {
  /** Which GPU to prefer on a machine with several. The default is `'high-performance'`. */
  powerPreference?: 'high-performance' | 'low-power' | undefined;
  /** Lowers the adapter's limits, by their WebGPU names. A value above the adapter's changes nothing. */
  limits?: Readonly<Record<string, number>> | undefined;
  /** The most bytes of GPU memory that data, scratch and tables may take together. */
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
}

/** The outcome of one self-test. */
export interface Diagnostic {
  /** The family of kernels, such as `bucket sums on the curve bn254.g1`. */
  readonly subject: string;
  /** `float` for the fast wide multiplier, and `integer` for its slower twin and for all other kernels. */
  readonly variant: string;
  /** Whether the kernels compiled and got their known answers right. */
  readonly passed: boolean;
  /** The time to compile and test them. */
  readonly milliseconds: number;
}

/** Which adapters count. */
export interface SupportOptions {
  /** Whether one that is emulated on the CPU does. The default is true. */
  software?: boolean | undefined;
}

/** @internal */
export const contexts = new Handles<RawContext>('Context');

/** A GPU device with its memory and compiled kernels. Calls on it may overlap freely. */
export class Context {
  /** The adapter, and the limits in force. */
  readonly info: ContextInfo;
  /** Resolves with the error that ends the device, which is `device-lost` or `disposed`. It never rejects. */
  readonly lost: Promise<PrimeshadeError>;

  /** @internal */
  constructor(raw: RawContext, info: ContextInfo) {
    contexts.adopt(this, raw);
    this.info = info;
    this.lost = raw.lost() as Promise<PrimeshadeError>;
  }

  /** The self-tests that have finished so far, in order. */
  get diagnostics(): Diagnostic[] {
    const rows = contexts.of(this).diagnostics();
    return rows.map(([subject, variant, passed, milliseconds]) => ({ subject, variant, passed, milliseconds }));
  }

  /** The bytes of GPU memory that hold data, cached tables, and the scratch of calls in progress. */
  get memoryUsed(): number {
    return contexts.of(this).memoryUsed();
  }

  /** A named field, or that of any odd prime of up to 384 bits. Asking again is cheap. */
  field(nameOrPrime: FieldName | bigint, options?: FieldOptions): Field {
    return openField(contexts.of(this), nameOrPrime, options);
  }

  /** An elliptic curve, for MSMs and operations on points. Asking again is cheap. */
  curve(name: CurveName, options?: CurveOptions): Curve {
    return new Curve(contexts.of(this), name, options);
  }

  /** Radix-2^8 arithmetic for an odd modulus of up to 2048 bits, or by default for secp256k1's p. */
  bytewise(modulus?: bigint): Bytewise {
    return new Bytewise(contexts.of(this).bytewise(modulus === undefined ? undefined : naturalHex('modulus', modulus)));
  }

  /** Waits for all queued work, and rejects with the first fault that no call has reported. */
  async sync(): Promise<void> {
    await contexts.of(this).sync();
  }

  /** Frees the device and everything on it. Calls in progress reject. */
  dispose(): void {
    contexts.of(this).dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Whether there is an adapter, and the wasm can load. Never rejects. */
export async function isSupported(options?: SupportOptions): Promise<boolean> {
  try {
    const { adapter } = await adapterAndWasm('high-performance');
    return options?.software !== false || !RawDevice.isSoftware(adapter);
  } catch {
    return false;
  }
}

/** Loads the wasm and opens a device. */
export async function createContext(options?: ContextOptions): Promise<Context> {
  const known = ['powerPreference', 'limits', 'memoryBudget'] as const;
  const { powerPreference = 'high-performance', limits = {}, memoryBudget } = optionsOf(options, known);
  const budget = memoryBudget === undefined ? Infinity : count('memoryBudget', memoryBudget, 1);
  const found = await adapterAndWasm(oneOf('powerPreference', powerPreference, ['high-performance', 'low-power']));
  const lowered = loweredLimits(found, limits);

  const device = await offering(found, RawDevice.open);
  try {
    for (const [name] of device.limits()) {
      if (lowered[name] !== undefined) device.lowerLimit(name, lowered[name]);
    }
  } catch (error) {
    device.free();
    throw error;
  }
  const inForce = Object.freeze({ ...lowered, ...Object.fromEntries(device.limits()) });
  const { adapter } = found;
  const info = Object.freeze({
    vendor: device.vendor(),
    architecture: adapter.info.architecture,
    software: RawDevice.isSoftware(adapter),
    limits: inForce,
  });
  return new Context(device.intoContext(budget), info);
}

/** The wasm loads while the browser finds the adapter. If both fail, the error is the adapter's. */
async function adapterAndWasm(powerPreference: GPUPowerPreference): Promise<FoundAdapter> {
  const found = await findAdapter(powerPreference, () => loadWasm().catch(() => {}));
  await loadWasm();
  return found;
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
