// The two times that a visitor cares about.

import type { Timing } from '../../harness/measure.js';

export interface Times {
  /** To the first result, with any loading and compilation. */
  firstMs: number;
  laterMs: Timing;
}
