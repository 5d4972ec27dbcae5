import { buildBls12381, buildBn128 } from 'ffjavascript';
import { type Context, type ContextOptions, createContext } from 'primeshade';
import { type Row, timeCalls, verify } from '../harness/measure.js';
import { randomBytes } from '../harness/numbers.js';
import { logOfSum, multiples } from '../harness/points.js';
import { firstResult } from './cold.js';
import { type Group, timeAfterRest, timeSettledCalls, timeWarmCalls } from './group.js';

/** Points are distinct up to here, and then repeat, which saves making them. */
const PERIOD = 2 ** 20;
/** An MSM of this size takes affine additions, whose kernel compiles in the background. */
const SETTLING_SIZE = 2 ** 18;
const DEFAULT_LIMITS = { maxStorageBufferBindingSize: 2 ** 27, maxBufferSize: 2 ** 28 };

const SCALARS = {
  random: (size: number) => randomBytes(size, 32 * size),
  bits: (size: number) => SCALARS.random(size).map((byte, place) => (place % 32 ? 0 : byte >> 7)),
  equal: (size: number) => SCALARS.random(size).map((_, place, bytes) => bytes[place % 32] ?? 0),
} as Record<'random' | 'bits' | 'equal', (size: number) => Uint8Array>;

async function benchFor(family: 'bn254' | 'bls12_381', groupName: 'g1' | 'g2', largest: number) {
  const peer = await (family === 'bn254' ? buildBn128() : buildBls12381());
  const group = groupName === 'g1' ? peer.G1 : peer.G2;
  const allPoints = await multiples(group, largest, PERIOD);
  const checker = (scalars: Uint8Array) => {
    const expected = group.timesScalar(group.g, logOfSum(scalars, PERIOD) % peer.r);
    return (sum: Uint8Array): void => verify(group.eq(sum, expected), `${family}.${groupName}`);
  };
  const inputs = (size: number, kind: keyof typeof SCALARS) => {
    const scalars = SCALARS[kind](size);
    return { points: allPoints.subarray(0, size * 2 * group.F.n8), scalars, check: checker(scalars) };
  };
  const operation = `${family}-${groupName}-msm`;

  return {
    async ours(size: number, kind: keyof typeof SCALARS, options?: ContextOptions): Promise<Row> {
      using gpu = await createContext(options);
      const G = gpu.curve(`${family}.${groupName}`, { montgomery: true });
      const { points, scalars, check } = inputs(size, kind);
      using bases = await G.upload(points);
      using vector = gpu.field(`${family}.fr`).upload(scalars);
      check(await bases.msm(vector));
      const residentMs = await (size < SETTLING_SIZE ? timeWarmCalls : timeSettledCalls)(() => bases.msm(vector));
      check(await bases.msm(vector));
      const row = { backend: 'browser', operation, size, verified: true, residentMs } as const;
      if (kind !== 'random') return { ...row, operation: `${operation}-${kind}` };
      if (options)
        return { ...row, operation: `${operation}-512-mib`, note: 'default limits, and a memoryBudget of 512 MiB' };
      if (size > PERIOD) return { ...row, note: 'the points repeat every 2^20' };
      check(await G.msm(points, scalars));
      const withCopiesMs = await timeWarmCalls(() => G.msm(points, scalars));
      const { median } = await timeWarmCalls(() => bases.msm(scalars));
      const rested =
        size === PERIOD ? `; ${await timeAfterRest(() => bases.msm(vector))} ms resident after a rest` : '';
      return { ...row, withCopiesMs, note: `${median} ms with resident bases and scalars from an array${rested}` };
    },

    /** A baseline with no `precompute` takes its plain bases. */
    async precomputed(size: number): Promise<Row> {
      using gpu = await createContext();
      const G = gpu.curve(`${family}.${groupName}`, { montgomery: true });
      const { points, scalars, check } = inputs(size, 'random');
      const upload = () => G.upload(points, 'generator' in G ? { precompute: true } : {});
      (await upload()).dispose();
      const start = performance.now();
      using bases = await upload();
      const note = `${gpu.memoryUsed / points.length} × the points' memory, after ${Math.round(performance.now() - start)} ms`;
      using vector = gpu.field(`${family}.fr`).upload(scalars);
      const residentMs = await timeSettledCalls(() => bases.msm(vector));
      check(await bases.msm(vector));
      return { backend: 'browser', operation: `${operation}-precomputed`, size, verified: true, residentMs, note };
    },

    /** A baseline with no `msmBatch` makes one call for each column. */
    async batch(size: number, columns: number): Promise<Row> {
      using gpu = await createContext();
      const matrix = SCALARS.random(size * columns);
      const byColumn = Array.from({ length: columns }, (_, column) =>
        new Uint8Array(32 * size).map((_, place) => matrix[32 * ((place >> 5) * columns + column) + (place & 31)] ?? 0),
      );
      using bases = await gpu
        .curve(`${family}.${groupName}`, { montgomery: true })
        .upload(inputs(size, 'random').points);
      const separately = async (): Promise<Uint8Array> => {
        const sums: number[] = [];
        for (const scalars of byColumn) sums.push(...(await bases.msm(scalars)));
        return Uint8Array.from(sums);
      };
      const call = 'msmBatch' in bases ? () => bases.msmBatch(matrix, { columns }) : separately;
      const withCopiesMs = await timeSettledCalls(call);
      const [sums, pointBytes] = [await call(), 2 * group.F.n8];
      for (const [column, scalars] of byColumn.entries())
        checker(scalars)(sums.subarray(column * pointBytes, (column + 1) * pointBytes));
      const note = `${columns} sums; ${(await timeWarmCalls(separately)).median} ms in separate calls`;
      return { backend: 'browser', operation: `${operation}-batch`, size, verified: true, withCopiesMs, note };
    },

    first(size: number): Promise<Row> {
      const { points, scalars, check } = inputs(size, 'random');
      const sum = (gpu: Context) => gpu.curve(`${family}.${groupName}`, { montgomery: true }).msm(points, scalars);
      return firstResult(`${family}.${groupName}-msm`, size, sum, check);
    },

    async theirs(size: number): Promise<Row> {
      const { points, scalars, check } = inputs(size, 'random');
      const withCopiesMs = await timeCalls(async () => check(await group.multiExpAffine(points, scalars)));
      return { backend: 'ffjavascript', operation, size, verified: true, withCopiesMs };
    },
  };
}

