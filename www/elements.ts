// The pieces that results are shown in. Strings only ever become text nodes.

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function table(headings: string[], rows: string[][]): HTMLElement {
  const line = (tag: string, cells: string[]) => element('tr', ...cells.map((cell) => element(tag, cell)));
  const [head, body] = [line('th', headings), rows.map((cells) => line('td', cells))];
  const whole = element('table', element('thead', head), element('tbody', ...body));
  return Object.assign(element('div', whole), { className: 'scrolls', tabIndex: 0 });
}

/** A few values in large type, each under its name. */
export function figures(values: Record<string, string>): HTMLElement {
  const pairs = Object.entries(values).map(([name, value]) =>
    element('div', element('dt', name), element('dd', value)),
  );
  return Object.assign(element('dl', ...pairs), { className: 'figures' });
}

export function folded(summary: string, content: Node): HTMLElement {
  return element('details', element('summary', summary), content);
}

export const rounded = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

export const duration = (ms: number): string => (ms < 1000 ? `${rounded(ms)} ms` : `${rounded(ms / 1000)} s`);

export function shownSize(size: number): string {
  const log = Math.log2(size);
  if (!Number.isInteger(log)) return size.toLocaleString('en');
  return `2${String(log).replace(/\d/g, (digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'.charAt(Number(digit)))}`;
}

export function comparison(ours: number, theirs: number, rival: string): string {
  return ours < theirs
    ? `${rounded(theirs / ours)} × as fast as ${rival}`
    : `${rounded(ours / theirs)} × as slow as ${rival}`;
}
