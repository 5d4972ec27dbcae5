import assert from 'node:assert/strict';
import { callInPage, openPages } from '../scripts/lib/pages.js';

/**
 * A page of a new Chromium, with the methods of `openRemote`. A call fails if the page has thrown or logged an error.
 * Chromium logs each 404, so `absentFile` names a file that the cases ask for in vain on purpose.
 */
export async function openChromium({ absentFile } = {}) {
  const [pages, complaints] = [await openPages(), []];
  const page = await pages.newPage();
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('console', (message) => {
    const isExpected = absentFile && message.location().url.endsWith(absentFile);
    if (message.type() === 'error' && !isExpected) complaints.push(message.text());
  });
  return {
    async call(module, name, ...args) {
      const value = await callInPage(page, { module, name, args });
      assert.deepEqual(complaints.splice(0), []);
      return value;
    },
    close: pages.close,
  };
}
