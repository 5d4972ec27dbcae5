// Runs the example in headless Chromium.

import { buildPages, callInPage, openPages } from './lib/pages.js';

await buildPages(['examples/extend-trace.ts']);
const pages = await openPages();
try {
  const page = await pages.newPage();
  page.on('console', (message) => message.type() === 'log' && console.log(message.text()));
  await callInPage(page, { module: 'examples/extend-trace.js' });
} finally {
  await pages.close();
}
