// Builds the package into `dist/`: Rust to wasm, its glue, and the TypeScript layer.

import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { gzipAsync } from '@gfx/zopfli';
import { buildWasm, generateGlue } from './lib/rust.js';
import { fail, ROOT, run } from './lib/shell.js';

const GENERATED = join(ROOT, 'js', 'generated');
const DIST = join(ROOT, 'dist');

/** @param {string} path */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * @param {string} packageName
 * @param {string} program
 * @param {string[]} args
 */
function runPackageProgram(packageName, program, args) {
  run(process.execPath, [join(ROOT, 'node_modules', packageName, 'bin', program), ...args]);
}

/**
 * Makes the glue take the global object and WebGPU's error classes from `js/host.ts`.
 * @param {string} glue
 */
function withoutGlobals(glue) {
  const lookUp = /typeof (globalThis|self|window|global) === 'undefined' \? undefined : \1/g;
  const classes = ['GPUValidationError', 'GPUInternalError', 'GPUOutOfMemoryError'];
  if (!lookUp.test(glue) || !classes.every((name) => glue.includes(`instanceof ${name}`))) {
    fail('the generated glue no longer finds its globals as scripts/build.js expects');
  }
  return `import { hostScope, ${classes.join(', ')} } from '../host.js';\n${glue.replace(lookUp, 'hostScope')}`;
}

async function generateBindings() {
  console.error('Building the wasm (a few minutes the first time)');
  const compiled = buildWasm('primeshade', ['--features', 'npm']);
  const inlined = join(GENERATED, 'module.js');
  if (changedAt(inlined) > Math.max(changedAt(compiled), changedAt(fileURLToPath(import.meta.url)))) return;

  rmSync(GENERATED, { recursive: true, force: true });
  generateGlue(compiled, GENERATED);
  const [glue, wasm] = [join(GENERATED, 'glue.js'), join(GENERATED, 'glue_bg.wasm')];
  writeFileSync(glue, withoutGlobals(readFileSync(glue, 'utf8')));
  // Like functions then lie together, which gzip's short window needs. That saves 3%, and Zopfli 4% more.
  runPackageProgram('binaryen', 'wasm-opt', ['--reorder-functions-by-name', '-Os', wasm, '-o', wasm]);
  const gzipped = Buffer.from(await gzipAsync(readFileSync(wasm), { numiterations: 2 }));
  writeFileSync(join(GENERATED, 'module.d.ts'), 'declare const base64: string;\nexport default base64;\n');
  writeFileSync(inlined, `export default '${gzipped.toString('base64')}';\n`);
}

await generateBindings();
rmSync(DIST, { recursive: true, force: true });
runPackageProgram('typescript', 'tsc', ['--project', 'js']);
for (const name of ['glue.js', 'module.js']) cpSync(join(GENERATED, name), join(DIST, 'generated', name));

const scripts = readdirSync(DIST, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.js'));
const size = gzipSync(Buffer.concat(scripts.map((name) => readFileSync(join(DIST, name))))).length;
console.error(`Built dist/: ${Math.ceil(size / 1000)} KB gzipped`);
