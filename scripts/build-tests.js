// Builds all that `run-tests.js` needs into `build/`. Takes `--full`.

import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { buildDemo } from './lib/demo.js';
import { buildPages, buildWithoutPackage, PAGES } from './lib/pages.js';
import { buildWasm, generateGlue } from './lib/rust.js';
import { fail, filesIn, output, run, step } from './lib/shell.js';

/** Puts the test programs in `build/rust/tests/`, and the programs that they start in `build/rust/`. */
function buildRustTests() {
  // The oracles are generic, so they are compiled with the tests. At the full sizes they need optimising.
  const optimised = process.argv.includes('--full') ? ['--config', 'profile.dev.opt-level=2'] : [];
  const build = ['test', '--quiet', '--locked', '--workspace', '--no-run', ...optimised];
  run('cargo', build);
  const messages = output('cargo', [...build, '--message-format=json']) ?? fail('cargo did not list its programs');
  const folder = join(PAGES, 'rust');
  rmSync(folder, { recursive: true, force: true });
  for (const { executable, profile } of messages.split('\n').map((line) => JSON.parse(line))) {
    if (!executable) continue;
    const copy = join(folder, profile.test ? 'tests' : '', basename(executable));
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(executable, copy);
  }
}

await step('Keys, examples and pages', async () => {
  for (const script of ['tests/fixtures.js', 'tests/kzg/fixtures.js', 'tests/doc-examples.js'])
    run(process.execPath, [script]);
  run('npm', ['pack', '--ignore-scripts', '--loglevel=error', '--pack-destination', 'build']);
  generateGlue(buildWasm('own-wasm'), join(PAGES, 'own-wasm'));
  const cases = ['tests/runtimes/cases.js', 'tests/kzg/cases.js'];
  await Promise.all([
    buildPages([...filesIn('tests/browser/suites', '.js'), ...cases]),
    buildWithoutPackage(cases),
    buildDemo(),
  ]);
});
await step('Rust test programs', buildRustTests);
