// The code beside the panels, and the manual in the demo's files.

import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { demoExamples } from '../../scripts/lib/demo-examples.js';
import { PAGES } from '../../scripts/lib/pages.js';
import { visitQuickly } from './visitor.js';

const DEMO = join(PAGES, 'demo');
const htmlFiles = readdirSync(DEMO, { recursive: true }).filter((name) => name.endsWith('.html'));

test('every choice in every panel shows one tested example, which its button copies', async (context) => {
  const { page, panel } = await visitQuickly(context);
  const examples = demoExamples();
  for (const id of await page.locator('section').evaluateAll((all) => all.map(({ id }) => id))) {
    assert.equal(await panel(id).copy('Copy the code'), await panel(id).find('.code pre:visible').textContent());
    const choices = await panel(id)
      .find('form option')
      .evaluateAll((all) => all.map((option) => [option.closest('select').name, option.value]));
    for (const [name, value] of choices) {
      await panel(id).fill({ [name]: value });
      assert.equal(await panel(id).find('.code pre:visible').count(), 1, `${id} ${value}`);
    }
  }
  for (const { panel: id, choices, code } of examples) {
    await panel(id).fill(choices);
    assert.equal(await panel(id).find('.code pre:visible').textContent(), code);
  }
  assert.equal(new Set(examples.map(({ panel, code }) => panel + code)).size, examples.length);
});

test('Tab reaches every control of the page in turn, and each has a name', async (context) => {
  const { page } = await visitQuickly(context);
  const controls = page.locator(':is(a, button:enabled, input, select, textarea, pre):visible');
  for (const control of await controls.all()) {
    await page.keyboard.press('Tab');
    assert(
      await control.evaluate((it) => it === document.activeElement && (it.labels?.[0] ?? it).textContent.trim() !== ''),
    );
  }
});

test('every link and picture in the demo and the manual leads somewhere', () => {
  assert(htmlFiles.length > 20);
  for (const name of htmlFiles) {
    const page = pathToFileURL(join(DEMO, name));
    for (const [, link] of readFileSync(page, 'utf8').matchAll(/<\w[^<>]* (?:href|src)="(?!https:)(.*?)"/g)) {
      const target = new URL(link, page);
      const path = fileURLToPath(target);
      assert(path.startsWith(DEMO) && existsSync(path), `${name} links to ${link}`);
      if (target.hash)
        assert(readFileSync(path, 'utf8').includes(`id="${target.hash.slice(1)}"`), `${name} links to ${link}`);
    }
  }
});

test('every page of the manual is in its contents, and fits a phone', async (context) => {
  const { page } = await visitQuickly(context);
  const [root, contents] = [page.url(), readFileSync(join(DEMO, 'manual', 'index.html'), 'utf8')];
  for (const name of htmlFiles.map((name) => name.replaceAll('\\', '/')).filter((name) => name.startsWith('manual/'))) {
    assert(contents.includes(`href="${name.replace('manual/', '')}`), name);
    await page.goto(root + name);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
  }
});
