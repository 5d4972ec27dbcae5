// The work that a STARK prover does in an extension, and with operands from its base field.

import { createContext, type Data, type Vector } from 'primeshade';
import { extensionOf } from '../harness/extension.js';
import { verify } from '../harness/measure.js';
import { geometricSeries, numberAt, power, randomBytes, sampledIndices } from '../harness/numbers.js';
import { type Group, timeWarmOverlapped, timeWarmQueued } from './group.js';

const RATIO = 0x9e3779b97f4a7c15n;

type Apply = (vector: Vector<Data, bigint[]>) => unknown;

export const extensions: Group = async function* ({ quick }) {
  using gpu = await createContext();
  const size = quick ? 2 ** 8 : 2 ** 22;
  for (const name of ['goldilocks', 'koalabear'] as const) {
    const F = gpu.field(name);
    const [E, p] = [F.extension(), F.modulus];
    const { add, lift, mul, one, pow, sub } = extensionOf(p, E.degree);
    const at = (bytes: Uint8Array, index: number): bigint[] =>
      one.map((_, place) => numberAt(bytes, index * E.degree + place, F.byteLength) % p);
    const [a, b] = [randomBytes(1, size * E.byteLength), randomBytes(2, size * E.byteLength)];
    using operands = E.upload(b);
    using scalars = F.upload(geometricSeries(RATIO, size, F.byteLength, p));
    const row = (operation: string) =>
      ({ backend: 'browser', operation: `${name}-extension-${operation}`, size, verified: true }) as const;

    // Each check gives two values that must be equal.
    const operations: Record<string, [Apply, (result: bigint[], index: number) => bigint[][]]> = {
      mul: [(v) => v.mul(operands), (result, i) => [result, mul(at(a, i), at(b, i))]],
      'mul-base': [(v) => v.mul(scalars), (result, i) => [result, mul(at(a, i), lift(power(RATIO, BigInt(i), p)))]],
      inv: [(v) => v.inv(), (result, i) => [mul(result, at(a, i)), one]],
    };
    for (const [operation, [apply, sides]] of Object.entries(operations)) {
      using vector = E.upload(a);
      apply(vector);
      const result = await vector.read();
      verify(
        sampledIndices(size).every((i) => new Set(sides(at(result, i), i).map(String)).size === 1),
        operation,
      );
      yield {
        ...row(operation),
        residentMs: await timeWarmQueued(
          () => apply(vector),
          () => gpu.sync(),
        ),
      };
    }

    // With y = c·z, the value times y − 1 is y^n − 1.
    const [point, y] = [at(b, 0), mul(at(b, 0), lift(RATIO))];
    verify(
      String(add(mul(await scalars.evaluate(point), sub(y, one)), one)) === String(pow(y, BigInt(size))),
      'evaluate',
    );
    yield { ...row('evaluate-base'), residentMs: await timeWarmOverlapped(() => scalars.evaluate(point)) };
  }
};
