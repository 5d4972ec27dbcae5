import { drawChart, type Series } from '../chart.js';
import { comparison, duration, folded, shownSize, table } from '../elements.js';
import type { Operation } from '../jobs/contests.js';
import { Panel } from '../panel.js';
import { type DeviceRow, readReport, saveReport } from '../report.js';

function seriesOf(rows: DeviceRow[], suffix: string): Series[] {
  return [...new Set(rows.map(({ backend }) => backend))].flatMap((backend) => {
    const own = rows.filter((row) => row.backend === backend);
    const contender = (backend === 'browser' ? 'primeshade' : backend) + suffix;
    const whole = own[0]?.device === 'CPU' ? 'on the CPU' : 'with copies';
    return [true, false].map((isResident) => ({
      label: `${contender}, ${isResident ? 'resident' : whole}`,
      contender,
      isResident,
      points: own.flatMap(({ size, residentMs, withCopiesMs }) => {
        const timing = isResident ? residentMs : withCopiesMs;
        return timing ? [{ size, ms: timing.median }] : [];
      }),
    }));
  });
}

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

export function setUpRace(): void {
  const panel = new Panel('race');
  const raced = new Map<string, DeviceRow[]>();
  let loaded: DeviceRow[] = [];
  const loadedForChoice = (): DeviceRow[] => loaded.filter((row) => row.operation === panel.value('operation'));

  function draw(): void {
    const both = [seriesOf(raced.get(panel.value('operation')) ?? [], ''), seriesOf(loadedForChoice(), ' (file)')];
    const allSeries = both.flat().filter(({ points }) => points.length > 0);
    const cells = allSeries.flatMap((series) =>
      series.points.map(({ size, ms }) => [series.label, shownSize(size), duration(ms)]),
    );
    panel.find('.chart').hidden = cells.length === 0;
    panel.find<HTMLButtonElement>('[name=export]').disabled = raced.size === 0;
    drawChart(panel.find('canvas'), allSeries);
    panel.show(...(cells.length > 0 ? [folded('Figures', table(['Contender', 'Size', 'Median time'], cells))] : []));
  }

  panel.onSubmit(async () => {
    const [operation, rows] = [panel.value('operation') as Operation, [] as DeviceRow[]];
    await panel.run('race', { operation, logSize: Number(panel.value('logSize')) }, ({ part }) => {
      if (!part) return;
      rows.push(...part);
      raced.set(operation, rows);
      draw();
    });
    panel.say(`${verdictOn(rows)} Every result matched.`, 'good');
  });

  panel.find('[name=operation]').onchange = () => {
    panel.say('');
    draw();
  };
  matchMedia('(prefers-color-scheme: dark)').onchange = draw;
  panel.find('[name=export]').onclick = () => saveReport([...raced.values()].flat());

  const picker = panel.find<HTMLInputElement>('[type=file]');
  picker.onchange = async () => {
    const file = picker.files?.[0];
    if (!file) return;
    try {
      loaded = (await readReport(file)).toSorted((left, right) => left.size - right.size);
      draw();
      panel.say(`${file.name} has ${loaded.length} results, of which ${loadedForChoice().length} are for this work.`);
    } catch (error) {
      panel.complain(error);
    }
  };
}
