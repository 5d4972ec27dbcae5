/**
 * What kind of failure a {@link PrimeshadeError} is.
 *
 * - `unsupported`: no WebGPU or no adapter.
 * - `invalid-input`: a wrong type, length, option or value. The context works as before.
 * - `too-large`: past a binding, `memoryBudget` or a documented limit. Nothing was allocated.
 * - `out-of-memory`: an allocation was refused. A smaller call may work.
 * - `device-lost`: the context is dead; make a new one.
 * - `self-test`: the device got known answers wrong with every multiplier.
 * - `invalid-proof`: the finished proof does not verify.
 * - `disposed`: the object, or its context, was disposed.
 * - `internal`: a fault of this library, such as a WebGPU validation error.
 */
export type ErrorCode =
  | 'unsupported'
  | 'invalid-input'
  | 'too-large'
  | 'out-of-memory'
  | 'device-lost'
  | 'self-test'
  | 'invalid-proof'
  | 'disposed'
  | 'internal';

/** Any failure of this library: a code to match on, and a message that names the cause. */
export class PrimeshadeError extends Error {
  override readonly name = 'PrimeshadeError';
  /** What kind of failure this is. */
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** @internal */
export function hasCode(error: unknown, ...codes: ErrorCode[]): error is PrimeshadeError {
  return error instanceof PrimeshadeError && codes.includes(error.code);
}

/**
 * A limit on a file's contents, which holds wherever the work runs; or the memory budget, for work that could fit it if
 * other objects were freed. Any other `too-large` is about what the device can do at all.
 */
type Limit = 'file' | 'spare memory';

const passedLimits = new WeakMap<PrimeshadeError, Limit>();

/**
 * A `too-large` error that remembers its kind of limit.
 * @internal
 */
export function pastLimit(limit: Limit, message: string): PrimeshadeError {
  const error = new PrimeshadeError('too-large', message);
  passedLimits.set(error, limit);
  return error;
}

/** @internal */
export function isPastLimit(error: unknown, limit: Limit): boolean {
  return passedLimits.get(error as PrimeshadeError) === limit;
}

/**
 * The text of anything that can be thrown.
 * @internal
 */
export function messageOf(error: unknown): string {
  return String((error as Error | undefined)?.message ?? error);
}

/** @internal */
export function wasmForbidden(cause: unknown): PrimeshadeError {
  const cure = "a Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src";
  return new PrimeshadeError('unsupported', `WebAssembly did not compile; ${cure}`, { cause });
}
