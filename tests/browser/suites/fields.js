// Element-wise operations through the browser's shader compiler, with both multipliers, against noble-curves.

import { Field } from '@noble/curves/abstract/modular.js';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { assert } from 'chai';
import { createContext } from 'primeshade';
import vectors from '../../vectors.json';
import { disguiseAdapter, editShaders } from '../inject.js';
import { allPairs, byTier, fromBytes, GOLDILOCKS, randomNumbers, same, toBytes } from '../support.js';

const BOTH = ['float', 'integer'];

// A field joins the suite with one line: its name or prime, its modulus, its encoding and its multipliers.
const FIELDS = [
  ['goldilocks', GOLDILOCKS, {}, ['integer']],
  ['goldilocks', GOLDILOCKS, { endian: 'big', montgomery: true }, ['integer']],
  ['bn254.fr', bn254.fields.Fr.ORDER, { montgomery: true }, BOTH],
  ['bls12_381.fp', bls12_381.fields.Fp.ORDER, {}],
  ['secp256k1.fp', secp256k1.Point.Fp.ORDER, { endian: 'big', montgomery: true }],
  [2013265921n, 2013265921n, { montgomery: true }],
  [2n ** 127n - 1n, 2n ** 127n - 1n, { endian: 'big' }],
  [2n ** 384n - 317n, 2n ** 384n - 317n, {}],
  ...byTier(
    [],
    [
      ['bn254.fp', bn254.fields.Fp.ORDER, {}],
      ['bls12_381.fr', bls12_381.fields.Fr.ORDER, { endian: 'big' }],
      ['secp256k1.fr', secp256k1.Point.Fn.ORDER, {}],
      [2n ** 255n - 19n, 2n ** 255n - 19n, {}],
    ],
  ),
];

const contexts = {};
for (const multiplier of BOTH) {
  using _ = disguiseAdapter({ software: multiplier === 'integer' });
  contexts[multiplier] = await createContext();
}

async function checkField(F, p, { endian, montgomery }) {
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

const suite = {};
for (const [name, p, options, multipliers = byTier(['float'], BOTH)] of FIELDS) {
  const label = typeof name === 'string' ? name : `a prime of ${p.toString(2).length} bits`;
  for (const multiplier of multipliers) {
    suite[`${label} ${JSON.stringify(options)}, ${multiplier} multiplier`] = async () => {
      using shaders = editShaders();
      await checkField(contexts[multiplier].field(name, options), p, options);
      const usesFloats = new Set(
        shaders.sources.filter((code) => code.includes('fn mul(')).map((code) => /\bfma\(/.test(code)),
      );
      assert(!usesFloats.has(multiplier !== 'float'), 'the other multiplier was compiled');
    };
  }
}

suite['BLS12-381 negation gives the known answers'] = async () => {
  const F = contexts.float.field('bls12_381.fp');
  const column = (key) =>
    toBytes(
      vectors.bls12_381_negation.map((row) => BigInt(row[key])),
      48,
    );
  same(await F.negLazy(column('x')), column('negLazy'));
  same(await F.neg(column('x')), column('neg'));
};

export default suite;
