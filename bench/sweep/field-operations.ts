// The table of operations on elements: how each is called, what it should give, and what it should cost.

import type { Field, Value, Vector } from 'primeshade';
import { power, reversedIndex } from '../../harness/numbers.js';
import type { Cost } from './case.js';
import { exponentiation, INVERSION, transform } from './counts.js';
import { type Element, type PeriodicOracle, type Sequence, SUBGROUP_PERIOD } from './periodic.js';

export type Elements = Vector<Uint8Array, Value>;

/** An operation that needs a power of two takes `rows` × `columns` elements, and any other takes `length`. */
export interface Shape {
  length: number;
  rows: number;
  columns: number;
}

export interface Operation {
  /** The first operand, and the second if there is one. */
  inputs: Uint8Array[];
  /** The field's method on arrays, if it has one. */
  onArrays?(a: Uint8Array, b: Uint8Array): Promise<Uint8Array>;
  onVectors(a: Elements, b: Elements): Elements;
  /** Of the result, if it differs from the first operand's. */
  length?: number;
  isRight(result: Element, index: number): boolean;
  /** By default, kernels read each input once and write the result once. */
  cost: Cost;
}

export interface Reduction {
  inputs: Uint8Array[];
  call(a: Elements, b: Elements): Promise<Value>;
  expected(): Element;
  products: number;
}

const [EXPONENT, SHIFT, LOG_BLOWUP] = [0x2b7e_1516n, 5n, 1];

