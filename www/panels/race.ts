import { onDrop, onPick } from '../drops.js';
import { element, setRows, table } from '../elements.js';
import { save } from '../exports.js';
import { comparison, counted, duration, shownSize } from '../format.js';
import type { Operation } from '../jobs/contests.js';
import { Legend } from '../legend.js';
import { Panel } from '../panel.js';
import { RaceResults } from '../race-results.js';
import { type DeviceRow, readResults, resultsText } from '../results-file.js';

/** Takes one race's rows: at each size, ours and then the rival's. */
function verdictOn(rows: DeviceRow[]): string {
  const laps = rows.flatMap((ours, place) => (place % 2 ? [] : [{ ours, theirs: rows[place + 1] as DeviceRow }]));
  const sentence = (kind: 'residentMs' | 'withCopiesMs'): string => {
    const times = laps.map(({ ours, theirs }) => [ours[kind]?.median ?? 0, theirs.withCopiesMs?.median ?? 0] as const);
    const firstOfWins = laps[times.findLastIndex(([ours, theirs]) => ours >= theirs) + 1];
    const [{ size, backend }, [ours, theirs] = [0, 0]] = [rows.at(-1) as DeviceRow, times.at(-1)];
    const start = firstOfWins ? `wins from ${shownSize(firstOfWins.ours.size)}` : 'does not win yet';
    return `the GPU ${start}, and at ${shownSize(size)} is ${comparison(ours, theirs, backend)}`;
  };
  return `Resident, ${sentence('residentMs')}. With copies, ${sentence('withCopiesMs')}.`;
}

/** Gives a function that brings the chart up to date, and turns it to the work that is named if there are times for it. */
function setUpChart(panel: Panel, results: RaceResults): (operation?: string) => void {
  const [work, charted] = ['operation', 'charted'].map((name) => panel.find<HTMLSelectElement>(`[name=${name}]`)) as [
    HTMLSelectElement,
    HTMLSelectElement,
  ];
  const nameOf = (operation: string): string =>
    [...work.options].find(({ value }) => value === operation)?.text ?? operation;
  const legend = new Legend(panel.find('.legend'), () => draw());
  const figures = panel.find('details').appendChild(table(['Contender', 'Size', 'Median time'], []));

  function draw(wanted?: string): void {
    const { operations } = results;
    if (operations.length === 0) return;
    const known = [...charted.options].map(({ value }) => value);
    charted.append(...operations.filter((name) => !known.includes(name)).map((name) => new Option(nameOf(name), name)));
    if (wanted !== undefined && operations.includes(wanted)) charted.value = wanted;
    panel.find('.result').hidden = false;
    panel.find<HTMLButtonElement>('[name=export]').disabled = results.raced.length === 0;

    const allSeries = results.seriesFor(charted.value);
    setRows(
      figures,
      allSeries.flatMap(({ label, points }) => points.map(({ size, ms }) => [label, shownSize(size), duration(ms)])),
    );
    const lines = legend.show(allSeries);
    import('../chart.js').then(
      ({ drawChart }) => drawChart(panel.find('canvas'), lines),
      () =>
        panel
          .find('.chart')
          .replaceChildren(
            element(
              'p',
              'The chart’s code did not download. Its times are under Figures, and you can export them before you reload the page.',
            ),
          ),
    );
  }

  charted.onchange = matchMedia('(prefers-color-scheme: dark)').onchange = () => draw();
  work.onchange = () => draw(work.value);
  return draw;
}

export function setUpRace(): Panel {
  const [panel, results] = [new Panel('race'), new RaceResults()];
  const draw = setUpChart(panel, results);

  panel.onSubmit(async () => {
    const [operation, rows] = [panel.value('operation') as Operation, [] as DeviceRow[]];
    const work = panel.find('[name=operation] :checked').textContent;
    let isFinished = false;
    try {
      await panel.run('race', { operation, logSize: Number(panel.value('logSize')) }, (lap) => {
        results.add(lap);
        draw(rows.length === 0 ? operation : undefined);
        rows.push(...lap);
      });
      isFinished = true;
    } finally {
      results.endRace(isFinished);
      draw();
    }
    return `${work}: every result matched. ${verdictOn(rows)}`;
  });

  async function load(file: File): Promise<string> {
    const rows = await readResults(file);
    const name = results.addFile(file.name, rows);
    const works = rows.map(({ operation }) => operation);
    draw([panel.value('charted'), panel.value('operation')].find((work) => works.includes(work)) ?? works[0]);
    return `${name} has ${counted(rows.length, 'result')}, for ${counted(new Set(works).size, 'kind')} of work.`;
  }

  onPick(panel.find('[type=file]'), (files) => panel.takeFiles(files, load));
  onDrop(panel.section, (files) => panel.takeFiles(files, load));
  panel.find('[name=export]').onclick = () => save('primeshade-browser.json', resultsText(results.raced));
  return panel;
}
