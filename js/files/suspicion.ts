// Errors that could be the fault of either a file's copy or the caller.

import { abortable } from '../abort.js';
import type { Copy } from './copy.js';

/** What would have to be wrong with a copy for it to cause the error. A damaged copy may be out of date too. */
type Flaw = 'outdated' | 'damaged';

/** Thrown around such an error, as when a circuit does not have the inputs that were given or a proof does not verify. */
export class Suspicion {
  readonly error: unknown;
  readonly #flaw: Flaw;
  readonly #suspects: Copy[];

  constructor(error: unknown, flaw: Flaw, suspects: Copy[]) {
    this.error = error;
    this.#flaw = flaw;
    this.#suspects = suspects;
  }

  /**
   * Asks each suspect's server, even if it called the copy fresh. Forgets those for which a new download could differ, and
   * gives them. So a caller's own mistake drops no copy that can be shown to be right, and an offline visitor loses nothing.
   */
  async forgetSuspects(signal: AbortSignal): Promise<Copy[]> {
    const forget = async (copy: Copy): Promise<Copy[]> => {
      const bypass = this.#flaw === 'damaged' ? 'reload' : 'no-cache';
      const parts = copy.downloads.filter(({ isHttp }) => isHttp);
      const comparisons = await Promise.all(parts.map((part) => part.compare(bypass, signal)));
      // A write that outlasted this call could replace the entry that the caller's next one makes.
      await abortable(signal, copy.storing);
      // Damage leaves an entry's validators as they were.
      const couldDiffer = comparisons.some((found) => found !== 'same') || (this.#flaw === 'damaged' && copy.isCached);
      if (!couldDiffer || comparisons.includes('unreachable')) return [];
      await copy.forget(signal);
      return [copy];
    };
    const forgotten = (await Promise.all(this.#suspects.map(forget))).flat();
    signal.throwIfAborted();
    return forgotten;
  }
}

/** Those of the copies that have not given a good result yet. */
export function untrusted(copies: (Copy | undefined)[]): Copy[] {
  return copies.filter((copy): copy is Copy => copy?.isTrusted === false);
}
