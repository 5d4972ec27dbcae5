import { onDrop, onPick } from '../drops.js';
import { save } from '../exports.js';
import { comparison, counted, shownSize } from '../format.js';
import type { Operation } from '../jobs/contests.js';
import { Panel } from '../panel.js';
import { setUpChart } from '../race-chart.js';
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

export function setUpRace(): Panel {
  const [panel, results] = [new Panel('race'), new RaceResults()];
  const draw = setUpChart(panel, results);
  const exportButton = panel.find<HTMLButtonElement>('[name=export]');

  panel.onSubmit(async () => {
    const [operation, rows] = [panel.value('operation') as Operation, [] as DeviceRow[]];
    const work = panel.find('[name=operation] :checked').textContent;
    let isFinished = false;
    try {
      await panel.run('race', { operation, logSize: Number(panel.value('logSize')) }, (lap) => {
        results.add(lap);
        exportButton.disabled = false;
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
  exportButton.onclick = () => save('primeshade-browser.json', resultsText(results.raced));
  return panel;
}
