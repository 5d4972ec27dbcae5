// Makes a module of each `js` block in the README and the docs, in `build/doc-examples/`.
//
// A line `console.log(value); // expected` becomes an assertion, and every block must have one. A block
// whose first line names a file belongs to a recipe, and `package/recipes.test.js` runs those.

import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../scripts/lib/shell.js';

const FOLDER = join(ROOT, 'build', 'doc-examples');
const HEADER = `
import { assert } from 'chai';
import { gpu as sharedContext } from '../../tests/browser/shared-context.js';
`;

mkdirSync(FOLDER, { recursive: true });
const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const entries = [];
for (const page of pages.filter((name) => name.endsWith('.md'))) {
  const text = readFileSync(join(ROOT, page), 'utf8');
  for (const { 1: code, index } of text.matchAll(/^```js\r?\n(?!\/\/ \S+\.\w+\r?\n)(.*?)^```/gms)) {
    const place = `${page}:${text.slice(0, index).split('\n').length}`;
    const checked = code.replace(/console\.log\((.*)\); \/\/ (.*)/g, 'assert.deepEqual($1, $2);');
    assert.notEqual(checked, code, `the example at ${place} shows no result`);
    const shared = checked.replaceAll('createContext()', 'Promise.resolve(sharedContext)');
    writeFileSync(join(FOLDER, `${entries.length}.js`), HEADER + shared);
    entries.push(`'${place}': async () => void (await import('./${entries.length}.js')),`);
  }
}
writeFileSync(join(FOLDER, 'index.js'), `export default {\n${entries.join('\n')}\n};\n`);
