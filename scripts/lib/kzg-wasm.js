// What a page needs to bundle kzg-wasm, the rival in the benchmark and the demo.

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './shell.js';

/** It imports these, but only in Node. */
export const KZG_WASM_EXTERNALS = ['fs', 'path', 'url'];

/**
 * It looks for its module beside the folder of its script.
 * @param {string} folder The one that holds `chunks/`.
 */
export const copyKzgWasm = (folder) =>
  cpSync(join(ROOT, 'node_modules/kzg-wasm/dist/wasm'), join(folder, 'wasm'), { recursive: true });
