// Work that starts on copies of files while their sources are asked whether those copies are current.

import { abortable, discard, withController } from '../abort.js';
import type { Job } from '../task.js';

/** What such work rejects with if a copy is not current. */
export const OUTDATED = Symbol('outdated');

export class Checks {
  readonly #controller: AbortController;
  readonly #pending: Promise<void>[] = [];

  constructor(controller: AbortController) {
    this.#controller = controller;
  }

  /** Starts a check. The work is stopped as soon as one gives false. */
  add(isCurrent: (signal: AbortSignal) => Promise<boolean>): void {
    const controller = this.#controller;
    this.#pending.push(isCurrent(controller.signal).then((passed) => void (passed || controller.abort(OUTDATED))));
  }

  /** Waits for the checks so far, and rejects unless all pass. */
  async passed(): Promise<void> {
    const { signal } = this.#controller;
    await abortable(signal, Promise.all(this.#pending));
    signal.throwIfAborted();
  }
}

/** Neither the work's result nor its error counts until its checks have passed, since either could be the old file's. */
export function besideChecks<T>(job: Job, work: (job: Job, checks: Checks) => Promise<T>): Promise<T> {
  return withController(job.signal, async (controller) => {
    const checks = new Checks(controller);
    const working = work({ ...job, signal: controller.signal }, checks);
    const result = await working.catch(() => undefined);
    await checks.passed().catch((error) => {
      discard(result);
      throw error;
    });
    return working;
  });
}
