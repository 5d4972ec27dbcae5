// The README and the docs as static pages.

import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, sep } from 'node:path';
import highlighter from 'highlight.js';
import { Marked, Renderer } from 'marked';
import { gfmHeadingId } from 'marked-gfm-heading-id';
import { ROOT } from './shell.js';

/**
 * HTML for the inside of a `pre`.
 * @param {string} code
 * @param {string} language
 */
export const highlighted = (code, language) => `<code>${highlighter.highlight(code, { language }).value}</code>`;

/**
 * Where a file of the project lies in the demo's folder, unless it is no part of the manual.
 * @param {string} path
 */
function targetOf(path) {
  if (path === 'README.md') return 'manual/index.html';
  if (path === 'CHANGELOG.md') return 'manual/changelog.html';
  if (path.startsWith('LICENSE-')) return 'licences.txt';
  return path.startsWith('docs/') ? path.replace('docs/', 'manual/').replace(/\.md$/, '.html') : undefined;
}

/** @param {string} page */
function htmlOf(page) {
  const fromHere = (/** @type {string} */ target) => posix.relative(posix.dirname(targetOf(page) ?? ''), target);
  /** A link to source code becomes plain text. */
  const rewritten = (/** @type {string} */ href) => {
    if (/^(#|https:)/.test(href)) return href;
    const [file = '', anchor] = href.split('#');
    const path = posix.join(posix.dirname(page), file);
    if (!existsSync(join(ROOT, path))) throw new Error(`${page} links to ${href}, which is not there`);
    const target = targetOf(path);
    return target && fromHere(target) + (anchor ? `#${anchor}` : '');
  };

  const markdown = new Marked(gfmHeadingId(), {
    renderer: {
      code: ({ text, lang }) => `<pre tabindex="0">${highlighted(text, lang || 'text')}</pre>`,
      link(token) {
        const href = rewritten(token.href);
        return href ? Renderer.prototype.link.call(this, { ...token, href }) : this.parser.parseInline(token.tokens);
      },
      image(token) {
        return Renderer.prototype.image.call(this, { ...token, href: rewritten(token.href) ?? '' });
      },
      table(token) {
        return `<div class="scrolls" tabindex="0">${Renderer.prototype.table.call(this, token)}</div>`;
      },
    },
  });
  const body = markdown.parse(readFileSync(join(ROOT, page), 'utf8'), { async: false });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${/<h1.*?>(.*?)<\/h1>/.exec(body)?.[1]} · the manual</title>
<link rel="icon" href="${fromHere('icon.svg')}">
<link rel="stylesheet" href="${fromHere('manual.css')}">
<nav><a href="${fromHere('index.html')}">Demo</a> <a href="${fromHere('manual/index.html')}#docs">Contents</a></nav>
<main>${body}</main>
</html>`;
}

/** The pages and their pictures, by their paths from the project's root. */
export function manualFiles() {
  const names = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => /\.(md|png|svg)$/.test(name)).map((name) => `docs/${name.replaceAll(sep, '/')}`);
  return ['README.md', 'CHANGELOG.md', ...files.sort()];
}

/**
 * Writes the pages and their pictures into `manual/` in the demo's folder.
 * @param {string} folder
 */
export function buildManual(folder) {
  for (const file of manualFiles()) {
    const target = join(folder, targetOf(file) ?? '');
    mkdirSync(dirname(target), { recursive: true });
    if (file.endsWith('.md')) writeFileSync(target, htmlOf(file));
    else copyFileSync(join(ROOT, file), target);
  }
}
