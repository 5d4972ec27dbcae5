/// <reference lib="esnext.disposable" preserve="true" />

// Sends an unmodified snarkjs's large MSMs and FFTs to the GPU.
//
// snarkjs looks its curves' methods up at each call. Up to 0.7 it keeps the curves in two globals, which it resets
// when it loads and on `terminate()`. So they become accessors that patch whatever is put there.

import { count, invalid, oneOfNames, optionsOf } from './arguments.js';
import { type Context, contexts } from './context.js';
import { familyOf, patchCurve, type SnarkjsCurve } from './snarkjs-curve.js';
import { type Family, Router } from './snarkjs-router.js';

/** Where the work goes, and from what size. */
export interface AccelerateOptions {
  /** The context to use. By default the hook makes its own, replaces that if it is lost, and disposes of it in `restore()`. */
  context?: Context | undefined;
  /** The curves whose kernels compile at once. Another's start at its first large call. The default is `['bn254']`. */
  curves?: readonly ('bn254' | 'bls12_381')[] | undefined;
  /**
   * Calls on fewer elements or points stay on the CPU, and all others wait for their kernels. By default it is 1,024,
   * and a call also stays on the CPU until its kernels are ready, or if the adapter is software.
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
  /** True once calls on `curves` can go to the GPU, or false if they cannot. It never rejects. */
  readonly ready: Promise<boolean>;
  /** Patches a curve from `curves.getCurveFromName`, for a snarkjs that does not keep it in a global. */
  attach(curve: object): void;
  /** Undoes everything. Doing so again does nothing. */
  restore(): void;
  [Symbol.dispose](): void;
}

const GLOBALS = { curve_bn128: 'bn254', curve_bls12381: 'bls12_381' } as const;

/** The key of a hook's `restore` on its accessors, where any copy of this package can find it. */
const RESTORE = Symbol.for('primeshade.restoreHook');

/**
 * Speeds up snarkjs, whether it is loaded before or after. It patches before it returns, so nothing need await it, and
 * resolves once the device has opened or failed. Calls that the GPU cannot take go to snarkjs's own code, so it rejects
 * only for bad options. A new hook replaces the one before it.
 */
export async function accelerate(options?: AccelerateOptions): Promise<Hook> {
  const { context, curves = ['bn254'], minSize } = optionsOf(options, ['context', 'curves', 'minSize']);
  if (context !== undefined) contexts.of(context, 'context');
  const families = familiesNamed(curves);
  if (minSize !== Infinity) count('minSize', minSize ?? 0, 0);
  const router = new Router(context as Context | undefined, (minSize ?? undefined) as number | undefined);

  // Weak, so that the hook keeps no curve alive.
  const unpatching = new WeakMap<SnarkjsCurve, () => void>();
  const patched: WeakRef<SnarkjsCurve>[] = [];
  const unwatching: (() => void)[] = [];
  let isRestored = false;
  const patch = (curve: SnarkjsCurve, family: Family): void => {
    if (isRestored || unpatching.has(curve)) return;
    unpatching.set(curve, patchCurve(curve, family, router));
    patched.push(new WeakRef(curve));
  };
  const attach = (curve: object): void => {
    const family = familyOf(curve);
    if (!family) throw invalid('curve', curve, "what snarkjs's curves.getCurveFromName resolves with");
    patch(curve as SnarkjsCurve, family);
  };
  const restore = (): void => {
    isRestored = true;
    for (const curve of patched.splice(0).flatMap((reference) => reference.deref() ?? [])) unpatching.get(curve)?.();
    for (const unwatch of unwatching.splice(0)) unwatch();
    router.close();
  };
  for (const [name, family] of Object.entries(GLOBALS)) {
    unwatching.push(watchGlobal(name, (curve) => patch(curve, family), restore));
  }

  const ready = router.compile(families);
  await router.opened();
  return { stats: router.stats, ready, attach, restore, [Symbol.dispose]: restore };
}

/** Letter case and surrounding spaces do not matter. */
function familiesNamed(curves: unknown): Family[] {
  if (!Array.isArray(curves)) throw invalid('curves', curves, "an array such as ['bn254']");
  return Array.from(curves, (name: unknown, place) => oneOfNames(`curves[${place}]`, name, Object.values(GLOBALS)));
}

/**
 * Calls `onCurve` with each curve that the global holds, now or later. Gives a way to stop that. The next hook
 * ends this one with `restoreHook`.
 */
function watchGlobal(name: string, onCurve: (curve: SnarkjsCurve) => void, restoreHook: () => void): () => void {
  const descriptor = () => Object.getOwnPropertyDescriptor(globalThis, name);
  (descriptor()?.get as { [RESTORE]?: () => void } | undefined)?.[RESTORE]?.();
  const foreignAccessor = descriptor()?.get && descriptor();

  let value: SnarkjsCurve | null | undefined;
  const set = (curve: typeof value): void => {
    value = curve;
    if (curve) onCurve(curve);
  };
  const get = Object.assign(() => value, { [RESTORE]: restoreHook });
  set(Reflect.get(globalThis, name));
  Object.defineProperty(globalThis, name, { get, set, configurable: true, enumerable: true });
  return () => {
    // Someone else's accessor in place of this one stays.
    if (descriptor()?.get !== get) return;
    if (foreignAccessor) Object.defineProperty(globalThis, name, foreignAccessor);
    else Reflect.deleteProperty(globalThis, name);
    if (value !== undefined) Reflect.set(globalThis, name, value);
  };
}
