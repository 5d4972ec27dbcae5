// The pages that run the example, the tests and the benchmarks in a browser. Once built, they need
// only Node, playwright-core and sirv, so they can be copied to a machine with a GPU and no toolchain.

import { cpSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { launchChromium, launchChromiumIn } from './chromium.js';
import { KZG_WASM_EXTERNALS } from './kzg-wasm.js';
import { outcomeOf } from './outcome.js';
import { serve } from './server.js';
import { ROOT } from './shell.js';

export const PAGES = join(ROOT, 'build');

const REMOTE_CLIENT = 'scripts/lib/remote-client.js';
const HEAD = '<!doctype html><title>primeshade</title><link rel="icon" href="data:,">';

/**
 * @param {string[]} entryPoints
 * @param {import('esbuild').BuildOptions} options
 */
async function bundle(entryPoints, options) {
  const { build } = await import('esbuild');
  await build({
    entryPoints: [...entryPoints, REMOTE_CLIENT],
    absWorkingDir: ROOT,
    outbase: ROOT,
    bundle: true,
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    format: 'esm',
    target: 'es2022',
    external: KZG_WASM_EXTERNALS,
    ...options,
  });
}

/**
 * Bundles each module, with the built package, into `build/`.
 * @param {string[]} entryPoints Paths from the project's root.
 */
export async function buildPages(entryPoints) {
  await bundle(entryPoints, { outdir: PAGES });
  writeFileSync(join(PAGES, 'index.html'), HEAD);
  writeFileSync(join(PAGES, 'remote.html'), `${HEAD}<script type="module" src="/${REMOTE_CLIENT}"></script>`);
}

/**
 * Bundles each module without the package, into `build/unbundled/`, for Deno and Bun to resolve it themselves.
 * @param {string[]} entryPoints
 */
export function buildWithoutPackage(entryPoints) {
  return bundle(entryPoints, { outdir: join(PAGES, 'unbundled'), external: ['primeshade'] });
}

/**
 * Bundles a TypeScript program into `build/node/`, as Node 20 cannot run it. Its packages stay outside.
 * @param {string} entryPoint
 */
export async function buildForNode(entryPoint) {
  const { build } = await import('esbuild');
  const options = /** @type {const} */ ({ bundle: true, platform: 'node', format: 'esm', packages: 'external' });
  await build({ entryPoints: [entryPoint], absWorkingDir: ROOT, outdir: join(PAGES, 'node'), ...options });
}

/**
 * Bundles each module alone and minified, as a site would its own script.
 * @param {string[]} entryPoints
 * @param {import('esbuild').BuildOptions} [options]
 */
export async function buildSites(entryPoints, options = { outdir: PAGES }) {
  await Promise.all(
    entryPoints.map((entryPoint) => bundle([], { ...options, entryPoints: [entryPoint], minify: true })),
  );
}

/**
 * Resolves the package to the build that lies in another folder.
 * @param {string} packageFolder
 * @returns {import('esbuild').Plugin}
 */
function otherPackage(packageFolder) {
  return {
    name: 'other-package',
    setup: (build) =>
      build.onResolve({ filter: /^primeshade($|\/)/ }, async ({ path, kind, resolveDir }) => {
        if (resolveDir === packageFolder) return undefined;
        const found = await build.resolve(path, { kind, resolveDir: packageFolder });
        // An older build lacks the newer entry points, whose imports then fail as the page runs.
        return found.errors.length > 0 ? { external: true } : found;
      }),
  };
}

/**
 * Bundles modules and sites with the build of the package that lies in another folder.
 * @param {{ modules: string[], sites: string[] }} entryPoints
 * @param {string} packageFolder
 * @param {string} outdir
 */
export async function buildWithOtherPackage({ modules, sites }, packageFolder, outdir) {
  const options = { outdir, plugins: [otherPackage(packageFolder)] };
  await bundle(modules, options);
  await buildSites(sites, options);
}

/**
 * Bundles a module for Node with a build of the package and all its libraries, but for the native `webgpu`.
 * @param {string} entryPoint
 * @param {string} [packageFolder]
 * @param {string} [outdir]
 */
export async function buildWholeForNode(entryPoint, packageFolder, outdir = PAGES) {
  // snarkjs starts its threads with `web-worker`, which runs its own file in each. So that file stays apart.
  const worker = './web-worker.cjs';
  cpSync(join(ROOT, 'node_modules/web-worker/cjs/node.js'), join(outdir, dirname(entryPoint), worker));
  await bundle([], {
    entryPoints: [entryPoint],
    outdir,
    platform: 'node',
    splitting: false,
    alias: { 'web-worker': worker },
    external: ['webgpu', worker],
    // The libraries in CommonJS ask for Node's own modules.
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    plugins: packageFolder ? [otherPackage(packageFolder)] : [],
  });
}

/**
 * Starts a browser, and a server of the built pages.
 * @param {{ env?: Record<string, string>, profile?: string | undefined, port?: number | undefined }} [options] A profile is
 * a folder in which the browser's caches outlast it.
 */
export async function openPages({ env, profile, port = 0 } = {}) {
  // In this order, so that no server keeps the process alive if the browser cannot start.
  const browser = await (profile ? launchChromiumIn(profile, env) : launchChromium({ env }));
  const server = await serve(PAGES, { port });
  return {
    version: ('version' in browser ? browser : browser.browser())?.version(),
    /**
     * An empty page, in which `import('/path.js')` loads a built module.
     * @param {import('playwright-core').BrowserContextOptions} [device]
     */
    async newPage(device) {
      const page = await browser.newPage(device);
      await page.goto(server.url);
      return page;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/**
 * Calls an export of a built module in a page, and gives its result. With no `name`, it only runs the module.
 * @param {import('playwright-core').Page} page
 * @param {{ module: string, name?: string, args?: unknown[] }} call `module` is a path in `build/`.
 */
export async function callInPage(page, { module, name, args = [] }) {
  const { value, error } = await page.evaluate(outcomeOf, { url: `/${module}`, name, args });
  if (error !== undefined) throw new Error(error);
  return value;
}
