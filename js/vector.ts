import { count, invalid, naturalHex, optionsOf, tagOf } from './arguments.js';
import { type ArrayMaker, bytesOf, type Data } from './arrays.js';
import { PrimeshadeError } from './errors.js';
import { RawBinary, type RawVector } from './generated/glue.js';
import { Handles } from './handles.js';
import { type LdeOptions, type NttOptions, rawTransform } from './transform.js';
import { parseValue, type Value, type ValueLike, valueText } from './values.js';

/** The shape of a bit reversal. */
export interface BitReverseOptions {
  /** Takes the data as a row-major matrix of so many columns, whose rows move whole. The default is 1. */
  columns?: number | undefined;
}

type AnyVector = Vector<Data, Value>;

/** No Vector is longer, so any larger step takes just the first element too. */
const LONGEST_STEP = 2 ** 30;

/** @internal */
export const vectors = new Handles<RawVector>('Vector');

/** @internal The Vectors that belong to a tree. */
export const readOnlyVectors = new WeakSet<AnyVector>();

/** @internal */
export let makerOf: <T extends Data>(vector: Vector<T, Value>) => ArrayMaker<T>;

/**
 * Field elements that stay on the GPU. `T` is the class of array that `read` gives, and `V` the type of a
 * plain value.
 *
 * Operations queue their work, change the Vector in place and return it. They throw for bad input, and
 * then change nothing. A fault on the GPU rejects the `read` that depends on it.
 */
export class Vector<T extends Data = Data, V extends Value = bigint> {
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

  /** Adds the other Vector's elements, or one plain value, to these. In an extension, either may be in the base field. */
  add(other: Vector<Data, V | bigint> | ValueLike<V>): this {
    return combine(this, RawBinary.Add, other);
  }

  /** Subtracts an operand like `add`'s from these elements. */
  sub(other: Vector<Data, V | bigint> | ValueLike<V>): this {
    return combine(this, RawBinary.Sub, other);
  }

