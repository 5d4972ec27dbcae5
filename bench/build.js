// Bundles the benchmark's pages with this build of the package, and again with any baseline's.

import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { copyKzgWasm } from '../scripts/lib/kzg-wasm.js';
import { buildForNode, buildPages, buildSites, buildWithOtherPackage, PAGES } from '../scripts/lib/pages.js';
import { buildWasm, generateGlue } from '../scripts/lib/rust.js';
import { attempt, fail } from '../scripts/lib/shell.js';
import { writeTrustedSetup } from '../scripts/lib/trusted-setup.js';
import { readArguments } from './arguments.js';

const [PAGE, VISIT, WITNESS] = ['bench/page.ts', 'bench/visit.ts', 'bench/witness.ts'];
const WAYS = ['snarkjs', 'hook', 'prover', 'drop-in'].map((way) => `bench/ways/${way}.ts`);

const { baseline } = readArguments().values;
await buildPages([PAGE, VISIT, WITNESS]);
await buildSites(WAYS);
copyKzgWasm(PAGES);
writeTrustedSetup();
const plonky3 = buildWasm('bench-starks', [], { profile: 'release', RUSTFLAGS: '-C target-feature=+simd128' });
generateGlue(plonky3, join(PAGES, 'bench-starks'));
await buildForNode('bench/circuits/large-key.ts');
if (baseline !== undefined) {
  // npm runs a script in the project's root, wherever it was started.
  const [tarball, folder] = [resolve(process.env.INIT_CWD ?? '', baseline), join(PAGES, 'baseline')];
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  if (!attempt('tar', ['-xzf', tarball, '-C', folder]) || !existsSync(join(folder, 'package/dist/groth16.js'))) {
    fail(`${tarball} holds no build of primeshade; expected a tarball from npm pack`);
  }
  await buildWithOtherPackage({ modules: [PAGE, WITNESS], sites: WAYS }, join(folder, 'package'), folder);
  copyKzgWasm(folder);
}
