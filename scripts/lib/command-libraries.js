// The libraries that only the `primeshade` command uses. They are bundled into it, so that the package has no dependencies
// for its other users to install.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './shell.js';

const BUNDLE = 'dist/command/libraries.js';

/** Replaces the built module that names the libraries by their code, and puts their licences beside it. */
export async function bundleCommandLibraries() {
  const { metafile } = await build({
    entryPoints: [BUNDLE],
    outfile: BUNDLE,
    absWorkingDir: ROOT,
    allowOverwrite: true,
    bundle: true,
    minify: true,
    metafile: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    // Some of them are CommonJS, and `require` Node's own modules.
    banner: { js: "import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);" },
  });
  const folders = new Set(Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/[^/]+/.exec(path) ?? []));
  const licences = [...folders].map((folder) => {
    const file = readdirSync(join(ROOT, folder)).find((name) => /^licen[cs]e/i.test(name)) ?? 'LICENSE';
    return `${folder.split('/').at(-1)}\n\n${readFileSync(join(ROOT, folder, file), 'utf8')}`;
  });
  writeFileSync(join(ROOT, 'dist/command/libraries.LICENSES.txt'), licences.join('\n\n'));
}
