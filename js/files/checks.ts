// Work that starts on copies of files while their sources are asked whether those copies are current.

import { abortable, deliverAfter, withController } from '../abort.js';
import type { Job } from '../task.js';

/** What such work rejects with if a copy is not current. */
export const OUTDATED = Symbol('outdated');

export class Checks {
  readonly #signal: AbortSignal;
  readonly #stopWork: () => void;
  readonly #pending: Promise<unknown>[] = [];
  #hasFailed = false;

  constructor(signal: AbortSignal, stopWork: () => void) {
    this.#signal = signal;
    this.#stopWork = stopWork;
  }

  /** Starts a check. If it gives false the work stops at once, but other checks go on, for the next attempt's sake. */
  add(isCurrent: (signal: AbortSignal) => Promise<boolean>): void {
    const note = (passed: boolean): void => {
      this.#hasFailed ||= !passed;
      if (!passed) this.#stopWork();
    };
    this.#pending.push(isCurrent(this.#signal).then(note));
  }

  /** Waits for the checks so far, and rejects unless all pass. */
  async passed(): Promise<void> {
    await abortable(this.#signal, Promise.all(this.#pending));
    if (this.#hasFailed) throw OUTDATED;
  }
}

/** Neither the work's result nor its error counts until its checks have passed, since either could be the old file's. */
export function besideChecks<T>(job: Job, work: (job: Job, checks: Checks) => Promise<T>): Promise<T> {
  return withController(job.signal, async (controller) => {
    const checks = new Checks(job.signal, () => controller.abort(OUTDATED));
    const working = work({ ...job, signal: controller.signal }, checks);
    const result = await working.catch(() => undefined);
    await deliverAfter(checks.passed(), result);
    return working;
  });
}
