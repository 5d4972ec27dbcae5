// Runs every check. `--full` adds the large sizes, which want a real GPU.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ensureChromium, vulkanEnvironment } from './lib/chromium.js';
import { buildDemo } from './lib/demo.js';
import { buildPages } from './lib/pages.js';
import { WASM_TARGET, wasmToolchain } from './lib/rust.js';
import { installDebianPackages, ROOT, run } from './lib/shell.js';

/**
 * @param {string} folder
 * @param {string} ending
 */
function filesIn(folder, ending) {
  const names = readdirSync(join(ROOT, folder)).filter((name) => name.endsWith(ending));
  return names.map((name) => `${folder}/${name}`);
}

/**
 * @param {string} title
 * @param {() => void} work
 */
function step(title, work) {
  console.error(`\n== ${title}`);
  const start = performance.now();
  work();
  console.error(`== ${title}: ${Math.round((performance.now() - start) / 1000)} s`);
}

/** native-bench's tests need an OpenCL driver. Other systems come with one. */
function ensureOpenCl() {
  const vendors = process.env.OCL_ICD_VENDORS ?? '/etc/OpenCL/vendors';
  if (process.platform !== 'linux' || (existsSync(vendors) && readdirSync(vendors).length > 0)) return;
  installDebianPackages(['pocl-opencl-icd', 'ocl-icd-libopencl1'], "install the GPU's OpenCL driver, or PoCL");
}

ensureChromium();
ensureOpenCl();
const isFull = process.argv.includes('--full');
const env = { ...vulkanEnvironment(), ...(isFull && { PRIMESHADE_FULL: '1' }) };
const strictly = ['--', '--deny', 'warnings'];

step('Format, lint and types', () => {
  run('cargo', ['fmt', '--all', '--check']);
  run('npx', ['biome', 'ci', '--error-on-warnings']);
  run('npx', ['tsc']);
  run('cargo', ['clippy', '--quiet', '--locked', '--workspace', '--all-targets', ...strictly]);
  run(
    'cargo',
    ['clippy', '--quiet', '--locked', '--features', 'npm', '--target', WASM_TARGET, ...strictly],
    wasmToolchain(),
  );
});
step('Keys, examples and packages', () => {
  for (const script of ['tests/fixtures.js', 'tests/doc-examples.js']) run(process.execPath, [script]);
  run('npm', ['pack', '--ignore-scripts', '--loglevel=error', '--pack-destination', 'build']);
  run('cargo', ['package', '--quiet', '--locked', '--allow-dirty', '--package', 'primeshade']);
});
step('Rust tests', () =>
  run('cargo', ['test', '--locked', '--workspace', ...(isFull ? ['--', '--include-ignored'] : [])], env),
);
await Promise.all([buildPages(filesIn('tests/browser/suites', '.js')), buildDemo()]);
step('Browser and package tests', () => {
  const files = ['tests/browser', 'tests/package'].flatMap((folder) => filesIn(folder, '.test.js'));
  run(process.execPath, ['--test', '--test-reporter=spec', '--test-concurrency=2', ...files], env);
});
