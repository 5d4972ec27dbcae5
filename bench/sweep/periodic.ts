// Vectors that repeat, so that BigInt gives any element of a sum, a scan or a transform in a few dozen steps.

import { type Extension, extensionOf } from '../../harness/extension.js';
import { bytesOfNumbers, numberAt, power, randomBytes } from '../../harness/numbers.js';
import { itemAt } from './case.js';

export type Element = bigint[];
export type Sequence = (index: number) => Element;

/** An odd prime, so that no index which is wrong by a power of two finds the right value. */
const PERIOD = 31;
/** Values with this period are those of a polynomial with so many terms, whose extension is then known. */
export const SUBGROUP_PERIOD = 16;

export class PeriodicOracle {
  readonly E: Extension;
  readonly #p: bigint;
  readonly #degree: number;
  readonly #coefficientBytes: number;
  readonly #generator: bigint;

  /** The roots of unity are powers of `generator`. */
  constructor(field: { modulus: bigint; degree: number; byteLength: number }, generator: bigint) {
    this.E = extensionOf(field.modulus, field.degree);
    this.#p = field.modulus;
    this.#degree = field.degree;
    this.#coefficientBytes = field.byteLength / field.degree;
    this.#generator = generator;
  }

  elementAt(bytes: Uint8Array, index: number): Element {
    const size = this.#coefficientBytes;
    const element = itemAt(bytes, index, this.#degree * size);
    return Array.from({ length: this.#degree }, (_, place) => numberAt(element, place, size));
  }

  /** Seeded elements and their bytes. */
  input(seed: number, length: number, period = PERIOD): [Sequence, Uint8Array] {
    const [size, count] = [this.#coefficientBytes, period * this.#degree];
    const random = randomBytes(seed, count * size);
    const pattern = Array.from({ length: count }, (_, index) => numberAt(random, index, size) % this.#p);
    const bytes = new Uint8Array(length * this.#degree * size);
    bytes.set(bytesOfNumbers(pattern, size).subarray(0, bytes.length));
    for (let filled = count * size; filled < bytes.length; filled *= 2) bytes.copyWithin(filled, 0, filled);
    const startOf = (index: number): number => (index % period) * this.#degree;
    return [(index) => pattern.slice(startOf(index), startOf(index) + this.#degree), bytes];
  }

  /** ω^exponent, where ω has this order. */
  root(order: number, exponent: number): bigint {
    return power(this.#generator, ((this.#p - 1n) / BigInt(order)) * BigInt(exponent), this.#p);
  }

  /** 1/n for a power of two that divides p − 1. */
  inverseOfOrder(order: number): bigint {
    return this.#p - (this.#p - 1n) / BigInt(order);
  }

  /** Σ terms(i)·z^i for i below `count`. */
  evaluate(terms: Sequence, count: number, z: Element): Element {
    const { add, mul, pow, zero } = this.E;
    const horner = (length: number): Element => {
      let total = zero;
      for (let index = length - 1; index >= 0; index--) total = add(mul(total, z), terms(index));
      return total;
    };
    // Each bit of the count of whole periods puts a block of that many before the rest.
    let [total, block, step] = [horner(count % PERIOD), horner(PERIOD), pow(z, BigInt(PERIOD))];
    for (let periods = Math.floor(count / PERIOD); periods > 0; periods >>= 1) {
      if (periods & 1) total = add(block, mul(step, total));
      [block, step] = [add(block, mul(step, block)), mul(step, step)];
    }
    return total;
  }

  /** Π terms(i) for i below `count`. */
  product(terms: Sequence, count: number): Element {
    const { mul, pow, one } = this.E;
    const ofFirst = (length: number): Element => Array.from({ length }, (_, index) => terms(index)).reduce(mul, one);
    return mul(pow(ofFirst(PERIOD), BigInt(Math.floor(count / PERIOD))), ofFirst(count % PERIOD));
  }

  /** The value at x of the polynomial that has these `rows` values on the subgroup, with `SUBGROUP_PERIOD`. */
  interpolate(values: Sequence, rows: number, x: bigint): Element {
    const { add, mul, lift, zero } = this.E;
    const y = power(x, BigInt(rows / SUBGROUP_PERIOD), this.#p);
    let total = zero;
    for (let row = 0; row < SUBGROUP_PERIOD; row++) {
      // Lagrange's weight is the mean of the first powers of y/ω^row.
      const ratio = y * this.root(SUBGROUP_PERIOD, SUBGROUP_PERIOD - row);
      let weight = 0n;
      for (let term = 0; term < SUBGROUP_PERIOD; term++) weight = (weight * ratio + 1n) % this.#p;
      total = add(total, mul(values(row), lift(weight)));
    }
    return mul(total, lift(this.inverseOfOrder(SUBGROUP_PERIOD)));
  }
}
