// The sweep's side in Node, whose working folder is `build/`.

import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { create } from 'webgpu';
import type { AreaName } from './areas.js';
import type { Host } from './case.js';
import { sweep } from './sweep.js';

const urlOf = (path: string): string => pathToFileURL(path).href;
/** Dawn crashes if its instance is collected while a callback is due, so this one is kept for good. */
const HOST: Host = { backend: 'node', webgpu: create([]), urlOf, read: (path) => readFile(path) };

export const run = (area: AreaName, quick: boolean) => sweep(HOST, area, quick);
