// Bundles the benchmark's pages with this build of the package, and again with any baseline's.

import { join } from 'node:path';
import { copyKzgWasm } from '../scripts/lib/kzg-wasm.js';
import {
  buildForNode,
  buildPages,
  buildSites,
  buildWholeForNode,
  buildWithOtherPackage,
  PAGES,
} from '../scripts/lib/pages.js';
import { buildWasm, generateGlue } from '../scripts/lib/rust.js';
import { writeTrustedSetup } from '../scripts/lib/trusted-setup.js';
import { readArguments } from './arguments.js';
import { BASELINE_PAGES, unpackBaseline } from './baseline.js';

const [PAGE, VISIT, WITNESS] = ['bench/page.ts', 'bench/visit.ts', 'bench/witness.ts'];
const [BROWSER_SWEEP, NODE_SWEEP] = ['bench/sweep/browser.ts', 'bench/sweep/node.ts'];
const WAYS = ['snarkjs', 'hook', 'prover', 'drop-in'].map((way) => `bench/ways/${way}.ts`);

const { baseline } = readArguments().values;
await buildPages([PAGE, VISIT, WITNESS, BROWSER_SWEEP]);
await buildWholeForNode(NODE_SWEEP);
await buildSites(WAYS);
copyKzgWasm(PAGES);
writeTrustedSetup();
const plonky3 = buildWasm('bench-starks', [], { profile: 'release', RUSTFLAGS: '-C target-feature=+simd128' });
generateGlue(plonky3, join(PAGES, 'bench-starks'));
await buildForNode('bench/circuits/large-key.ts');
if (baseline !== undefined) {
  const folder = unpackBaseline(baseline);
  await buildWithOtherPackage({ modules: [PAGE, WITNESS, BROWSER_SWEEP], sites: WAYS }, folder, BASELINE_PAGES);
  await buildWholeForNode(NODE_SWEEP, folder, BASELINE_PAGES);
  copyKzgWasm(BASELINE_PAGES);
}
