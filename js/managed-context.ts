// The context behind `createGroth16` and the snarkjs hook, both of which can leave work to snarkjs.

import { type Context, createContext } from './context.js';
import { DeviceManager } from './device-manager.js';
import { messageOf, PrimeshadeError } from './errors.js';

/**
 * Manages the caller's context, or else one of its own. With a `softwareRefusal`, which is the message, an adapter that
 * is emulated on the CPU counts as none.
 */
export function manageContext(
  given: Context | undefined,
  softwareRefusal: string | undefined,
  onFailure: (error: unknown) => void,
): DeviceManager<Context> {
  const unlessRefused = (gpu: Context): Context | Promise<never> => {
    if (!gpu.info.software || softwareRefusal === undefined) return gpu;
    if (!given) gpu.dispose();
    return Promise.reject(new PrimeshadeError('unsupported', softwareRefusal));
  };
  if (given) return new DeviceManager(unlessRefused(given), { onFailure });
  const open = (): Promise<Context> => createContext().then(unlessRefused);
  return new DeviceManager(open(), { reopen: open, onFailure });
}

/** An error as `stats.fallbackReason` shows it. */
export function fallbackReasonOf(error: unknown): string {
  return `${(error as PrimeshadeError | undefined)?.code ?? 'error'}: ${messageOf(error)}`;
}
