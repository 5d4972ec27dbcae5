// Makes a module of each `js` block in the README and the docs, and of each example that the demo shows, in
// `build/doc-examples/`.
//
// A line `console.log(value); // expected` becomes an assertion, and every example must have one. A block
// whose first line names a file belongs to a recipe, and `package/recipes.test.js` runs those. KZG's examples
// run with its other tests, and each block of its guide goes on from the first.

import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { demoExamples, SHOWN_RESULT } from '../scripts/lib/demo-examples.js';
import { manualFiles } from '../scripts/lib/manual.js';
import { ROOT } from '../scripts/lib/shell.js';

const FOLDER = join(ROOT, 'build', 'doc-examples');
const KZG_GUIDE = 'docs/guides/kzg.md';
const HEADER = `
import { assert } from 'chai';
import { gpu as sharedContext } from '../../tests/browser/shared-context.js';
`;
/** Each example is a first visit. */
const GROTH16_HEADER = `${HEADER}for (const name of await caches.keys()) await caches.delete(name);\n`;
const KZG_HEADER = `
import { assert } from 'chai';
import { gpu as sharedContext, sharedKzg } from '../../tests/kzg/support.js';
`;

function blocksOf(page) {
  const text = readFileSync(join(ROOT, page), 'utf8');
  return Array.from(text.matchAll(/^```js\r?\n(?!\/\/ \S+\.\w+\r?\n)(.*?)^```/gms), ({ 1: code, index }) => ({
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    code,
  }));
}

/** Writes a module for each example, and a suite of them. */
function writeSuite(name, header, examples) {
  const entries = examples.map(({ place, code }, index) => {
    const checked = code.replace(SHOWN_RESULT, 'assert.deepEqual($1, $2);');
    assert.notEqual(checked, code, `the example at ${place} shows no result`);
    const shared = checked
      .replaceAll('createContext()', 'Promise.resolve(sharedContext)')
      .replace("loadKzg(gpu, 'trusted_setup.txt')", 'sharedKzg()');
    writeFileSync(join(FOLDER, `${name}-${index}.js`), header + shared);
    return `'${place}': async () => void (await import('./${name}-${index}.js')),`;
  });
  writeFileSync(join(FOLDER, `${name}.js`), `export default {\n${entries.join('\n')}\n};\n`);
}

/** The files that the examples fetch, beside those from `fixtures.js`. */
function writeServedFiles() {
  // A Rust test holds this equal to what the manual's `export_air` gives.
  const { counter } = JSON.parse(readFileSync(join(ROOT, 'tests', 'stark-vectors.json'), 'utf8'));
  writeFileSync(join(ROOT, 'build', 'counter.json'), JSON.stringify(counter.air));
  for (const name of [1, 32].flatMap((depth) => [`semaphore-${depth}.zkey`, `semaphore-${depth}.wasm`])) {
    copyFileSync(join(ROOT, 'build', 'fixtures', name), join(ROOT, 'build', name));
  }
}

mkdirSync(FOLDER, { recursive: true });
writeServedFiles();
const pages = manualFiles().filter((page) => page.endsWith('.md') && page !== KZG_GUIDE);
const demo = demoExamples().map(({ panel, choices, code }) => ({
  panel,
  place: `the demo: ${[panel, ...Object.values(choices)].join(' ')}`,
  code,
}));
const isOnGroth16 = (page) => /groth16|ship-a-circuit/.test(page);
const otherPages = pages.filter((page) => !isOnGroth16(page));
writeSuite('groth16', GROTH16_HEADER, pages.filter(isOnGroth16).flatMap(blocksOf));
writeSuite('index', HEADER, [...otherPages.flatMap(blocksOf), ...demo.filter(({ panel }) => panel !== 'kzg')]);

const kzgGuide = blocksOf(KZG_GUIDE).map(({ place, code }, index) => ({
  place,
  code:
    index === 0
      ? `${code}export { blob, kzg, prepared };\n`
      : `import { blob, kzg, prepared } from './kzg-0.js';\n${code}`,
}));
writeSuite('kzg', KZG_HEADER, [...kzgGuide, ...demo.filter(({ panel }) => panel === 'kzg')]);
