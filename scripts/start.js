// Runs the example in headless Chromium.

import { buildPages, openPages } from './lib/pages.js';

await buildPages(['examples/extend-trace.ts']);
const pages = await openPages();
try {
  const page = await pages.newPage();
  page.on('console', (message) => message.type() === 'log' && console.log(message.text()));
  await page.evaluate("import('/examples/extend-trace.js').then(() => {})");
} finally {
  await pages.close();
}
