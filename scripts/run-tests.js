// Runs the tests that `build-tests.js` has built, with no Rust toolchain. Takes `--full`.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { ensureChromium, vulkanEnvironment } from './lib/chromium.js';
import { fail, filesIn, installDebianPackages, ROOT, step } from './lib/shell.js';

/** With this many cores, all the programs run side by side. */
const MANY_CORES = 8;

/** native-bench's tests need an OpenCL driver. Other systems come with one. */
function ensureOpenCl() {
  const vendors = process.env.OCL_ICD_VENDORS ?? '/etc/OpenCL/vendors';
  if (process.platform !== 'linux' || (existsSync(vendors) && readdirSync(vendors).length > 0)) return;
  installDebianPackages(['pocl-opencl-icd', 'ocl-icd-libopencl1'], "install the GPU's OpenCL driver, or PoCL");
}

ensureChromium();
ensureOpenCl();
const isFull = process.argv.includes('--full');
const isSideBySide = availableParallelism() >= MANY_CORES;
const env = {
  ...process.env,
  ...vulkanEnvironment(),
  ...(isFull && { PRIMESHADE_FULL: '1' }),
  NATIVE_BENCH: join(ROOT, 'build', 'rust', 'native-bench'),
};
/** @type {string[]} */
const failures = [];

/**
 * Side by side, each line of output starts with its program's name.
 * @param {string} title
 * @param {string} program
 * @param {string[]} args
 */
function tests(title, program, args) {
  return () =>
    step(title, async () => {
      const child = spawn(program, args, { cwd: ROOT, env, stdio: ['ignore', isSideBySide ? 'pipe' : 2, 2] });
      if (child.stdout)
        createInterface(child.stdout).on('line', (line) => console.error(`${basename(program)}: ${line}`));
      const [code] = await once(child, 'close');
      if (code !== 0) failures.push(title);
    });
}

// Node starts the files in the order of their paths. The slow ones come first, so that no core idles at the end.
const folders = ['tests/browser', 'tests/demo', 'tests/kzg', 'tests/node', 'tests/package', 'tests/runtimes'];
const files = folders.flatMap((folder) => filesIn(folder, '.test.js'));
const concurrency = `--test-concurrency=${isSideBySide ? files.length : 2}`;
const runs = [
  ...filesIn('build/rust/tests', '').map((path) => tests(path, join(ROOT, path), isFull ? ['--include-ignored'] : [])),
  tests('Browsers, runtimes and the package', process.execPath, [
    '--test',
    '--test-reporter=spec',
    concurrency,
    ...files,
  ]),
];
if (isSideBySide) await Promise.all(runs.map((run) => run()));
else for (const run of runs) await run();
if (failures.length > 0) fail(`these failed: ${failures.join('; ')}`);
