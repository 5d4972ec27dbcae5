// Builds one wasm module into `js/generated/`: its glue, and the module itself as text.
// Takes the prefix of its files, its crate and its cargo profile.

import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipAsync } from '@gfx/zopfli';
import { GENERATED, writeTextModule } from './lib/generated.js';
import { buildWasm, generateGlue } from './lib/rust.js';
import { fail, runPackageProgram } from './lib/shell.js';

const USE_WEBGPU = ['primeshade', 'primeshade-plonky3'];

/** @param {string} path */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * Makes the glue take the global object and WebGPU's error classes from `js/host.ts`.
 * @param {string} glue
 */
function withoutGlobals(glue) {
  const lookUp = /typeof (globalThis|self|window|global) === 'undefined' \? undefined : \1/g;
  const classes = ['GPUValidationError', 'GPUInternalError', 'GPUOutOfMemoryError'];
  if (!lookUp.test(glue) || !classes.every((name) => glue.includes(`instanceof ${name}`))) {
    fail('the generated glue no longer finds its globals as scripts/build-module.js expects');
  }
  return `import { hostScope, ${classes.join(', ')} } from '../host.js';\n${glue.replace(lookUp, 'hostScope')}`;
}

const [prefix = '', crate = '', profile = ''] = process.argv.slice(2);
const compiled = buildWasm(crate, ['--features', 'npm'], { profile });
const inlined = join(GENERATED, `${prefix}module.js`);
if (changedAt(inlined) <= Math.max(changedAt(compiled), changedAt(fileURLToPath(import.meta.url)))) {
  generateGlue(compiled, GENERATED, `${prefix}glue`);
  const [glue, wasm] = [join(GENERATED, `${prefix}glue.js`), join(GENERATED, `${prefix}glue_bg.wasm`)];
  if (USE_WEBGPU.includes(crate)) writeFileSync(glue, withoutGlobals(readFileSync(glue, 'utf8')));
  // Like functions then lie together, which gzip's short window needs. That saves 3%, and Zopfli 4% more.
  // Binaryen's own optimiser would save under 1%, for half as long again as the rest of the build.
  runPackageProgram('binaryen', 'wasm-opt', ['--reorder-functions-by-name', wasm, '-o', wasm]);
  const gzipped = Buffer.from(await gzipAsync(readFileSync(wasm), { numiterations: 2 }));
  writeTextModule(`${prefix}module`, gzipped.toString('base64'));
}
