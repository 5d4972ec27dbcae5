// Builds the package into `dist/`: Rust to wasm, its glue, and the TypeScript layer.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { wasmToolchain } from './lib/rust.js';
import { fail, ROOT, runPackageProgram } from './lib/shell.js';

const GENERATED = join(ROOT, 'js', 'generated');
const DIST = join(ROOT, 'dist');
/** Each wasm module's prefix in `js/generated/`, and its crate. */
const MODULES = new Map([
  ['', 'primeshade'],
  ['plonky3-', 'primeshade-plonky3'],
]);

console.error('Building the wasm (a few minutes the first time)');
// Any toolchain is installed first. Linking takes one core, so the modules are then built side by side.
wasmToolchain();
const builds = Array.from(MODULES, ([prefix, crate]) =>
  once(
    spawn(process.execPath, [join(ROOT, 'scripts', 'build-module.js'), crate, prefix], { stdio: [0, 2, 2] }),
    'close',
  ),
);
if ((await Promise.all(builds)).some(([code]) => code !== 0)) fail('the wasm did not build');
rmSync(DIST, { recursive: true, force: true });
runPackageProgram('typescript', 'tsc', ['--project', 'js']);
for (const name of [...MODULES.keys()].flatMap((prefix) => [`${prefix}glue.js`, `${prefix}module.js`])) {
  cpSync(join(GENERATED, name), join(DIST, 'generated', name));
}

const scripts = readdirSync(DIST, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.js'));
const [shared, own] = [false, true].map((isOwn) => {
  const files = scripts.filter((name) => name.includes('plonky3') === isOwn);
  return Math.ceil(gzipSync(Buffer.concat(files.map((name) => readFileSync(join(DIST, name))))).length / 1000);
});
console.error(`Built dist/: ${shared} KB gzipped, and ${own} KB for primeshade/plonky3 alone`);
