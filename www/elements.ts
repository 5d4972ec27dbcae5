// The pieces that results are shown in. Strings only ever become text nodes.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** One that does not send its form. */
export const button = (label: string): HTMLButtonElement => Object.assign(element('button', label), { type: 'button' });

const line = (tag: 'th' | 'td', cells: string[]) => element('tr', ...cells.map((cell) => element(tag, cell)));

export function table(headings: string[], rows: string[][]): HTMLElement {
  const whole = element('table', element('thead', line('th', headings)), element('tbody'));
  const scroller = Object.assign(element('div', whole), { className: 'scrolls', tabIndex: 0 });
  setRows(scroller, rows);
  return scroller;
}

/** Changes a table in place, so that it keeps its focus and how far it is scrolled. */
export function setRows(table: HTMLElement, rows: string[][]): void {
  table.querySelector('tbody')?.replaceChildren(...rows.map((cells) => line('td', cells)));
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
