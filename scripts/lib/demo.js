// Builds the demo page: static files that work under any path.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './shell.js';

const DEMO = join(ROOT, 'build', 'demo');
const KEYS_PACKAGE = 'node_modules/@zk-kit/semaphore-artifacts';

/** @param {string} folder A package's, from the project's root. */
function licenceOf(folder) {
  const read = (/** @type {string} */ name) => readFileSync(join(ROOT, folder, name), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(join(ROOT, folder)).filter((file) => /^(licen[cs]e|copying)/i.test(file));
  return [`==== ${name} ${version} (${license}), whose source is on npm ====`, ...texts.map(read)].join('\n\n');
}

/** Gives the page's folder. */
export async function buildDemo() {
  rmSync(DEMO, { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: ['www/main.ts', 'www/worker.ts', 'www/style.css'],
    absWorkingDir: ROOT,
    outdir: DEMO,
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    metafile: true,
  });
  for (const name of ['index.html', 'icon.svg']) copyFileSync(join(ROOT, 'www', name), join(DEMO, name));
  mkdirSync(join(DEMO, 'keys'));
  for (const name of [1, 32].flatMap((depth) => ['zkey', 'wasm', 'json'].map((end) => `semaphore-${depth}.${end}`))) {
    copyFileSync(join(ROOT, KEYS_PACKAGE, name), join(DEMO, 'keys', name));
  }
  const bundled = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  writeFileSync(join(DEMO, 'licences.txt'), [...new Set(['.', ...bundled, KEYS_PACKAGE])].map(licenceOf).join('\n\n'));
  return DEMO;
}
