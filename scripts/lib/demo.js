// Builds the demo page and the manual: static files that work under any path.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { demoExamples } from './demo-examples.js';
import { copyKzgWasm, KZG_WASM_EXTERNALS } from './kzg-wasm.js';
import { buildManual, highlighted } from './manual.js';
import { ROOT } from './shell.js';
import { writeTrustedSetup } from './trusted-setup.js';

const DEMO = join(ROOT, 'build', 'demo');
const KEYS_PACKAGE = 'node_modules/@zk-kit/semaphore-artifacts';
const SETUP_PACKAGE = 'node_modules/viem';

/** @param {string} folder A package's, from the project's root. */
function licenceOf(folder) {
  const read = (/** @type {string} */ name) => readFileSync(join(ROOT, folder, name), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(join(ROOT, folder)).filter((file) => /^(licen[cs]e|copying)/i.test(file));
  return [`==== ${name} ${version} (${license}), whose source is on npm ====`, ...texts.map(read)].join('\n\n');
}

/** The page, with each panel's examples in place of its `<!-- examples: id -->`. */
function pageWithExamples() {
  const examples = demoExamples();
  return readFileSync(join(ROOT, 'www', 'index.html'), 'utf8').replace(/<!-- examples: (\w+) -->/g, (_, id) =>
    examples
      .filter(({ panel }) => panel === id)
      .map(({ choices, code }) => {
        const attributes = `tabindex="0" data-choices='${JSON.stringify(choices)}' hidden`;
        return `<pre ${attributes}>${highlighted(code, 'js')}</pre>`;
      })
      .join(''),
  );
}

/** What the panels download when they are used. */
function copyPanelsFiles() {
  const keys = join(DEMO, 'keys');
  mkdirSync(keys);
  for (const name of [1, 32].flatMap((depth) => ['zkey', 'wasm', 'json'].map((end) => `semaphore-${depth}.${end}`))) {
    copyFileSync(join(ROOT, KEYS_PACKAGE, name), join(keys, name));
  }
  writeTrustedSetup();
  copyFileSync(join(ROOT, 'build', 'trusted_setup.txt'), join(keys, 'trusted_setup.txt'));
  copyKzgWasm(DEMO);
}

/** Gives the page's folder. */
export async function buildDemo() {
  rmSync(DEMO, { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: ['www/main.ts', 'www/worker.ts', 'www/styles/demo.css', 'www/styles/manual.css'],
    absWorkingDir: ROOT,
    outdir: DEMO,
    entryNames: '[name]',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    external: KZG_WASM_EXTERNALS,
    metafile: true,
  });
  writeFileSync(join(DEMO, 'index.html'), pageWithExamples());
  copyFileSync(join(ROOT, 'www', 'icon.svg'), join(DEMO, 'icon.svg'));
  copyPanelsFiles();
  buildManual(DEMO);

  const bundled = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  const packages = new Set(['.', ...bundled, KEYS_PACKAGE, SETUP_PACKAGE]);
  writeFileSync(join(DEMO, 'licences.txt'), [...packages].map(licenceOf).join('\n\n'));
  return DEMO;
}
