// Builds the demo page and serves it on localhost, on the port in PORT or else a free one.

import { relative } from 'node:path';
import { buildDemo } from './lib/demo.js';
import { serve } from './lib/server.js';
import { fail, ROOT } from './lib/shell.js';

const folder = await buildDemo();
const { url } = await serve(folder, { port: Number(process.env.PORT ?? 0) }).catch((error) =>
  fail(`cannot serve on PORT=${process.env.PORT}: ${error.message}`),
);
console.log(`The demo is at ${url} (its files are in ${relative(ROOT, folder)}; Ctrl+C stops it)`);
