// Getting a result out of the page, into a file or onto the clipboard.

import { button, element } from './elements.js';

const CONFIRMATION_MS = 2000;

export function save(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(element('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** A button for each file, by its name. */
export function saveButtons(files: Record<string, BlobPart>): HTMLElement {
  const buttons = Object.entries(files).map(([name, content]) =>
    Object.assign(button(`Save ${name}`), { onclick: () => save(name, content) }),
  );
  return Object.assign(element('div', ...buttons), { className: 'row' });
}

/** Where the browser refuses the clipboard, the text is left selected for the visitor to copy. */
export function copyButton(label: string, source: () => HTMLElement): HTMLElement {
  const copy = button(label);
  copy.ariaLive = 'polite';
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(source().textContent);
      copy.textContent = 'Copied';
    } catch {
      getSelection()?.selectAllChildren(source());
      copy.textContent = 'Selected: copy it now';
    }
    setTimeout(() => (copy.textContent = label), CONFIRMATION_MS);
  };
  return copy;
}
