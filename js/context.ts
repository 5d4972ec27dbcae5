import { naturalHex, optionsOf } from './arguments.js';
import { Bytewise } from './bytewise.js';
import { Curve, type CurveName, type CurveOptions } from './curve.js';
import { CONTEXT_KEYS, type ContextInfo, type ContextOptions, type Diagnostic, openDevice } from './device.js';
import type { PrimeshadeError } from './errors.js';
import { type Field, type FieldName, type FieldOptions, openField } from './field.js';
import { type RawContext, RawDevice } from './generated/glue.js';
import { Handles } from './handles.js';
import { adapterAndWasm } from './host.js';
import { loadWasm } from './wasm.js';

/** Which adapters count. */
export interface SupportOptions {
  /** Whether one that is emulated on the CPU does. The default is true. */
  software?: boolean | undefined;
}

/** @internal */
export const contexts = new Handles<RawContext>('Context');

const ends = new WeakMap<Context, AbortSignal>();

/**
 * A signal that is aborted once the context is lost or disposed. It ends waits that the wasm has no part in, such as a
 * download.
 * @internal
 */
export function endOf(gpu: Context): AbortSignal {
  return ends.get(gpu) as AbortSignal;
}

/** Its own function, so that the wait for a loss keeps no context alive. */
function signalOf(lost: Promise<PrimeshadeError>): AbortSignal {
  const controller = new AbortController();
  void lost.then((error) => controller.abort(error));
  return controller.signal;
}

/** A GPU device with its memory and compiled kernels. Calls on it may overlap freely. */
export class Context {
  /** The adapter, and the limits and the memory budget in force. */
  readonly info: ContextInfo;
  /** Resolves with the error that ends the device, which is `device-lost` or `disposed`. It never rejects. */
  readonly lost: Promise<PrimeshadeError>;

  /** @internal */
  constructor(raw: RawContext, info: ContextInfo) {
    contexts.adopt(this, raw);
    this.info = info;
    this.lost = raw.lost() as Promise<PrimeshadeError>;
    ends.set(this, signalOf(this.lost));
  }

  /** The self-tests that have finished so far, in order. */
  get diagnostics(): Diagnostic[] {
    return contexts.of(this).diagnostics();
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
    const { adapter } = await adapterAndWasm(loadWasm, 'high-performance');
    return options?.software !== false || !RawDevice.isSoftware(adapter);
  } catch {
    return false;
  }
}

/** Loads the wasm and opens a device. */
export async function createContext(options?: ContextOptions): Promise<Context> {
  return new Context(...(await openDevice({ load: loadWasm, RawDevice }, optionsOf(options, CONTEXT_KEYS))));
}
