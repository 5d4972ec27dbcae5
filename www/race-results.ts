// The times that the race's chart can show: this device's, and those in loaded files.

import type { DeviceRow } from './results-file.js';

/** One line of the chart. */
export interface Series {
  label: string;
  /** Series of one contender share a colour. */
  contender: string;
  isResident: boolean;
  points: { size: number; ms: number }[];
}

/** Of two rows for one contender at the same work, the later stays. */
function merged(...lists: DeviceRow[][]): DeviceRow[] {
  return [...new Map(lists.flat().map((row) => [`${row.operation} ${row.size} ${row.backend}`, row])).values()];
}

function seriesOf(rows: DeviceRow[], suffix: string): Series[] {
  const groups = [...Map.groupBy(rows, ({ backend, device }) => `${backend} ${device}`).values()];
  return groups.flatMap((own) => {
    const { backend, device } = own[0] as DeviceRow;
    const hasOtherDevice = rows.some((row) => row.backend === backend && row.device !== device);
    const contender = `${backend === 'browser' ? 'primeshade' : backend}${hasOtherDevice ? ` on ${device}` : ''}${suffix}`;
    const whole = device === 'CPU' ? 'on the CPU' : 'with copies';
    return [true, false].flatMap((isResident) => {
      const points = own.flatMap(({ size, residentMs, withCopiesMs }) => {
        const timing = isResident ? residentMs : withCopiesMs;
        return timing ? [{ size, ms: timing.median }] : [];
      });
      points.sort((left, right) => left.size - right.size);
      return points.length
        ? [{ label: `${contender}, ${isResident ? 'resident' : whole}`, contender, isResident, points }]
        : [];
    });
  });
}

export class RaceResults {
  #kept: DeviceRow[] = [];
  #racing: DeviceRow[] = [];
  readonly #files = new Map<string, DeviceRow[]>();

  /** This device's rows, with those of a race in progress. */
  get raced(): DeviceRow[] {
    return merged(this.#kept, this.#racing);
  }

  get operations(): string[] {
    return [...new Set([this.raced, ...this.#files.values()].flat().map(({ operation }) => operation))];
  }

  add(rows: DeviceRow[]): void {
    this.#racing.push(...rows);
  }

  /** A race that did not finish replaces nothing, and adds only the sizes that are new. */
  endRace(isFinished: boolean): void {
    this.#kept = isFinished ? this.raced : merged(this.#kept, this.#racing, this.#kept);
    this.#racing = [];
  }

  /** Gives the name that its lines get. Every export has the same file name, so different files are numbered. */
  addFile(name: string, rows: DeviceRow[]): string {
    for (let copy = 1; ; copy++) {
      const label = copy === 1 ? name : `${name} #${copy}`;
      if (JSON.stringify(this.#files.get(label) ?? rows) !== JSON.stringify(rows)) continue;
      this.#files.set(label, rows);
      return label;
    }
  }

  seriesFor(operation: string): Series[] {
    const forWork = (rows: DeviceRow[]): DeviceRow[] => rows.filter((row) => row.operation === operation);
    const loaded = [...this.#files].flatMap(([name, rows]) => seriesOf(forWork(rows), ` (${name})`));
    return [...seriesOf(forWork(this.raced), ''), ...loaded];
  }
}
