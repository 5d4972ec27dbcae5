// The tasks that run the built tests. Importing this installs the programs that several of them use, so that no two
// install one at once.

import { existsSync, readdirSync } from 'node:fs';
import { pagesOf } from '../../tests/browser/needs.js';
import { ensureChromium, vulkanEnvironment } from '../lib/chromium.js';
import { deno, firefox } from '../lib/runtimes.js';
import { installDebianPackages, ROOT } from '../lib/shell.js';
import { OWN_WASM_BUILD, PAGES_BUILD, RUST_BUILD } from './builds.js';
import { IS_FULL, TIER_ARGUMENTS, TIER_ENVIRONMENT } from './tier.js';

/** @typedef {import('../lib/scheduler.js').Task} Task */

const SUITES_FILE = 'browser/suites.test.js';

/** The longest tasks start first, in this order, so that no core idles at the end. */
const LONGEST = [
  'rust',
  'shared browser',
  'kzg/kzg',
  'self-tests',
  'shared webgpu',
  'demo/failures',
  'demo/panels',
  'demo/circuit',
  'package/bundlers',
  'plonky3',
  'plonky3-faults',
  'plonky3-batches',
  'limits',
  'fields',
  'written-examples',
];

/** What tasks need beside the pages. The demo's tests read native-bench's results. */
const OTHER_BUILDS = new Map([
  ['own-wasm', [OWN_WASM_BUILD]],
  ['demo/panels', [RUST_BUILD]],
  ['demo/race', [RUST_BUILD]],
]);

/** native-bench's tests need an OpenCL driver. Other systems come with one. */
function ensureOpenCl() {
  const vendors = process.env.OCL_ICD_VENDORS ?? '/etc/OpenCL/vendors';
  if (process.platform !== 'linux' || (existsSync(vendors) && readdirSync(vendors).length > 0)) return;
  installDebianPackages(['pocl-opencl-icd', 'ocl-icd-libopencl1'], "install the GPU's OpenCL driver, or PoCL");
}

ensureChromium();
ensureOpenCl();
deno();
firefox();
const NODE_ENVIRONMENT = { ...vulkanEnvironment(), ...TIER_ENVIRONMENT };

/**
 * @param {string} name
 * @param {string} file Its path within `tests/`.
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Task}
 */
const nodeTest = (name, file, env) => ({
  name,
  command: [process.execPath, '--test', '--test-reporter=spec', `tests/${file}`],
  env: { ...NODE_ENVIRONMENT, ...env },
  after: [PAGES_BUILD, ...(OTHER_BUILDS.get(name) ?? [])],
});

const files = readdirSync(`${ROOT}/tests`, { recursive: true, encoding: 'utf8' })
  .map((path) => path.replaceAll('\\', '/'))
  .filter((path) => path.endsWith('.test.js') && path !== SUITES_FILE);

// A real GPU compiles quickly and usually comes with many cores. So the full tier gives each suite a page of its own, which
// also shows that none relies on another.
const pages = pagesOf().flatMap((page) => (IS_FULL ? page.suites.map((name) => ({ name, suites: [name] })) : page));

/** The suites that compare kernels with oracles. The full tier runs them again with the other profile of shaders. */
const ORACLE_SUITES = ['fields', 'transforms', 'polynomials', 'points', 'msm', 'provers', 'packed', 'stark'];

/** @type {Task[]} */
const tasks = [
  {
    name: 'rust',
    command: [process.execPath, 'scripts/testing/run-rust.js', ...TIER_ARGUMENTS],
    after: [PAGES_BUILD, RUST_BUILD],
  },
  ...files.toSorted().map((file) => nodeTest(file.replace('.test.js', ''), file)),
  ...pages.map(({ name, suites }) => nodeTest(name, SUITES_FILE, { SUITES: suites.join() })),
  ...(IS_FULL ? ORACLE_SUITES : []).map((name) =>
    nodeTest(`${name} as nvidia`, SUITES_FILE, { SUITES: name, VENDOR: 'nvidia' }),
  ),
];

/** @param {Task} task */
const rank = ({ name }) => (LONGEST.includes(name) ? LONGEST.indexOf(name) : LONGEST.length);

export const TESTS = tasks.toSorted((a, b) => rank(a) - rank(b));
