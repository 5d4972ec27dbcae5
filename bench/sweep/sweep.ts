// Checks and times one area's tables, in a browser or in Node.

import { createContext } from 'primeshade';
import { type Row, verify } from '../../harness/measure.js';
import { bareCopier } from '../ceilings.js';
import type { AreaName } from './areas.js';
import { bytewise } from './bytewise.js';
import type { Area, Case, Host } from './case.js';
import { curves } from './curves.js';
import { fields } from './fields.js';
import { groth16 } from './groth16.js';
import { kzg } from './kzg.js';
import { starks } from './starks.js';
import { timeBriefly } from './timing.js';
import { measureRates, yardstick } from './yardstick.js';

const AREAS: Record<AreaName, Area> = { fields, bytewise, curves, starks, groth16, kzg };

/** One stall of the host can cover all of a row's samples. So a row with a large gap is timed again, and the best counts. */
const SUSPECT_GAP = 5;
const RETRIES = 2;

const check = async ({ operation, size, isRight }: Case) => verify(await isRight(), `${operation} of ${size}`);

export async function sweep(host: Host, area: AreaName, quick: boolean): Promise<Row[]> {
  using gpu = await createContext();
  // Node may find another adapter than the browser, whose adapter chose the sizes.
  if (gpu.info.software && !quick) throw new Error('this adapter is software; install the GPU driver, or add --quick');
  const copiers = await Promise.all([
    bareCopier(host.webgpu, 2 ** 12),
    bareCopier(host.webgpu, 2 ** (quick ? 20 : 24)),
  ]);
  const rows: Row[] = [];
  for await (const { field, cases } of AREAS[area](gpu, quick, host)) {
    // The GPU's clock falls while kernels compile. So they all do that first, side by side, for the smallest size.
    const [smallest = []] = cases;
    await Promise.all(smallest.map(check));
    const rates = await measureRates(gpu, field, copiers, quick);
    for (const entry of cases.flat()) {
      const { operation, size, cost, isResident, run, finish } = entry;
      if (!smallest.includes(entry)) await check(entry);
      let timing = await timeBriefly(run, quick);
      const { ms: yardstickMs, note } = await yardstick(cost, rates, quick);
      for (let retry = 0; !quick && retry < RETRIES && timing.median > SUSPECT_GAP * yardstickMs; retry++) {
        const again = await timeBriefly(run, quick);
        if (again.median < timing.median) timing = again;
      }
      finish?.();
      const time = isResident ? { residentMs: timing } : { withCopiesMs: timing };
      const gap = Number((timing.median / yardstickMs).toPrecision(3));
      rows.push({ backend: host.backend, operation, size, verified: true, ...time, yardstickMs, gap, note });
    }
  }
  for (const copier of copiers) copier.dispose();
  return rows;
}
