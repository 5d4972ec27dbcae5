// The modules in `js/generated/` that hold other code as text.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { buildWasm } from './rust.js';
import { ROOT } from './shell.js';

export const GENERATED = join(ROOT, 'js', 'generated');

/**
 * Writes a module whose default export is a string, and its types.
 * @param {string} name
 * @param {string} text
 */
export function writeTextModule(name, text) {
  writeFileSync(join(GENERATED, `${name}.d.ts`), 'declare const text: string;\nexport default text;\n');
  writeFileSync(join(GENERATED, `${name}.js`), `export default ${JSON.stringify(text)};\n`);
}

/** The wasm that `primeshade optimize` links into each circuit. It has no glue, since no JavaScript calls it as it is. */
export function writeCircuitRuntime() {
  // Its stack holds a few words for each level of templates, and every page of it is one more to allocate and to wipe.
  const settings = ['--features', 'machine', '--', '-C', 'link-arg=-zstack-size=57344', '-C', 'strip=symbols'];
  const path = buildWasm('primeshade-runtime', settings, { profile: 'tools-wasm' });
  writeTextModule('runtime-module', gzipSync(readFileSync(path), { level: 9 }).toString('base64'));
}

/** The script of the worker that computes witnesses. */
export function writeWitnessWorker() {
  const { outputFiles } = buildSync({
    entryPoints: [join(ROOT, 'js/witness/worker.ts')],
    globalName: 'witnessWorker',
    target: 'es2022',
    bundle: true,
    minify: true,
    write: false,
  });
  writeTextModule('witness-worker', outputFiles.map(({ text }) => text).join(''));
}