export const bn254Msm: Group = async function* ({ quick, withPeers }) {
  const bench = await benchFor('bn254', 'g1', quick ? 32 : 2 ** 22);
  for (const size of quick ? [32] : [2 ** 16, 2 ** 20]) {
    for (const kind of ['random', 'bits', 'equal'] as const) yield await bench.ours(size, kind);
    if (withPeers) yield await bench.theirs(size);
  }
  yield await bench.precomputed(quick ? 32 : 2 ** 20);
  yield await bench.batch(quick ? 4 : 2 ** 12, quick ? 2 : 64);
  if (quick) return;
  yield await bench.ours(2 ** 20, 'random', { limits: DEFAULT_LIMITS, memoryBudget: 2 ** 29 });
  for (const size of [2 ** 18, 2 ** 22]) yield await bench.ours(size, 'random');
};

export function otherMsm(family: 'bn254' | 'bls12_381', groupName: 'g1' | 'g2'): Group {
  return async function* ({ quick }) {
    const bench = await benchFor(family, groupName, quick ? 8 : 2 ** 20);
    for (const size of quick ? [8] : [2 ** 16, 2 ** 20]) yield await bench.ours(size, 'random');
  };
}

export const coldMsm = (family: 'bn254' | 'bls12_381', fullSize: number): Group =>
  async function* ({ quick }) {
    const size = quick ? 2 : fullSize;
    yield (await benchFor(family, 'g1', size)).first(size);
  };
