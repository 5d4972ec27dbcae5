import { invalid } from './arguments.js';
import { RawTask } from './generated/glue.js';

/** How far a long call has come. */
export interface Progress {
  /** A word for what the call is doing, to show to people. */
  stage: string;
  /** Of the whole call. It never falls, and ends at 1. */
  fraction: number;
}

/** The options of every long call. Such a call borrows its inputs until it settles. */
export interface TaskOptions {
  /** Aborts the call, which frees its memory and rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Called as the work goes on. If it throws, or rejects before the call ends, that error aborts the call. */
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** @internal */
export const TASK_KEYS = ['signal', 'onProgress'] as const;

/** @internal */
export async function runTask<T extends object>(
  options: { signal?: unknown; onProgress?: unknown },
  start: (task: RawTask) => Promise<T>,
): Promise<T> {
  const { signal, onProgress } = options as TaskOptions;
  if (signal !== undefined && !isSignal(signal)) throw invalid('signal', signal, 'an AbortSignal');
  if (onProgress !== undefined && typeof onProgress !== 'function')
    throw invalid('onProgress', onProgress, 'a function');
  signal?.throwIfAborted();

  const reasons: unknown[] = [];
  let hasEnded = false;
  const stop = (reason: unknown): void => {
    reasons.push(reason);
    if (!hasEnded) task.abort();
  };
  const task = new RawTask((stage, fraction) => {
    try {
      if (reasons.length === 0) Promise.resolve(onProgress?.({ stage, fraction })).catch(stop);
    } catch (error) {
      stop(error);
    }
  });
  const onAbort = (): void => stop(signal?.reason);
  signal?.addEventListener('abort', onAbort);
  try {
    const result = await start(task);
    if (reasons.length === 0) return result;
    // The abort came too late to stop the work.
    (result as { free?(): void }).free?.();
    throw reasons[0];
  } catch (error) {
    throw reasons.length > 0 ? reasons[0] : error;
  } finally {
    signal?.removeEventListener('abort', onAbort);
    hasEnded = true;
    task.free();
  }
}

/** By its members and not by its class, so that a polyfill's or another realm's passes. */
function isSignal(value: AbortSignal): boolean {
  try {
    // This throws for null, and for an object that has only a real signal's prototype.
    const { aborted: _, throwIfAborted, addEventListener, removeEventListener } = value;
    return [throwIfAborted, addEventListener, removeEventListener].every((method) => typeof method === 'function');
  } catch {
    return false;
  }
}
