import { integerHex, naturalHex } from './arguments.js';
import { type ArrayMaker, bytesOf, type Data } from './arrays.js';
import { RawBinary, type RawVector } from './generated/glue.js';
import { Handles } from './handles.js';
import { type LdeOptions, type NttOptions, rawTransform } from './transform.js';

/** @internal */
export const vectors = new Handles<RawVector>('Vector');

/**
 * Field elements that stay on the GPU. `T` is the class of array that `read` gives.
 *
 * Operations queue their work, change the Vector in place and return it. They throw for bad input, and
 * then change nothing. A fault on the GPU rejects the `read` that depends on it.
 */
export class Vector<T extends Data = Data> {
  /** The count of elements. */
  readonly length: number;
  readonly #make: ArrayMaker<T>;

  /** @internal */
  constructor(raw: RawVector, make: ArrayMaker<T>) {
    vectors.adopt(this, raw);
    this.length = raw.length();
    this.#make = make;
  }

  /** Adds the other Vector's elements to these. */
  add(other: Vector): this {
    return combine(this, RawBinary.Add, other);
  }

  /** Subtracts the other Vector's elements from these. */
  sub(other: Vector): this {
    return combine(this, RawBinary.Sub, other);
  }

  /** Multiplies these elements by the other Vector's. */
  mul(other: Vector): this {
    return combine(this, RawBinary.Mul, other);
  }

  /** Squares each element. */
  square(): this {
    return combine(this, RawBinary.Mul, this);
  }

  /** Negates each element. */
  neg(): this {
    vectors.of(this).neg();
    return this;
  }

  /**
   * Negates without reducing: each stored x becomes k·p − x, plus p if that is negative, where k·p is
   * the largest multiple of p that fits an element.
   */
  negLazy(): this {
    vectors.of(this).negLazy();
    return this;
  }

  /** Inverts each element, at about three multiplications each. Zeros stay zero. */
  inv(): this {
    vectors.of(this).inv();
    return this;
  }

  /** Raises each element to a power that is not negative. 0^0 is 1. */
  pow(exponent: bigint): this {
    vectors.of(this).pow(naturalHex('exponent', exponent));
    return this;
  }

  /** Multiplies each element by a plain value. */
  scale(factor: bigint): this {
    vectors.of(this).scale(integerHex('factor', factor));
    return this;
  }

  /** Turns n coefficients x into the values X[k] = Σ x[j]·(shift·ω^k)^j. n is a power of two. */
  ntt(options?: NttOptions): this {
    const transform = rawTransform('ntt', options);
    vectors.of(this).transform(transform);
    return this;
  }

  /** Undoes `ntt` with the same shift, 1/n included. */
  intt(options?: NttOptions): this {
    const transform = rawTransform('intt', options);
    vectors.of(this).transform(transform);
    return this;
  }

  /**
   * Takes these as a polynomial's values on the subgroup of order n, and gives its values on shift times
   * the subgroup of order n·2^logBlowup, as a new Vector.
   */
  lde(options: LdeOptions): Vector<T> {
    const transform = rawTransform('lde', options);
    return new Vector(vectors.of(this).transformed(transform), this.#make);
  }

  /** A copy that changes independently. */
  clone(): Vector<T> {
    return new Vector(vectors.of(this).duplicate(), this.#make);
  }

  /** Gives the elements as they are now, in the class that was uploaded. */
  read(): Promise<T>;
  /** Fills an array of exactly the Vector's size with the elements as they are now. */
  read<Into extends Data>(into: Into): Promise<Into>;
  async read(into?: Data): Promise<Data> {
    const raw = vectors.of(this);
    const result = into === undefined ? this.#make(raw.byteLength()) : into;
    await raw.read(bytesOf('into', result));
    return result;
  }

  /** Frees the Vector's memory. Work and reads that were already asked for still finish. */
  dispose(): void {
    vectors.release(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

function combine<V extends Vector>(vector: V, operation: RawBinary, other: Vector): V {
  if (other === vector) vectors.of(vector).combineWithItself(operation);
  else vectors.of(vector).combine(operation, vectors.of(other, 'the operand'));
  return vector;
}
