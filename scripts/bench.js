import { buildPages } from './lib/pages.js';

await buildPages(['bench/page.ts']);
await import('../bench/run.js');
