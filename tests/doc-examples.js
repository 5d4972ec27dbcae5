// Makes a module of each `js` block in the README and the docs, in `build/doc-examples/`.
//
// A line `console.log(value); // expected` becomes an assertion, and every block must have one. A block
// whose first line names a file belongs to a recipe, and `package/recipes.test.js` runs those. The KZG guide's
// blocks run with KZG's other tests, and each goes on from the first.

import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { ROOT } from '../scripts/lib/shell.js';

const FOLDER = join(ROOT, 'build', 'doc-examples');
const KZG_GUIDE = 'docs/guides/kzg.md';
const HEADER = `
import { assert } from 'chai';
import { gpu as sharedContext } from '../../tests/browser/shared-context.js';
`;
const KZG_HEADER = `
import { assert } from 'chai';
import { gpu as sharedContext, sharedKzg } from '../../tests/kzg/support.js';
`;

/** Writes a module for each block, as `complete` makes it from its code and its place in the list, and an index of them. */
function extract(name, pages, complete) {
  const entries = [];
  for (const page of pages) {
    const text = readFileSync(join(ROOT, page), 'utf8');
    for (const { 1: code, index } of text.matchAll(/^```js\r?\n(?!\/\/ \S+\.\w+\r?\n)(.*?)^```/gms)) {
      const [place, file] = [`${page}:${text.slice(0, index).split('\n').length}`, `${name}-${entries.length}.js`];
      const checked = code.replace(/console\.log\((.*)\); \/\/ (.*)/g, 'assert.deepEqual($1, $2);');
      assert.notEqual(checked, code, `the example at ${place} shows no result`);
      const shared = checked.replaceAll('createContext()', 'Promise.resolve(sharedContext)');
      writeFileSync(join(FOLDER, file), complete(shared, entries.length));
      entries.push(`'${place}': async () => void (await import('./${file}')),`);
    }
  }
  writeFileSync(join(FOLDER, `${name}.js`), `export default {\n${entries.join('\n')}\n};\n`);
}

mkdirSync(FOLDER, { recursive: true });
// A Rust test holds this equal to what the manual's `export_air` gives.
const { counter } = JSON.parse(readFileSync(join(ROOT, 'tests', 'stark-vectors.json'), 'utf8'));
writeFileSync(join(ROOT, 'build', 'counter.json'), JSON.stringify(counter.air));
const pages = readdirSync(join(ROOT, 'docs'), { recursive: true })
  .map((name) => `docs/${name.replaceAll(sep, '/')}`)
  .filter((page) => page.endsWith('.md') && page !== KZG_GUIDE)
  .sort();
extract('index', ['README.md', ...pages], (code) => HEADER + code);
extract('kzg', [KZG_GUIDE], (code, place) =>
  place === 0
    ? `${KZG_HEADER}${code.replace("loadKzg(gpu, 'trusted_setup.txt')", 'sharedKzg()')}export { blob, kzg, prepared };\n`
    : `${KZG_HEADER}import { blob, kzg, prepared } from './kzg-0.js';\n${code}`,
);
