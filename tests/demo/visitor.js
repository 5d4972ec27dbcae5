// A visitor to the built demo, at a phone's width. It is served under a path that it does not know.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after } from 'node:test';
import { openPages, PAGES } from '../../scripts/lib/pages.js';
import { IS_FULL } from '../tier.js';

const WIDTH = 360;

const pages = await openPages();
after(pages.close);

/** A file of `build/`, as Playwright gives one to a picker. */
export const built = (path, name = path.split('/').at(-1)) => file(name, readFileSync(join(PAGES, path)));
export const file = (name, content) => ({ name, mimeType: '', buffer: Buffer.from(content) });

export function nativeBench(...args) {
  const program = process.env.NATIVE_BENCH ?? join(PAGES, 'rust', 'native-bench');
  return execFileSync(program, ['--backends', 'cpu', '--log-sizes', '4,6', ...args], { encoding: 'utf8' });
}

/**
 * Opens the demo, and closes it after the test, which fails if the page threw or was wider than its screen.
 * `visitor.inWorkers` is code that each new worker runs first, and may be a promise of it.
 */
export async function visit(context, { inWorkers = '', userAgent } = {}) {
  const permissions = ['clipboard-read', 'clipboard-write'];
  const page = await pages.newPage({ viewport: { width: WIDTH, height: 740 }, permissions, userAgent });
  page.setDefaultTimeout(IS_FULL ? 900_000 : 200_000);
  const [complaints, requests] = [[], []];
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('request', (request) => requests.push(request));
  await page.route('**/worker.js', async (route) => {
    const body = `${await visitor.inWorkers};${readFileSync(join(PAGES, 'demo', 'worker.js'))}`;
    await route.fulfill({ body, contentType: 'text/javascript' });
  });
  context.after(async () => {
    await page.locator('details').evaluateAll((all) => all.map((details) => details.toggleAttribute('open', true)));
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    await page.close();
    assert.deepEqual([width, complaints], [WIDTH, []]);
  });

  const visitor = { page, requests, inWorkers, panel: (id) => panelOf(page, id) };
  await page.goto(`${page.url()}demo/`);
  return visitor;
}

/** For a page whose test has no use for "Your GPU", whose kernels a software adapter takes seconds to compile. */
export async function visitQuickly(context, options) {
  const visitor = await visit(context, options);
  await visitor.page.locator('#gpu [name=cancel]').dispatchEvent('click');
  return visitor;
}

function panelOf(page, id) {
  const find = (selector, options) => page.locator(`#${id} ${selector}`, options);
  const panel = {
    find,
    status: () => find('.status').textContent(),
    column: (number) => find(`td:nth-child(${number})`).allTextContents(),

    async fill(values) {
      for (const [name, value] of Object.entries(values)) {
        const control = find(`[name=${name}]`);
        if (value.buffer) await control.setInputFiles(value);
        else await (['a', 'b', 'inputs'].includes(name) ? control.fill(value) : control.selectOption(value));
      }
    },

    /** Sends the form by keyboard. */
    async start(values = {}) {
      await panel.fill(values);
      await find('[type=submit]:enabled').press('Enter');
    },

    /** Gives the status that the run ends with. */
    async finished() {
      await find('progress').waitFor({ state: 'hidden' });
      return panel.status();
    },

    async submit(values) {
      await panel.start(values);
      return panel.finished();
    },

    /** Presses a button that saves a file, and gives the file's path and text. */
    async save(label) {
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        find('button', { hasText: label }).press('Enter'),
      ]);
      const path = await download.path();
      return { path, text: readFileSync(path, 'utf8') };
    },

    /** Presses a button that copies, and gives the clipboard's text. */
    async copy(label) {
      await find('button', { hasText: label }).press('Enter');
      await find('button', { hasText: 'Copied' }).first().waitFor();
      return page.evaluate(() => navigator.clipboard.readText());
    },

    /** Gives what the panel says of the files. */
    async drop(...files) {
      const dataTransfer = await page.evaluateHandle(
        (files) => {
          const list = new DataTransfer();
          for (const [name, bytes] of files) list.items.add(new File([Uint8Array.from(bytes)], name));
          return list;
        },
        files.map(({ name, buffer }) => [name, [...buffer]]),
      );
      return panel.noticeAfter(() => find('h2').dispatchEvent('drop', { dataTransfer }));
    },

    /** The same through the picker that is no part of the form's values. */
    pick: (...files) => panel.noticeAfter(() => find('[type=file]:not([name])').setInputFiles(files)),

    async noticeAfter(action) {
      await find('.notice').evaluate((notice) => notice.replaceChildren());
      await action();
      await find('.notice p').first().waitFor();
      return (await find('.notice p').allTextContents()).join('\n');
    },
  };
  return panel;
}
