// Transforms of the series c^j, which looks random and has a closed form for every result.

import { bn254 as bn254Curve } from '@noble/curves/bn254.js';
import { type Context, createContext, type Field, type FieldName, type NttOptions } from 'primeshade';
import { type Row, verify } from '../harness/measure.js';
import { GOLDILOCKS, geometricSeries, numberAt, power, sampledIndices } from '../harness/numbers.js';
import { copyRow } from './ceilings.js';
import { firstResult } from './cold.js';
import { type Group, peakGpuBytes, timeWarmCalls, timeWarmQueued } from './group.js';

const RATIO = 0x9e3779b97f4a7c15n;

interface Variant {
  name: string;
  method: 'ntt' | 'intt';
  options: NttOptions;
}

const PLAIN: Variant = { name: 'ntt', method: 'ntt', options: {} };
const VARIANTS: Variant[] = [
  { name: 'intt', method: 'intt', options: {} },
  { name: 'coset-ntt', method: 'ntt', options: { shift: 7n } },
  { name: 'coset-intt', method: 'intt', options: { shift: 7n } },
  { name: 'ntt-32-columns', method: 'ntt', options: { columns: 32 } },
];

/** Σ y^j over n terms is (y^n − 1)/(y − 1). */
function isRight(F: Field, generator: bigint, { method, options }: Variant, result: Uint8Array): boolean {
  const { modulus: p, byteLength } = F;
  const { columns = 1, shift = 1n } = options;
  const length = result.length / byteLength;
  const rows = BigInt(length / columns);
  const root = power(generator, (p - 1n) / rows, p);
  return sampledIndices(length).every((index) => {
    const [row, column] = [BigInt(Math.floor(index / columns)), BigInt(index % columns)];
    const value = numberAt(result, index, byteLength);
    const point = method === 'ntt' ? shift * power(root, row, p) : power(root, rows - row, p);
    const sum = method === 'ntt' ? value : value * rows * power(shift, row, p);
    const y = power(RATIO, BigInt(columns), p) * point;
    return value < p && (sum * (y - 1n) - power(RATIO, column, p) * (power(y, rows, p) - 1n)) % p === 0n;
  });
}

async function* rowsFor(name: FieldName, generator: bigint, logSizes: number[]): AsyncGenerator<Row> {
  using gpu = await createContext();
  const F = gpu.field(name);
  const series = geometricSeries(RATIO, 2 ** Math.max(...logSizes), F.byteLength, F.modulus);

  for (const size of logSizes.map((log) => 2 ** log)) {
    const data = series.subarray(0, size * F.byteLength);
    const measure = async (variant: Variant): Promise<Row & Required<Pick<Row, 'residentMs'>>> => {
      const operation = `${name.replace('.fr', '')}-${variant.name}`;
      using vector = F.upload(data);
      const transform = (): typeof vector => vector[variant.method](variant.options);
      verify(isRight(F, generator, variant, await transform().read()), operation);
      return {
        backend: 'browser',
        operation,
        size,
        verified: true,
        residentMs: await timeWarmQueued(transform, () => gpu.sync()),
      };
    };

    const plain = await measure(PLAIN);
    verify(isRight(F, generator, PLAIN, await F.ntt(data)), plain.operation);
    const withCopiesMs = await timeWarmCalls(() => F.ntt(data));
    const bare = await copyRow(data.length);
    const peak = await peakGpuBytes(async () => {
      using fresh = await createContext();
      await fresh.field(name).ntt(data);
    });
    const copies = (withCopiesMs.median / bare.withCopiesMs.median).toFixed(2);
    yield {
      ...plain,
      withCopiesMs,
      note: `${copies} × bare copies; peak memory ${(peak / data.length).toFixed(2)} × data`,
    };
    for (const variant of VARIANTS) {
      const row = await measure(variant);
      yield { ...row, note: `${(row.residentMs.median / plain.residentMs.median).toFixed(2)} × ntt` };
    }
  }
}

export const goldilocks: Group = ({ quick }) => rowsFor('goldilocks', 7n, quick ? [10] : [20, 22, 24]);
export const babybear: Group = ({ quick }) => rowsFor('babybear', 31n, quick ? [10] : [20, 22, 24]);
export const koalabear: Group = ({ quick }) => rowsFor('koalabear', 3n, quick ? [10] : [20, 22, 24]);
export const bn254: Group = ({ quick }) => rowsFor('bn254.fr', 5n, quick ? [8] : [20, 22]);

async function firstTransform(name: FieldName, p: bigint, generator: bigint, size: number): Promise<Row> {
  const series = geometricSeries(RATIO, size, Math.ceil(p.toString(2).length / 8), p);
  const check = (result: Uint8Array, gpu: Context): void =>
    verify(isRight(gpu.field(name), generator, PLAIN, result), 'the first transform');
  return firstResult(`${name}-ntt`, size, (gpu) => gpu.field(name).ntt(series), check);
}

export const coldGoldilocks: Group = async function* ({ quick }) {
  yield firstTransform('goldilocks', GOLDILOCKS, 7n, quick ? 16 : 2 ** 24);
};

export const coldBn254: Group = async function* ({ quick }) {
  yield firstTransform('bn254.fr', bn254Curve.fields.Fr.ORDER, 5n, quick ? 16 : 2 ** 20);
};
