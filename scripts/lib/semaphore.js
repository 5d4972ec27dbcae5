// Semaphore's published circuits and keys.

import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './shell.js';

/**
 * Puts `semaphore-<depth>.zkey`, `.json` (the verification key) and `.wtns` in a folder. The witness is a
 * made-up member's, at the deepest level of a made-up group.
 * @param {number} depth
 * @param {string} folder
 */
export async function writeSemaphoreFiles(depth, folder) {
  const { wtns } = await import('snarkjs');
  const published = join(ROOT, 'node_modules', '@zk-kit', 'semaphore-artifacts', `semaphore-${depth}`);
  const target = join(folder, `semaphore-${depth}`);
  mkdirSync(folder, { recursive: true });
  for (const ending of ['.zkey', '.json']) copyFileSync(published + ending, target + ending);
  const input = {
    secret: 3n ** 150n,
    merkleProofLength: depth,
    merkleProofIndex: 0x5a5a5a5a % 2 ** depth,
    merkleProofSiblings: Array.from({ length: depth }, (_, level) => 7n ** 85n + BigInt(level)),
    message: 1,
    scope: 2,
  };
  await wtns.calculate(input, `${published}.wasm`, `${target}.wtns`);
}
