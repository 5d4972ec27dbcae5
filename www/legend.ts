// The chart's legend. It is HTML, since one on the canvas drops the lines that do not fit.

import { element } from './elements.js';
import type { Series } from './race-results.js';

export type Line = Series & { colour: string };

/** Steps of the golden angle keep any count of hues apart. The lightness is clear on a light and a dark page. */
const colourAt = (place: number): string => `hsl(${Math.round(252 + 137.5 * place) % 360} 65% 52%)`;

export class Legend {
  readonly #list: HTMLElement;
  readonly #onToggle: () => void;
  readonly #switchedOff = new Set<string>();
  #content = '';

  constructor(list: HTMLElement, onToggle: () => void) {
    this.#list = list;
    this.#onToggle = onToggle;
  }

  /** Lists the series, and gives those that are ticked, with their colours. */
  show(allSeries: Series[]): Line[] {
    const contenders = [...new Set(allSeries.map(({ contender }) => contender))];
    const lines = allSeries.map((series) => ({ ...series, colour: colourAt(contenders.indexOf(series.contender)) }));
    const content = JSON.stringify(lines.map(({ label }) => label));
    // New elements would take the focus from a box.
    if (content !== this.#content) this.#list.replaceChildren(...lines.map((line) => this.#entryFor(line)));
    this.#content = content;
    return lines.filter(({ label }) => !this.#switchedOff.has(label));
  }

  #entryFor({ label, colour, isResident }: Line): HTMLElement {
    const box = Object.assign(element('input'), { type: 'checkbox', checked: !this.#switchedOff.has(label) });
    box.onchange = () => {
      this.#switchedOff[box.checked ? 'delete' : 'add'](label);
      this.#onToggle();
    };
    const stroke = element('i');
    stroke.style.borderTop = `3px ${isResident ? 'solid' : 'dashed'} ${colour}`;
    return element('li', element('label', box, stroke, label));
  }
}
