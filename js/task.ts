import { discard, onAbort } from './abort.js';
import { checkCallback, invalid } from './arguments.js';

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

/**
 * A long call, or a part of one, from the inside.
 * @internal
 */
export interface Job {
  readonly signal: AbortSignal;
  report(stage: string, fraction: number): void;
}

/**
 * Runs a long call under the user's options.
 * @internal
 */
export async function runJob<T>(
  options: { signal?: unknown; onProgress?: unknown },
  work: (job: Job) => Promise<T>,
): Promise<T> {
  const { signal, onProgress } = options as TaskOptions;
  if (signal !== undefined && !isSignal(signal)) throw invalid('signal', signal, 'an AbortSignal');
  checkCallback('onProgress', onProgress);
  signal?.throwIfAborted();

  const [controller, reasons] = [new AbortController(), [] as unknown[]];
  const stop = (reason: unknown): void => {
    reasons.push(reason);
    controller.abort(reason);
  };
  let highest = 0;
  const report = (stage: string, fraction: number): void => {
    // A file that is read again starts from nothing.
    highest = Math.max(highest, fraction);
    try {
      if (reasons.length === 0) Promise.resolve(onProgress?.({ stage, fraction: highest })).catch(stop);
    } catch (error) {
      stop(error);
    }
  };
  const unlink = signal && onAbort(signal, stop);
  try {
    const result = await work({ signal: controller.signal, report });
    if (reasons.length === 0) return result;
    // The abort came too late to stop the work.
    discard(result);
    throw reasons[0];
  } catch (error) {
    throw reasons.length > 0 ? reasons[0] : error;
  } finally {
    unlink?.();
  }
}

/**
 * Runs a call of a wasm module as a job, under that module's kind of task.
 * @internal
 */
export async function runWithTask<Task extends { abort(): void; free(): void }, T>(
  RawTask: new (report: Job['report']) => Task,
  { signal, report }: Job,
  start: (task: Task) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const task = new RawTask(report);
  const unlink = onAbort(signal, () => task.abort());
  try {
    return await start(task);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    unlink();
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
