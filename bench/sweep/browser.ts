// The sweep's side in a browser, whose server has `build/` as its root.

import type { AreaName } from './areas.js';
import type { Host } from './case.js';
import { sweep } from './sweep.js';

const urlOf = (path: string): string => `/${path}`;
const read = async (path: string) => new Uint8Array(await (await fetch(urlOf(path))).arrayBuffer());
const HOST: Host = { backend: 'browser', webgpu: navigator.gpu, urlOf, read };

export const run = (area: AreaName, quick: boolean) => sweep(HOST, area, quick);
