// The race's result: a choice of work, and its chart, legend and table.

import { element, setRows, table } from './elements.js';
import { duration, shownSize } from './format.js';
import { Legend } from './legend.js';
import type { Panel } from './panel.js';
import type { RaceResults, Series } from './race-results.js';

/** A page remembers an import that failed, so only a reload can try again. */
const NO_CHART = 'The chart’s code did not download. Its times are under Figures. Export them, and reload the page.';

const rowsOf = ({ label, points }: Series): string[][] =>
  points.map(({ size, ms }) => [label, shownSize(size), duration(ms)]);

/** Gives a function that brings the chart up to date, and turns it to the work that is named if there are times for it. */
export function setUpChart(panel: Panel, results: RaceResults): (operation?: string) => void {
  const work = panel.find<HTMLSelectElement>('[name=operation]');
  const charted = panel.find<HTMLSelectElement>('[name=charted]');
  const titles = new Map([...work.options].map(({ value, text }) => [value, text]));
  const legend = new Legend(panel.find('.legend'), () => draw());
  const figures = panel.find('details').appendChild(table(['Contender', 'Size', 'Median time'], []));

  function draw(wanted?: string): void {
    const { operations } = results;
    if (operations.length === 0) return;
    const listed = new Set([...charted.options].map(({ value }) => value));
    for (const name of operations) if (!listed.has(name)) charted.append(new Option(titles.get(name) ?? name, name));
    if (wanted !== undefined && operations.includes(wanted)) charted.value = wanted;
    panel.find('.result').hidden = false;

    const allSeries = results.seriesFor(charted.value);
    setRows(figures, allSeries.flatMap(rowsOf));
    const lines = legend.show(allSeries);
    import('./chart.js').then(
      ({ drawChart }) => drawChart(panel.find('canvas'), lines),
      () => panel.find('.chart').replaceChildren(element('p', NO_CHART)),
    );
  }

  charted.onchange = matchMedia('(prefers-color-scheme: dark)').onchange = () => draw();
  work.onchange = () => draw(work.value);
  return draw;
}
