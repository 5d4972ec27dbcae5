// Sends an unmodified snarkjs's large MSMs and FFTs to the GPU.
//
// snarkjs keeps its curves in two globals, and looks their methods up at each call. It resets those
// globals when it loads and on `terminate()`, so they become accessors that patch whatever is put there.

import { count, optionsOf } from './arguments.js';
import { type Context, contexts, createContext } from './context.js';
import { type Operations, patchCurve, type SnarkjsCurve } from './snarkjs-curve.js';

/** Where the work goes, and from what size. */
export interface AccelerateOptions {
  /** The context to use. By default the hook makes its own, and `restore()` disposes of it. */
  context?: Context | undefined;
  /**
   * Calls on fewer elements or points stay on the CPU. The default is 1,024, except on a software
   * adapter, where every call stays on the CPU.
   */
  minSize?: number | undefined;
}

/** The handle to a patched snarkjs. */
export interface Hook {
  /** Live counts of snarkjs's MSMs and FFTs, by where they ran. */
  readonly stats: {
    readonly gpuCalls: number;
    readonly cpuCalls: number;
    /** Why the GPU is not used, or the last reason that it could not take a call. */
    readonly fallbackReason?: string;
  };
  /** Undoes everything. Doing so again does nothing. */
  restore(): void;
}

const DEFAULT_MIN_SIZE = 1024;
const FAMILIES = { curve_bn128: 'bn254', curve_bls12381: 'bls12_381' } as const;

/** The key of a hook's `restore` on its accessors, where any copy of this package can find it. */
const RESTORE = Symbol.for('primeshade.restoreHook');

/**
 * Speeds up snarkjs 0.7, whether it is loaded before or after. Calls that the GPU cannot take go to
 * snarkjs's own code, so this rejects only for bad options. A new hook replaces the one before it.
 */
export async function accelerate(options?: AccelerateOptions): Promise<Hook> {
  const given = optionsOf(options, ['context', 'minSize']);
  if (given.context !== undefined) contexts.of(given.context, 'context');
  let minSize = given.minSize === Infinity ? Infinity : count('minSize', given.minSize ?? DEFAULT_MIN_SIZE, 0);

  const stats: { gpuCalls: number; cpuCalls: number; fallbackReason?: string } = { gpuCalls: 0, cpuCalls: 0 };
  const fallBack = (error: unknown): undefined => {
    const { code = 'error', message } = error as { code?: string; message: string };
    stats.fallbackReason = `${code}: ${message}`;
  };
  const gpu = (given.context as Context | undefined) ?? (await createContext().catch(fallBack));
  if (gpu?.info.software && given.minSize === undefined) {
    minSize = Infinity;
    stats.fallbackReason = 'the adapter is software, which is slower than snarkjs; set minSize to use it anyway';
  }

  const operations: Operations = async (size, onGpu, onCpu) => {
    try {
      if (gpu && size >= minSize) {
        const result = await onGpu(gpu);
        stats.gpuCalls++;
        return result;
      }
    } catch (error) {
      fallBack(error);
    }
    stats.cpuCalls++;
    return onCpu();
  };

  const undoing: (() => void)[] = [];
  const restore = (): void => {
    for (const undo of undoing.splice(0)) undo();
  };
  for (const [name, family] of Object.entries(FAMILIES)) {
    undoing.push(patchGlobal(name, (curve) => patchCurve(curve, family, operations), restore));
  }
  if (given.context === undefined) undoing.push(() => gpu?.dispose());
  return { stats, restore };
}

/**
 * Patches each curve that the global holds, now or later, without keeping it alive. Gives a way to undo that.
 * The next hook ends this one with `restoreHook`.
 */
function patchGlobal(name: string, patch: (curve: SnarkjsCurve) => () => void, restoreHook: () => void): () => void {
  const descriptor = () => Object.getOwnPropertyDescriptor(globalThis, name);
  (descriptor()?.get as { [RESTORE]?: () => void } | undefined)?.[RESTORE]?.();
  const foreignAccessor = descriptor()?.get && descriptor();

  const undoing = new WeakMap<SnarkjsCurve, () => void>();
  const patched: WeakRef<SnarkjsCurve>[] = [];
  let value: SnarkjsCurve | null | undefined;
  const set = (curve: typeof value): void => {
    value = curve;
    if (!curve || undoing.has(curve)) return;
    undoing.set(curve, patch(curve));
    patched.push(new WeakRef(curve));
  };
  const get = Object.assign(() => value, { [RESTORE]: restoreHook });
  set(Reflect.get(globalThis, name));
  Object.defineProperty(globalThis, name, { get, set, configurable: true, enumerable: true });
  return () => {
    for (const curve of patched.flatMap((reference) => reference.deref() ?? [])) undoing.get(curve)?.();
    // Someone else's accessor in place of this one stays.
    if (descriptor()?.get !== get) return;
    if (foreignAccessor) Object.defineProperty(globalThis, name, foreignAccessor);
    else Reflect.deleteProperty(globalThis, name);
    if (value !== undefined) Reflect.set(globalThis, name, value);
  };
}
