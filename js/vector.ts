import { integerHex, naturalHex } from './arguments.js';
import { type ArrayMaker, bytesOf, type Data } from './arrays.js';
import { PrimeshadeError } from './errors.js';
import { RawBinary, type RawVector } from './generated/glue.js';
import { Handles } from './handles.js';
import { type LdeOptions, type NttOptions, rawTransform } from './transform.js';

/** @internal */
export const vectors = new Handles<RawVector>('Vector');

/** @internal The Vectors that belong to a tree. */
export const readOnlyVectors = new WeakSet<Vector>();

/** @internal */
export let makerOf: <T extends Data>(vector: Vector<T>) => ArrayMaker<T>;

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

  static {
    makerOf = (vector) => vector.#make;
  }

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
    writable(this).neg();
    return this;
  }

  /**
   * Negates without reducing: each stored x becomes k·p − x, plus p if that is negative, where k·p is
   * the largest multiple of p that fits an element.
   */
  negLazy(): this {
    writable(this).negLazy();
    return this;
  }

  /** Inverts each element, at about three multiplications each. Zeros stay zero. */
  inv(): this {
    writable(this).inv();
    return this;
  }

  /** Raises each element to a power that is not negative. 0^0 is 1. */
  pow(exponent: bigint): this {
    writable(this).pow(naturalHex('exponent', exponent));
    return this;
  }

  /** Multiplies each element by a plain value. */
  scale(factor: bigint): this {
    writable(this).scale(integerHex('factor', factor));
    return this;
  }

  /** Turns n coefficients x into the values X[k] = Σ x[j]·(shift·ω^k)^j. n is a power of two. */
  ntt(options?: NttOptions): this {
    const transform = rawTransform('ntt', options);
    writable(this).transform(transform);
    return this;
  }

  /** Undoes `ntt` with the same shift, 1/n included. */
  intt(options?: NttOptions): this {
    const transform = rawTransform('intt', options);
    writable(this).transform(transform);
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

  /** Frees the Vector's memory. Reads in progress still finish. A tree's evaluations go only with the tree. */
  dispose(): void {
    if (!readOnlyVectors.has(this)) vectors.release(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

function combine<V extends Vector>(vector: V, operation: RawBinary, other: Vector): V {
  if (other === vector) writable(vector).combineWithItself(operation);
  else writable(vector).combine(operation, vectors.of(other, 'the operand'));
  return vector;
}

function writable(vector: Vector): RawVector {
  const raw = vectors.of(vector);
  if (!readOnlyVectors.has(vector)) return raw;
  throw new PrimeshadeError('invalid-input', "a tree's evaluations are read-only; expected a clone() of them");
}
