import { Field } from '@noble/curves/abstract/modular.js';
import { assert } from 'chai';
import { allPairs, byTier, fromBytes, randomNumbers, same, toBytes } from '../support.js';

/** Every element-wise operation, against noble-curves. */
export async function checkField(F, p, { endian, montgomery } = {}) {
  const [oracle, size] = [Field(p), F.byteLength];
  const R = 1n << BigInt(8 * size);
  const edges = [0n, 1n, 2n ** 22n - 1n, 2n ** 32n - 1n, 2n ** 32n + 1n, p - 1n, p, p + 1n, (R / p) * p, R - 1n];
  const [a, b] = allPairs(edges.filter((value) => value < R));
  a.push(...randomNumbers(1, byTier(60, 20_000), size));
  b.push(...randomNumbers(2, byTier(60, 20_000), size));
  const factor = montgomery ? R % p : 1n;
  const inverseFactor = oracle.inv(factor);
  const [x, y] = [a, b].map((stored) => stored.map((value) => (value * inverseFactor) % p));
  const [A, B] = [a, b].map((stored) => toBytes(stored, size, endian));
  const check = (name, actual, answer) => {
    const expected = x.map((left, index) => oracle.mul(answer(left, y[index]), factor));
    same(fromBytes(actual, size, endian), expected, name);
  };

  assert.equal(F.modulus, p);
  same(F.decode(A), x);
  check('encode', F.encode(x.map((value) => value - 3n * p)), (x) => x);
  check('add', await F.add(A, B), (x, y) => oracle.add(x, y));
  check('sub', await F.sub(A, B), (x, y) => oracle.sub(x, y));
  check('mul', await F.mul(A, B), (x, y) => oracle.mul(x, y));
  check('neg', await F.neg(B), (_, y) => oracle.neg(y));
  check('square', await F.square(B), (_, y) => oracle.sqr(y));
  check('inv', await F.inv(B), (_, y) => (y ? oracle.inv(y) : 0n));
  check('pow 0', await F.pow(B, 0n), () => 1n);
  check('pow', await F.pow(B, 0x1234567n), (_, y) => oracle.pow(y, 0x1234567n));
  check('scale', await F.scale(B, -5n), (_, y) => oracle.mul(y, p - 5n));
  const lazy = b.map((value) => (R / p) * p - value).map((value) => (value < 0n ? value + p : value));
  same(fromBytes(await F.negLazy(B), size, endian), lazy, 'negLazy');

  const operations = ['add', 'sub', 'mul'];
  using right = F.upload(B);
  for (const [first, second] of operations.flatMap((first) => operations.map((second) => [first, second]))) {
    using left = F.upload(A);
    const actual = await left[first](right)[second](right).neg().read();
    check(`${first}, ${second}, neg`, actual, (x, y) => oracle.neg(oracle[second](oracle[first](x, y), y)));
  }
  using self = F.upload(B);
  check('with itself', await self.mul(self).add(self).read(), (_, y) => oracle.mul(oracle.sqr(y), 2n));
  check('minus itself', await self.sub(self).read(), () => 0n);
}
