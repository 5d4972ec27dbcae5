// The workers that compute witnesses. Calls that overlap get one each, up to a count, and one is kept for later calls.

import { abortable } from '../abort.js';
import { CircomInstance, type OnLog } from '../formats/circom-instance.js';
import type { Signals } from '../formats/inputs.js';
import { NoWorker, Thread } from './thread.js';

/** Each holds a circuit's whole memory, so further calls wait their turn. */
const MOST_BUSY = 4;

/** A worker that has nothing to do. */
let idle: Thread | undefined;
let busyCount = 0;
/** Each wakes a call that waits for its turn. */
const waiting = new Set<() => void>();
let areWorkersRefused = false;

/** A worker takes some milliseconds to start, which can pass while a circuit loads. */
export function prepareWorker(): void {
  if (!areWorkersRefused && !idle && busyCount === 0) idle = new Thread();
}

/** Computes a witness in a worker, or on this thread where there can be none. */
export async function computeWitness(
  module: WebAssembly.Module,
  signals: Signals,
  onLog: OnLog | undefined,
  signal: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>> {
  try {
    if (!areWorkersRefused) return await withThread(signal, (thread) => thread.witness(module, signals, onLog, signal));
  } catch (error) {
    if (!(error instanceof NoWorker)) throw error;
    // Each further try would be reported as a breach of the page's policy.
    areWorkersRefused ||= error.isByPolicy;
  }
  const instance = await CircomInstance.of(module);
  signal.throwIfAborted();
  return instance.witness(signals, onLog);
}

async function withThread<T>(signal: AbortSignal, work: (thread: Thread) => Promise<T>): Promise<T> {
  while (busyCount >= MOST_BUSY) await abortable(signal, new Promise<void>((wake) => waiting.add(wake)));
  signal.throwIfAborted();
  // One that never started is still taken, to learn why.
  const thread = idle && !idle.hasStopped ? idle : new Thread();
  idle = undefined;
  busyCount++;
  try {
    return await work(thread);
  } finally {
    busyCount--;
    if (thread.isAlive && !idle) idle = thread;
    else thread.end();
    for (const wake of waiting) wake();
    waiting.clear();
  }
}
