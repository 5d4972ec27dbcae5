// Operations on single points, with a sample of each result checked against noble-curves.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { createContext } from 'primeshade';
import { type Row, verify } from '../harness/measure.js';
import { randomBytes } from '../harness/numbers.js';
import { type Group, timeWarmCalls } from './group.js';

const ORACLES = { bn254: bn254.G1.Point, bls12_381: bls12_381.G1.Point };

export const points: Group = async function* ({ quick }) {
  const size = quick ? 4 : 2 ** 16;
  using gpu = await createContext();
  for (const family of ['bn254', 'bls12_381'] as const) {
    const [G, Fp, Fr] = [gpu.curve(`${family}.g1`), gpu.field(`${family}.fp`), gpu.field(`${family}.fr`)];
    // A baseline may have none of these.
    if (!Reflect.has(G, 'generator')) return;
    const scalars = randomBytes(size, 32 * size);
    const multiples = await G.mul(G.generator, scalars);
    const compressed = await G.compress(multiples);

    /** `logOf` gives a result's logarithm from that of its point. */
    const row = async (name: string, call: () => Promise<Uint8Array>, logOf: (log: bigint) => bigint): Promise<Row> => {
      const [result, pointBytes] = [await call(), 2 * Fp.byteLength];
      for (const index of [0, size >> 1, size - 1]) {
        const [log = 0n] = Fr.decode(scalars.subarray(32 * index, 32 * (index + 1)));
        const expected = ORACLES[family].BASE.multiply(logOf(log) % Fr.modulus).toAffine();
        const [x, y] = Fp.decode(result.subarray(index * pointBytes, (index + 1) * pointBytes));
        verify(x === expected.x && y === expected.y, `${name} on ${family}`);
      }
      const withCopiesMs = await timeWarmCalls(call);
      return { backend: 'browser', operation: `${family}-g1-${name}`, size, verified: true, withCopiesMs };
    };
    yield row(
      'add',
      () => G.add(multiples, multiples),
      (log) => 2n * log,
    );
    yield row(
      'mul',
      () => G.mul(multiples, scalars),
      (log) => log * log,
    );
    yield row(
      'mul-one-point',
      () => G.mul(G.generator, scalars),
      (log) => log,
    );
    yield row(
      'decompress',
      () => G.decompress(compressed),
      (log) => log,
    );
  }
};
