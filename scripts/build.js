// Builds the package into `dist/`: Rust to wasm, its glue, and the TypeScript layer.

import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { bundleCommandLibraries } from './lib/command-libraries.js';
import { GENERATED, writeCircuitRuntime, writeWitnessWorker } from './lib/generated.js';
import { wasmToolchain } from './lib/rust.js';
import { runTasks } from './lib/scheduler.js';
import { ROOT, runPackageProgram } from './lib/shell.js';

const DIST = join(ROOT, 'dist');
/**
 * Each wasm module's prefix in `js/generated/`, its crate and its cargo profile.
 * @type {[string, string, string][]}
 */
const MODULES = [
  ['', 'primeshade', 'wasm'],
  ['plonky3-', 'primeshade-plonky3', 'plonky3-wasm'],
  ['verifier-', 'primeshade-host', 'wasm'],
  ['tools-', 'primeshade-tools', 'tools-wasm'],
];

console.error('Building the wasm (a few minutes the first time)');
// Any toolchain is installed first. Linking takes one core, so the two large modules are then built side by side.
wasmToolchain();
await runTasks(
  MODULES.map(([prefix, crate, profile]) => ({
    name: crate,
    command: [process.execPath, 'scripts/build-module.js', prefix, crate, profile],
  })),
);
writeCircuitRuntime();
writeWitnessWorker();
rmSync(DIST, { recursive: true, force: true });
runPackageProgram('typescript', 'tsc', ['--project', 'js']);
const inlined = MODULES.flatMap(([prefix]) => [`${prefix}glue.js`, `${prefix}module.js`]);
inlined.push('runtime-module.js', 'witness-worker.js');
// Cloudflare Workers take the verifier as a file.
for (const name of [...inlined, 'verifier-glue_bg.wasm']) cpSync(join(GENERATED, name), join(DIST, 'generated', name));
await bundleCommandLibraries();

const sizes = MODULES.map(([prefix, crate]) => {
  const bytes = gzipSync(readFileSync(join(GENERATED, `${prefix}module.js`))).length;
  return `${Math.ceil(bytes / 1000)} KB for ${crate}`;
});
console.error(`Built dist/, whose gzipped wasm is ${sizes.join(', ')}`);
