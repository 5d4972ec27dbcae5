// Turns a cost into milliseconds, at rates that are measured in the same run.

import type { Context, Field, Value, Vector } from 'primeshade';
import { randomBytes } from '../../harness/numbers.js';
import type { BareCopier } from '../ceilings.js';
import { warmUp } from '../group.js';
import { type Cost, inTurn } from './case.js';
import { bitLength } from './counts.js';
import { timeBriefly } from './timing.js';

const WARM_UP_MS = 400;
/** Enough elements to fill a large GPU. */
const POWERS_BYTES = 2 ** 23;

/** Milliseconds for one of each thing that a cost counts, and for queueing the least work. */
export type Rates = Record<Exclude<keyof Cost, 'peer'> | 'queueing', number>;

/** Takes a copier of a few bytes and one of many. This also raises the GPU's clock, for the table that follows. */
export async function measureRates(
  gpu: Context,
  F: Field<Value>,
  [tiny, bare]: [BareCopier, BareCopier],
  quick: boolean,
): Promise<Rates> {
  const time = async (run: (count: number) => Promise<unknown>) => (await timeBriefly(run, quick)).median;
  const repeating = (vector: Vector<Uint8Array, Value>, call: (given: typeof vector) => unknown) => (count: number) => {
    for (let run = 0; run < count; run++) call(vector);
    return gpu.sync();
  };
  // The exponent is below the modulus, so it cannot be reduced, and no method takes it in fewer squarings.
  const squarings = bitLength(F.modulus) - 2;
  const raise = (vector: Vector<Uint8Array, Value>) => vector.pow(1n << BigInt(squarings));
  const element = randomBytes(1, F.byteLength);
  using one = F.upload(element);
  using many = F.upload(randomBytes(2, F.byteLength * (quick ? 64 : Math.floor(POWERS_BYTES / F.byteLength))));
  await Promise.all([repeating(many, raise)(1), F.neg(element), tiny.copy(1), bare.copy(1)]);
  if (!quick) await warmUp(() => repeating(many, raise)(8), WARM_UP_MS);

  const products = (await time(repeating(many, raise))) / squarings / many.length;
  const queueing = await time(repeating(one, (vector) => vector.neg()));
  const depth = Math.max(0, (await time(repeating(one, raise))) - queueing) / squarings;
  const bareWait = await time(
    inTurn(() => {
      tiny.write();
      return tiny.copy(1);
    }),
  );
  // A browser can be woken sooner than a bare wait wakes it, so the library's shortest call may be the quicker.
  const waits = Math.min(bareWait, await time(inTurn(() => F.neg(element))));
  const perByte = async (call: () => unknown) => Math.max(0, (await time(inTurn(call))) - waits) / bare.data.length;
  const up = await perByte(() => {
    bare.write();
    return bare.read(4);
  });
  const down = await perByte(() => bare.read(bare.data.length));
  const moved = (await time(bare.copy)) / (2 * bare.data.length);
  return { waits, queueing, up, down, moved, products, depth };
}

/** The yardstick, with a note that lists its parts. */
export async function yardstick(cost: Cost, rates: Rates, quick: boolean): Promise<{ ms: number; note: string }> {
  const timeOf = (part: Exclude<keyof Cost, 'peer'>): number => (cost[part] ?? 0) * rates[part];
  // A GPU overlaps these three, so only the longest counts.
  const kernels: [string, number][] = [
    ['memory', timeOf('moved')],
    ['products', timeOf('products')],
    ['chain', timeOf('depth')],
  ];
  const parts: [string, number][] = [
    cost.waits === undefined ? ['queueing', rates.queueing] : ['waits', timeOf('waits')],
    ['transfers', timeOf('up') + timeOf('down')],
    kernels.reduce((longest, part) => (part[1] > longest[1] ? part : longest)),
  ];
  if (cost.peer) parts.push([cost.peer.name, (await timeBriefly(inTurn(cost.peer.call), quick)).median]);
  const total = parts.reduce((sum, [, ms]) => sum + ms, 0);
  const shown = parts.filter(([, ms]) => ms > total / 100).map(([name, ms]) => `${name} ${Number(ms.toPrecision(2))}`);
  return { ms: Number(total.toPrecision(4)), note: shown.join(' + ') };
}
