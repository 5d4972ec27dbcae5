// Runs every check. `--full` adds the large sizes, which want a real GPU.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ensureChromium, vulkanEnvironment } from './lib/chromium.js';
import { buildPages } from './lib/pages.js';
import { WASM_TARGET, wasmToolchain } from './lib/rust.js';
import { ROOT, run } from './lib/shell.js';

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

ensureChromium();
const env = { ...vulkanEnvironment(), ...(process.argv.includes('--full') && { PRIMESHADE_FULL: '1' }) };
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
step('Keys for the provers', () => run(process.execPath, ['tests/fixtures.js']));
step('Rust tests', () => run('cargo', ['test', '--locked', '--workspace'], env));
await buildPages(filesIn('tests/browser/suites', '.js'));
step('Browser and package tests', () => {
  const files = ['tests/browser', 'tests/package'].flatMap((folder) => filesIn(folder, '.test.js'));
  run(process.execPath, ['--test', '--test-reporter=spec', '--test-concurrency=2', ...files], env);
});
