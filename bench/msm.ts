import { buildBls12381, buildBn128 } from 'ffjavascript';
import { type ContextOptions, createContext } from 'primeshade';
import { type Row, timeCalls, verify } from '../harness/measure.js';
import { randomBytes } from '../harness/numbers.js';
import { logOfSum, multiples } from '../harness/points.js';
import { type Group, timeAfterRest, timeWarmCalls } from './group.js';

/** Points are distinct up to here, and then repeat, which saves making them. */
const PERIOD = 2 ** 20;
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
  const inputs = (size: number, kind: keyof typeof SCALARS) => {
    const scalars = SCALARS[kind](size);
    const expected = group.timesScalar(group.g, logOfSum(scalars, PERIOD) % peer.r);
    const check = (sum: Uint8Array): void => verify(group.eq(sum, expected), `${family}.${groupName}`);
    return { points: allPoints.subarray(0, size * 2 * group.F.n8), scalars, check };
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
      const residentMs = await timeWarmCalls(() => bases.msm(vector));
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
