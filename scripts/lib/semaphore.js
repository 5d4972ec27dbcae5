// Semaphore's published circuits and keys.

import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './shell.js';

/**
 * Puts `semaphore-<depth>.zkey`, `.wasm`, `.json` (the verification key), `.input.json` and `.wtns` in a folder. The
 * input is a made-up member's, at the deepest level of a made-up group.
 * @param {number} depth
 * @param {string} folder
 */
export async function writeSemaphoreFiles(depth, folder) {
  const { wtns } = await import('snarkjs');
  const published = join(ROOT, 'node_modules', '@zk-kit', 'semaphore-artifacts', `semaphore-${depth}`);
  const target = join(folder, `semaphore-${depth}`);
  mkdirSync(folder, { recursive: true });
  for (const ending of ['.zkey', '.wasm', '.json']) copyFileSync(published + ending, target + ending);
  const input = {
    secret: String(3n ** 150n),
    merkleProofLength: depth,
    merkleProofIndex: 0x5a5a5a5a % 2 ** depth,
    merkleProofSiblings: Array.from({ length: depth }, (_, level) => String(7n ** 85n + BigInt(level))),
    message: 1,
    scope: 2,
  };
  writeFileSync(`${target}.input.json`, JSON.stringify(input));
  await wtns.calculate(input, `${published}.wasm`, `${target}.wtns`);
}
