// A packed key's place in the caller's cache goes to its expanded form, which loads with no decompression. On a laptop
// that work hides under a download, but it would take longer than all the rest of a second visit.

import type { Copy } from '../files/copy.js';
import type { RawProver } from '../generated/glue.js';
import { withKey } from './load.js';

const considered = new WeakSet<Copy>();

/** Call it after each proof. After a key's first it starts to work in the background, where a failure only costs time. */
export function cacheExpandedForm(prover: RawProver, copy: Copy): void {
  if (considered.has(copy)) return;
  considered.add(copy);
  if (!copy.belongsInCache || !withKey(prover, (key) => key.shape().isPacked)) return;
  const pieces: Blob[] = [];
  prover
    .writeExpanded((bytes) => pieces.push(new Blob([bytes])))
    .then(() => copy.replaceInCache(new Blob(pieces)))
    .catch(() => {});
}
