// Builds the keys, the docs' examples, the tarball, the test pages and the demo, into `build/`.

import { buildDemo } from '../lib/demo.js';
import { makeOrCopy } from '../lib/file-cache.js';
import { buildPages, buildWholeForNode, buildWithoutPackage } from '../lib/pages.js';
import { filesIn, run } from '../lib/shell.js';

/** The lock file stands for snarkjs, circom and Semaphore's published files. */
const KEYS = {
  inputs: [
    'package-lock.json',
    'tests/fixtures.js',
    ...filesIn('tests/circuits', ''),
    ...filesIn('scripts/lib', '.js'),
  ],
  outputs: ['build/fixtures', 'build/circuit.wasm', 'build/circuit.zkey', 'build/verification_key.json'],
};
const CASES = ['tests/runtimes/cases.js', 'tests/kzg/cases.js'];

makeOrCopy(KEYS, () => run(process.execPath, ['tests/fixtures.js']));
run(process.execPath, ['tests/packed-fixtures.js']);
run(process.execPath, ['tests/kzg/fixtures.js']);
run(process.execPath, ['tests/doc-examples.js']);
run('npm', ['pack', '--ignore-scripts', '--loglevel=error', '--pack-destination', 'build']);
await Promise.all([
  buildPages(['tests/browser/in-page.js', ...filesIn('tests/browser/suites', '.js'), ...CASES]),
  buildWithoutPackage(CASES),
  buildWholeForNode('bench/sweep/node.ts'),
  buildDemo(),
]);
