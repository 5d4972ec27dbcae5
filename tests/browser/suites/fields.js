// Element-wise operations through the browser's shader compiler, with both multipliers, against noble-curves.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { createContext } from 'primeshade';
import vectors from '../../vectors.json';
import { checkField } from '../checks/fields.js';
import { disguiseAdapter } from '../inject.js';
import { assertVariant, BABY_BEAR, byTier, GOLDILOCKS, KOALA_BEAR, same, toBytes } from '../support.js';

const BOTH = ['float', 'integer'];

// A field joins the suite with one line: its name or prime, its modulus, its encoding and its multipliers.
const FIELDS = [
  ['goldilocks', GOLDILOCKS, {}, ['integer']],
  ['goldilocks', GOLDILOCKS, { endian: 'big', montgomery: true }, ['integer']],
  ['bn254.fr', bn254.fields.Fr.ORDER, { montgomery: true }],
  ['babybear', BABY_BEAR, { montgomery: true }, ['integer']],
  ['koalabear', KOALA_BEAR, { endian: 'big' }, ['integer']],
  [2n ** 31n - 1n, 2n ** 31n - 1n, {}, ['integer']],
  [2n ** 32n - 5n, 2n ** 32n - 5n, { montgomery: true }],
  [2n ** 127n - 1n, 2n ** 127n - 1n, { endian: 'big' }],
  ...byTier(
    [],
    [
      ['bls12_381.fp', bls12_381.fields.Fp.ORDER, {}],
      ['secp256k1.fp', secp256k1.Point.Fp.ORDER, { endian: 'big', montgomery: true }],
      [2n ** 384n - 317n, 2n ** 384n - 317n, {}],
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

const suite = {};
for (const [name, p, options, multipliers = byTier(['float'], BOTH)] of FIELDS) {
  const label = typeof name === 'string' ? name : `a prime of ${p.toString(2).length} bits`;
  const fieldName = typeof name === 'string' ? name : `0x${p.toString(16)}`;
  for (const multiplier of multipliers) {
    suite[`${label} ${JSON.stringify(options)}, ${multiplier} multiplier`] = async () => {
      await checkField(contexts[multiplier].field(name, options), p, options);
      for (const operations of ['sums', 'products', 'powers', 'inverses']) {
        assertVariant(contexts[multiplier], `${operations} in the field ${fieldName}`, multiplier);
      }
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
