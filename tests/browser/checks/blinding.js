// A proof's blinding, against noble-curves' sums over the key's own points.

import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { sectionsOf } from '../../sections.js';
import { wrap } from '../inject.js';
import { fromBytes, randomBytes } from '../support.js';
import { g1, g2 } from './groth16.js';

const { Fp, Fr } = bn254.fields;

/** A key's points, which are in Montgomery form. */
function pointsOf(bytes, degree) {
  const values = fromBytes(bytes, 32).map((value) => Fp.div(value, Fp.create(2n ** 256n)));
  return Array.from({ length: values.length / (2 * degree) }, (_, index) => {
    const own = values.slice(2 * degree * index, 2 * degree * (index + 1));
    return degree === 1 ? g1(own) : g2([own.slice(0, 2), own.slice(2)]);
  });
}

/**
 * With the generator's output under its control, this shows that A = t·A₀, B = (B₀ + s·δ)/t and C = C₀ + s·A₀, where s and
 * t each come from 64 bytes of their own. A₀ and B₀ are what someone who guesses the witness could compute.
 */
export async function checkBlinding(zkey, wtns, prove) {
  const key = Object.fromEntries(sectionsOf(zkey));
  const witness = fromBytes(sectionsOf(wtns)[1][1], 32);
  const sum = (first, bases) => bases.reduce((sum, base, index) => sum.add(base.multiplyUnsafe(witness[index])), first);
  const fixed = (start, degree) => pointsOf(key[2].subarray(84 + start, 84 + start + 64 * degree), degree)[0];
  const [bareA, bareB, delta] = [
    sum(fixed(0, 1), pointsOf(key[5], 1)),
    sum(fixed(128, 2), pointsOf(key[7], 2)),
    fixed(448, 2),
  ];

  const bareCs = [];
  for (const seeds of [
    [1, 2],
    [3, 2],
    [1, 4],
  ]) {
    const draws = seeds.map((seed) => randomBytes(seed, 64));
    const [s, t] = draws.map((bytes) => (fromBytes(bytes, 64)[0] % (Fr.ORDER - 1n)) + 1n);
    using _ = wrap(crypto, 'getRandomValues', (_, array) => array.set(draws.shift()));
    const { proof } = await prove();
    assert.isEmpty(draws);
    assert.isTrue(g1(proof.pi_a).equals(bareA.multiplyUnsafe(t)), 'A');
    assert.isTrue(
      g2(proof.pi_b)
        .multiplyUnsafe(t)
        .equals(bareB.add(delta.multiplyUnsafe(s))),
      'B',
    );
    bareCs.push(g1(proof.pi_c).subtract(bareA.multiplyUnsafe(s)));
  }
  assert.isTrue(
    bareCs.every((point) => point.equals(bareCs[0])),
    'C',
  );
}
