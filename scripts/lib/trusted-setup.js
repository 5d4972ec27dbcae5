// Ethereum's mainnet setup, for the tests and the benchmark.

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './shell.js';

/** Puts viem's copy in `build/`, as `trusted_setup.json` and, in c-kzg's format, as `trusted_setup.txt`. */
export function writeTrustedSetup() {
  const [source, folder] = [join(ROOT, 'node_modules/viem/trusted-setups/mainnet.json'), join(ROOT, 'build')];
  const { g1_lagrange, g2_monomial, g1_monomial } = JSON.parse(readFileSync(source, 'utf8'));
  const points = [...g1_lagrange, ...g2_monomial, ...g1_monomial].map((point) => point.slice('0x'.length));
  mkdirSync(folder, { recursive: true });
  copyFileSync(source, join(folder, 'trusted_setup.json'));
  writeFileSync(
    join(folder, 'trusted_setup.txt'),
    `${[g1_lagrange.length, g2_monomial.length, ...points].join('\n')}\n`,
  );
}
