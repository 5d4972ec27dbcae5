import { assert } from 'chai';
import { extensionOf } from '../../../harness/extension.ts';
import { bitReversed, fromBytes, power, randomNumbers, range, same, toBytes } from '../support.js';

/** Uploads and checks for a field or an extension. To them every element is a list of coefficients. */
function fixtureFor(F, { endian, montgomery } = {}) {
  const [p, size] = [F.modulus, F.byteLength / F.degree];
  const radix = montgomery ? 2n ** BigInt(8 * size) % p : 1n;
  const inverseRadix = power(radix, p - 2n, p);
  return {
    ...extensionOf(p, F.degree),
    plain: (element) => (F.degree === 1 ? element[0] : element),
    /** Any bit patterns, and p itself near the end. */
    random(seed, length, field = F) {
      const stored = randomNumbers(seed, length * field.degree, size);
      if (length > 9) stored.fill(p, -3 * field.degree, -2 * field.degree);
      const values = stored.map((value) => (value * inverseRadix) % p);
      const elements = range(length).map((index) => values.slice(index * field.degree, (index + 1) * field.degree));
      return [field.upload(toBytes(stored, size, endian)), elements];
    },
    /** Disposes of the Vector. */
    async holds(name, vector, elements) {
      using owned = vector;
      const expected = elements.flat().map((value) => (value * radix) % p);
      same(fromBytes(await owned.read(), size, endian), expected, name);
    },
  };
}

function running(elements, first, advance) {
  let state = first;
  return elements.map((element) => {
    state = advance(state, element);
    return state;
  });
}

/** Every polynomial operation, against BigInt. */
export async function checkPolynomials(F, length, options) {
  const { add, holds, mul, one, plain, random, sub, zero } = fixtureFor(F, options);
  const [[vector, a], [other, b], [unused, [z]]] = [random(1, length), random(2, length), random(3, 1)];
  const horner = (point) => running(a.toReversed(), zero, (state, term) => add(mul(state, point), term));

  assert.deepEqual(await vector.sum(), plain(a.reduce(add, zero)));
  assert.deepEqual(await vector.dot(other), plain(a.reduce((sum, term, i) => add(sum, mul(term, b[i])), zero)));
  await holds('prefixSum', vector.clone().prefixSum(), running(a, zero, add));
  await holds('prefixProduct', vector.clone().prefixProduct(), running(a, one, mul));
  for (const point of [z, zero]) {
    const states = [zero, ...horner(point)];
    assert.deepEqual(await vector.evaluate(plain(point)), plain(states.pop()));
    await holds('divideByLinear', vector.clone().divideByLinear(plain(point)), states.reverse());
    const powers = [one, ...running(a, one, (state) => mul(state, point))].slice(0, length);
    await holds('powers', F.powers(plain(point), length), powers);
    await holds('fill', F.fill(length, plain(point)), Array(length).fill(point));
  }
  await holds(
    'sub and add',
    vector.clone().sub(plain(z)).add(-1n),
    a.map((term) => sub(sub(term, z), one)),
  );

  const rotated = a.map((_, index) => a[(index + 7 * length - 5) % length]);
  await holds('rotate', vector.clone().rotate(-5), rotated);
  await holds(
    'slice',
    vector.slice(1, undefined, 3),
    a.filter((_, index) => index % 3 === 1),
  );
  const padded = range(2 * 128).map((index) => a[index] ?? zero);
  await holds('bitReverse', vector.resize(padded.length).bitReverse({ columns: 2 }), bitReversed(padded, 2));
  for (const each of [vector, other, unused]) each.dispose();
}

/** An extension's element-wise operations, and those with operands from its base field. */
export async function checkExtension(base, length, options) {
  const E = base.extension();
  const { add, holds, lift, mul, one, pow, random, sub, zero } = fixtureFor(E, options);
  const [[vector, a], [other, b], [scalars, words]] = [random(1, length), random(2, length), random(3, length, base)];
  const [s, z] = [words.map(([scalar]) => lift(scalar)), b[0]];

  for (const [name, answer] of Object.entries({ add, sub, mul })) {
    await holds(
      name,
      vector.clone()[name](other),
      a.map((term, i) => answer(term, b[i])),
    );
    await holds(
      `${name} with the base field`,
      vector.clone()[name](scalars),
      a.map((term, i) => answer(term, s[i])),
    );
    await holds(
      `${name} with a value`,
      vector.clone()[name](z),
      a.map((term) => answer(term, z)),
    );
  }
  await holds('lift', E.lift(scalars), s);
  await holds(
    'pow',
    vector.clone().scale(-3n).pow(5n),
    a.map((term) => pow(mul(term, lift(-3n)), 5n)),
  );
  await holds(
    'inv',
    vector.clone().inv().mul(vector),
    a.map((term) => (term.some(Boolean) ? one : zero)),
  );
  await holds('encode', E.upload(E.encode(a)), a);
  assert.deepEqual(E.decode(await vector.read()), a);
  assert.deepEqual(
    await vector.dot(scalars),
    a.reduce((sum, term, i) => add(sum, mul(term, s[i])), zero),
  );
  assert.deepEqual(
    await scalars.evaluate(z),
    s.reduceRight((sum, term) => add(mul(sum, z), term), zero),
  );

  // The values of a[0] + a[1]·x at ±shift.
  for (const shift of [5n, z]) {
    const term = mul(a[1], shift === z ? z : lift(shift));
    await holds('ntt', vector.slice(0, 2).ntt({ shift }), [add(a[0], term), sub(a[0], term)]);
  }
  for (const each of [vector, other, scalars]) each.dispose();
}