export function operationsOf(F: Field<Value>, oracle: PeriodicOracle, { length: n, rows, columns }: Shape) {
  const { add, sub, mul, pow, lift, zero, one } = oracle.E;
  const p = F.modulus;
  const [[a, first], [b, second]] = [oracle.input(1, n), oracle.input(2, n)];
  const [, matrix] = oracle.input(1, rows * columns);
  const [repeating, repeatingMatrix] = oracle.input(3, rows * columns, SUBGROUP_PERIOD * columns);
  const z = oracle.input(4, 1)[0](0);
  const value: Value = F.degree > 1 ? z : (z[0] ?? 0n);

  /** `products` is for each element. */
  const entry = (
    inputs: Uint8Array[],
    calls: Pick<Operation, 'onArrays' | 'onVectors' | 'length'>,
    expected: Sequence,
    products = 0,
    depth = products,
  ): Operation => ({
    inputs,
    ...calls,
    isRight: (result, index) => String(result) === String(expected(index)),
    cost: { products: (products * (inputs[0]?.length ?? 0)) / F.byteLength, depth },
  });
  const binary = (name: 'add' | 'sub' | 'mul', products = 0) =>
    entry(
      [first, second],
      { onArrays: (x, y) => F[name](x, y), onVectors: (x, y) => x[name](y) },
      (i) => oracle.E[name](a(i), b(i)),
      products,
    );
  const unary = (name: 'neg' | 'negLazy' | 'square' | 'inv', expected: Sequence, products = 0, depth = products) =>
    entry([first], { onArrays: (x) => F[name](x), onVectors: (x) => x[name]() }, expected, products, depth);
  const resident = (onVectors: Operation['onVectors'], expected: Sequence, products = 0, depth = products) =>
    entry([first], { onVectors }, expected, products, depth);
  const made = (onVectors: () => Elements, expected: Sequence, products = 0): Operation => ({
    ...resident(onVectors, expected),
    cost: { moved: first.length, products: products * n, depth: products * levels },
  });
  /** Gives an entry of a matrix from its row, and from the same column of the input. */
  const byColumn =
    (input: Sequence, expected: (column: Sequence, row: number) => Element): Sequence =>
    (index) =>
      expected((row) => input(row * columns + (index % columns)), Math.floor(index / columns));
  const reversed = (row: number): number => Number(reversedIndex(row, rows));
  const transformed = (name: 'ntt' | 'intt', options: object, expected: Parameters<typeof byColumn>[1]) => {
    const all = { columns, ...options };
    const calls = { onArrays: (x: Uint8Array) => F[name](x, all), onVectors: (x: Elements) => x[name](all) };
    return entry([matrix], calls, byColumn(a, expected), butterflies, Math.log2(rows));
  };

  const levels = Math.log2(n);
  // A root of unity lies in the base field, so a product by it costs about one `degree`th of a whole one.
  const butterflies = transform(rows) / rows / F.degree;
  const extension = { columns, shift: SHIFT, logBlowup: LOG_BLOWUP };
  const [third, longer] = [Math.floor(n / 3), n + (n >> 1)];
  const negated: Sequence = (i) => sub(zero, a(i));

  const operations: Record<string, Operation> = {
    add: binary('add'),
    sub: binary('sub'),
    mul: binary('mul', 1),
    neg: unary('neg', negated),
    square: unary('square', (i) => mul(a(i), a(i)), 1),
    inv: {
      ...unary('inv', a, 3, INVERSION + 2 * levels),
      isRight: (result, i) => String(mul(result, a(i))) === String(one),
    },
    pow: entry(
      [first],
      { onArrays: (x) => F.pow(x, EXPONENT), onVectors: (x) => x.pow(EXPONENT) },
      (i) => pow(a(i), EXPONENT),
      exponentiation(EXPONENT),
    ),
    scale: entry(
      [first],
      { onArrays: (x) => F.scale(x, value), onVectors: (x) => x.scale(value) },
      (i) => mul(a(i), z),
      1,
    ),
    ntt: transformed('ntt', {}, (column, row) => oracle.evaluate(column, rows, lift(oracle.root(rows, row)))),
    'ntt-coset-reversed': transformed('ntt', { shift: SHIFT, outputOrder: 'bit-reversed' }, (column, row) =>
      oracle.evaluate(column, rows, lift(SHIFT * oracle.root(rows, reversed(row)))),
    ),
    intt: transformed('intt', {}, (column, row) =>
      mul(oracle.evaluate(column, rows, lift(oracle.root(rows, rows - row))), lift(oracle.inverseOfOrder(rows))),
    ),
    lde: entry(
      [repeatingMatrix],
      {
        onArrays: (x) => F.lde(x, extension),
        onVectors: (x) => x.lde(extension),
        length: (rows * columns) << LOG_BLOWUP,
      },
      byColumn(repeating, (column, row) =>
        oracle.interpolate(column, rows, SHIFT * oracle.root(rows << LOG_BLOWUP, row)),
      ),
      (1 + 2 ** LOG_BLOWUP) * butterflies,
      2 * Math.log2(rows),
    ),
    'add-value': resident(
      (x) => x.add(value),
      (i) => add(a(i), z),
    ),
    'sub-value': resident(
      (x) => x.sub(value),
      (i) => sub(a(i), z),
    ),
    'mul-value': resident(
      (x) => x.mul(value),
      (i) => mul(a(i), z),
      1,
    ),
    'prefix-sum': resident(
      (x) => x.prefixSum(),
      (i) => oracle.evaluate(a, i + 1, one),
    ),
    'prefix-product': resident(
      (x) => x.prefixProduct(),
      (i) => oracle.product(a, i + 1),
      2,
      2 * levels,
    ),
    'divide-by-linear': resident(
      (x) => x.divideByLinear(value),
      (i) => oracle.evaluate((j) => a(i + 1 + j), n - 1 - i, z),
      2,
      2 * levels,
    ),
    rotate: resident(
      (x) => x.rotate(third),
      (i) => a((i + third) % n),
    ),
    'bit-reverse': entry(
      [matrix],
      { onVectors: (x) => x.bitReverse({ columns }) },
      byColumn(a, (column, row) => column(reversed(row))),
    ),
    slice: entry([first], { onVectors: (x) => x.slice(0, 3 * third, 3), length: third }, (i) => a(3 * i)),
    resize: entry([first], { onVectors: (x) => x.resize(longer), length: longer }, (i) => (i < n ? a(i) : zero)),
    clone: resident((x) => x.clone(), a),
    fill: made(
      () => F.fill(n, value),
      () => z,
    ),
    powers: made(
      () => F.powers(value, n),
      (i) => pow(z, BigInt(i)),
      1,
    ),
  };
  if (F.degree === 1) {
    const isRootOf = (root: bigint, square: bigint): boolean =>
      root === 0n ? power(square, (p - 1n) / 2n, p) === p - 1n : (root * root) % p === square && 2n * root < p;
    // Tonelli and Shanks's method takes about s²/4 more squarings, where 2^s divides p − 1.
    const twoAdicity = Math.log2(Number((p - 1n) & (1n - p)));
    operations['neg-lazy'] = {
      ...unary('negLazy', negated),
      isRight: (result, i) => String(add(result, a(i))) === String(zero),
    };
    operations.sqrt = {
      ...resident((x) => x.sqrt(), a, exponentiation(p) + twoAdicity ** 2 / 4),
      isRight: ([root = 0n], i) => isRootOf(root, a(i)[0] ?? 0n),
    };
  }

  const reductions: Record<string, Reduction> = {
    sum: { inputs: [first], call: (x) => x.sum(), expected: () => oracle.evaluate(a, n, one), products: 0 },
    dot: {
      inputs: [first, second],
      call: (x, y) => x.dot(y),
      expected: () => oracle.evaluate((i) => mul(a(i), b(i)), n, one),
      products: n,
    },
    evaluate: {
      inputs: [first],
      call: (x) => x.evaluate(value),
      expected: () => oracle.evaluate(a, n, z),
      products: n,
    },
  };
  return { operations, reductions };
}