  /** Multiplies these elements by an operand like `add`'s. */
  mul(other: Vector<Data, V | bigint> | ValueLike<V>): this {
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
   * the largest multiple of p that fits an element. An extension does not have it.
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
  scale(factor: ValueLike<V>): this {
    const text = valueText('factor', factor);
    writable(this).combineWithValue(RawBinary.Mul, 'factor', text);
    return this;
  }

  /** Replaces each element by its smaller square root, or by zero if it has none. An extension does not have it. */
  sqrt(): this {
    writable(this).sqrt();
    return this;
  }

  /** Replaces each element by the sum of itself and all before it. */
  prefixSum(): this {
    writable(this).prefixSum();
    return this;
  }

  /** Replaces each element by the product of itself and all before it. */
  prefixProduct(): this {
    writable(this).prefixProduct();
    return this;
  }

  /** Replaces the coefficients of f, lowest first, by those of (f(x) − f(point))/(x − point) and a last zero. */
  divideByLinear(point: ValueLike<V>): this {
    const text = valueText('the point', point);
    writable(this).divideByLinear(text);
    return this;
  }

  /** Makes element i the old element (i + offset) mod length. */
  rotate(offset: number | bigint): this {
    if (typeof offset !== 'bigint' && !Number.isInteger(offset)) throw invalid('offset', offset, 'a whole number');
    writable(this).rotate(Number(BigInt(offset) % BigInt(this.length || 1)));
    return this;
  }

  /** Moves each of a power of two of rows to the index whose bits are those of its own, reversed. */
  bitReverse(options?: BitReverseOptions): this {
    const { columns = 1 } = optionsOf(options, ['columns']);
    writable(this).bitReverse(count('columns', columns, 1, 2 ** 32 - 1));
    return this;
  }

  /** Turns n coefficients x into the values X[k] = Σ x[j]·(shift·ω^k)^j. n is a power of two. */
  ntt(options?: NttOptions<V>): this {
    const transform = rawTransform('ntt', options);
    writable(this).transform(transform);
    return this;
  }

  /** Undoes `ntt` with the same shift, 1/n included. */
  intt(options?: NttOptions<V>): this {
    const transform = rawTransform('intt', options);
    writable(this).transform(transform);
    return this;
  }

  /**
   * Takes these as a polynomial's values on the subgroup of order n, and gives its values on shift times
   * the subgroup of order n·2^logBlowup, as a new Vector.
   */
  lde(options: LdeOptions<V>): Vector<T, V> {
    const transform = rawTransform('lde', options);
    return new Vector(vectors.of(this).transformed(transform), this.#make);
  }

  /**
   * A new Vector of every `step`th element, from `start` to just before `end`. As in an array's `slice`, a negative index
   * counts from the end, and one beyond the Vector stops there. A negative step goes backwards, by default from the last.
   */
  slice(start?: number, end?: number, step = 1): Vector<T, V> {
    const raw = vectors.of(this);
    if (!Number.isInteger(step) || step === 0) throw invalid('step', step, 'a whole number that is not 0');
    // Going backwards, an index stands for the boundary after its element.
    const boundary = (name: string, index: number | undefined, otherwise: number): number => {
      if (index === undefined) return otherwise;
      if (!Number.isInteger(index) && index !== Infinity && index !== -Infinity)
        throw invalid(name, index, 'a whole number');
      return clamp((index < 0 ? index + this.length : index) + (step < 0 ? 1 : 0), 0, this.length);
    };
    const [low, high] =
      step > 0
        ? [boundary('start', start, 0), boundary('end', end, this.length)]
        : [boundary('end', end, 0), boundary('start', start, this.length)];
    return new Vector(raw.slice(low, Math.max(low, high), clamp(step, -LONGEST_STEP, LONGEST_STEP)), this.#make);
  }

  /** A new Vector of this length: these elements, cut or padded with zeros. */
  resize(length: number): Vector<T, V> {
    return new Vector(vectors.of(this).resize(count('length', length, 0)), this.#make);
  }

  /** A copy that changes independently. */
  clone(): Vector<T, V> {
    return new Vector(vectors.of(this).duplicate(), this.#make);
  }

  /** The sum of the elements as they are now. */
  async sum(): Promise<V> {
    return parseValue(await vectors.of(this).sum());
  }

  /** The sum of each element times the other Vector's, which may be in an extension's base field. */
  async dot(other: Vector<Data, V | bigint>): Promise<V> {
    return parseValue(await vectors.of(this).dot(vectors.of(other, 'the operand')));
  }

  /** The value at a point of the polynomial with these coefficients, lowest first. */
  evaluate(point: bigint): Promise<V>;
  /** The same at a point of the extension. */
  evaluate(point: readonly bigint[]): Promise<bigint[]>;
  evaluate(point: ValueLike<V>): Promise<V>;
  async evaluate(point: unknown): Promise<Value> {
    const text = valueText('the point', point);
    return parseValue(await vectors.of(this).evaluate(text));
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

const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

function combine<Self extends AnyVector>(vector: Self, operation: RawBinary, other: unknown): Self {
  if (other === vector) writable(vector).combineWithItself(operation);
  else if (tagOf(other) === 'Vector') writable(vector).combine(operation, vectors.of(other, 'the operand'));
  else if (typeof other === 'bigint' || Array.isArray(other)) {
    const text = valueText('the operand', other);
    writable(vector).combineWithValue(operation, 'the operand', text);
  } else throw invalid('the operand', other, 'a Vector, or a plain value such as 1n');
  return vector;
}

function writable(vector: AnyVector): RawVector {
  const raw = vectors.of(vector);
  if (!readOnlyVectors.has(vector)) return raw;
  throw new PrimeshadeError('invalid-input', "a tree's evaluations are read-only; expected a clone() of them");
}
