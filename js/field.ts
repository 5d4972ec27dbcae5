import { count, integerHex, invalid, naturalHex, optionsOf } from './arguments.js';
import { bytesOf, type Data, drain, inputBytes, type Like, makerLike, newBuffer } from './arrays.js';
import { decode, type Encoding, type EncodingOptions, encode, encodingFlags } from './encoding.js';
import { RawBinary, type RawContext, type RawField, type RawVector } from './generated/glue.js';
import { Handles } from './handles.js';
import { type LdeOptions, type NttOptions, rawTransform } from './transform.js';
import { type Value, type ValueLike, valueText } from './values.js';
import { makerOf, Vector, vectors } from './vector.js';

/** The fields that have a name. */
export type FieldName =
  | 'goldilocks'
  | 'babybear'
  | 'koalabear'
  | `${'bn254' | 'bls12_381' | 'bls12_377' | 'secp256k1' | 'pallas'}.${'fp' | 'fr'}`;

/** How a field's elements are encoded, and which roots of unity its transforms use. */
export interface FieldOptions extends EncodingOptions {
  /** A plain value of order 2^m. A transform of n rows uses root^(2^m / n). */
  root?: bigint | undefined;
}

/** @internal */
export const fields = new Handles<RawField>('Field');

/** @internal */
export function openField(context: RawContext, nameOrPrime: unknown, options: unknown): Field {
  const isName = typeof nameOrPrime === 'string';
  if (!isName && typeof nameOrPrime !== 'bigint') {
    throw invalid('the field', nameOrPrime, "a name such as 'goldilocks', or a prime as a bigint");
  }
  const given = optionsOf(options, ['endian', 'montgomery', 'root']);
  const [bigEndian, montgomery] = encodingFlags(given);
  const root = given.root === undefined ? undefined : integerHex('root', given.root);
  const text = isName ? nameOrPrime : naturalHex('the modulus', nameOrPrime);
  return new Field(context.field(text, isName, bigEndian, montgomery, root));
}

const makeBytes = (byteLength: number): Uint8Array<ArrayBuffer> => new Uint8Array(newBuffer(byteLength));

/**
 * A prime field or an extension, with one encoding. `V` is the type of a plain value.
 *
 * Every bit pattern is a valid input and stands for its residue. Every result is below the modulus,
 * except those of `negLazy`. Inputs are never changed, and may be reused as soon as a call returns.
 */
export class Field<V extends Value = bigint> {
  /** The prime p. */
  readonly modulus: bigint;
  /** The coefficients in an element, which is 1 in a prime field. */
  readonly degree: number;
  /** The bytes of one element: the modulus's size, rounded up to whole 32-bit words, for each coefficient. */
  readonly byteLength: number;
  readonly #encoding: Encoding;

  /** @internal */
  constructor(raw: RawField) {
    fields.adopt(this, raw);
    this.modulus = BigInt(raw.modulus());
    this.degree = raw.degree();
    this.byteLength = raw.byteLength();
    this.#encoding = {
      modulus: this.modulus,
      byteLength: this.byteLength / this.degree,
      degree: this.degree,
      bigEndian: raw.isBigEndian(),
      factor: BigInt(raw.encodingFactor(false)),
      inverseFactor: BigInt(raw.encodingFactor(true)),
    };
  }

  /**
   * The extension that Plonky3 takes its challenges from: x² = 7 over Goldilocks, x⁴ = 11 over BabyBear, and x⁴ = 3 over
   * KoalaBear. An element is its coefficients in a row, lowest first, each in this field's encoding.
   */
  extension(): Field<bigint[]> {
    return new Field(fields.of(this).extension());
  }

  /** The residues of these plain values, in this field's encoding. */
  encode(
    values: V extends bigint ? readonly bigint[] | BigUint64Array : readonly (readonly bigint[])[],
  ): Uint8Array<ArrayBuffer> {
    fields.of(this);
    return encode(this.#encoding, values);
  }

  /** The plain, canonical values of data in this field's encoding. */
  decode(data: Data): V[] {
    const bytes = bytesOf('data', data);
    fields.of(this).countElements(bytes.length);
    return decode(this.#encoding, bytes) as V[];
  }

  /** An optional warm-up: compiles the element-wise kernels and transforms, and resolves once they pass their self-tests. */
  async ready(): Promise<void> {
    await fields.of(this).ready();
  }

  /** Copies elements to the GPU, where they stay until the Vector is disposed. */
  upload<T extends Data>(data: T): Vector<Like<T>, V> {
    return new Vector(fields.of(this).upload(inputBytes('data', data)), makerLike('data', data));
  }

  /** A new Vector, in which every element is this plain value. */
  fill(length: number, value: ValueLike<V>): Vector<Uint8Array<ArrayBuffer>, V> {
    return new Vector(fields.of(this).fill(count('length', length, 0), valueText('the value', value)), makeBytes);
  }

  /** A new Vector of 1, base, base² and so on. */
  powers(base: ValueLike<V>, length: number): Vector<Uint8Array<ArrayBuffer>, V> {
    return new Vector(fields.of(this).powers(valueText('the base', base), count('length', length, 0)), makeBytes);
  }

  /** A new Vector of this extension, with the elements of one of its base field. */
  lift<T extends Data>(scalars: Vector<T>): Vector<T, V> {
    return new Vector(fields.of(this).lift(vectors.of(scalars, 'the operand')), makerOf(scalars));
  }

  /** a + b, element by element. */
  add<T extends Data>(a: T, b: Data): Promise<Like<T>> {
    return binary(this, RawBinary.Add, a, b);
  }

  /** a − b, element by element. */
  sub<T extends Data>(a: T, b: Data): Promise<Like<T>> {
    return binary(this, RawBinary.Sub, a, b);
  }

  /** a·b, element by element. */
  mul<T extends Data>(a: T, b: Data): Promise<Like<T>> {
    return binary(this, RawBinary.Mul, a, b);
  }

  /** The negation of each element. */
  neg<T extends Data>(a: T): Promise<Like<T>> {
    return unary(this, a, (vector) => vector.neg());
  }

  /** The unreduced negation of each element: see {@link Vector.negLazy}. */
  negLazy<T extends Data>(a: T): Promise<Like<T>> {
    return unary(this, a, (vector) => vector.negLazy());
  }

  /** The square of each element. */
  square<T extends Data>(a: T): Promise<Like<T>> {
    return unary(this, a, (vector) => vector.combineWithItself(RawBinary.Mul));
  }

  /** The inverse of each element, and zero for zero. */
  async inv<T extends Data>(a: T): Promise<Like<T>> {
    return drain(fields.of(this).inverted(inputBytes('a', a)), makerLike('a', a));
  }

  /** Each element to a power that is not negative. 0^0 is 1. */
  pow<T extends Data>(a: T, exponent: bigint): Promise<Like<T>> {
    return unary(this, a, (vector) => vector.pow(naturalHex('exponent', exponent)));
  }

  /** Each element times a plain value. */
  scale<T extends Data>(a: T, factor: ValueLike<V>): Promise<Like<T>> {
    return unary(this, a, (vector) => vector.combineWithValue(RawBinary.Mul, 'factor', valueText('factor', factor)));
  }

  /** Turns n coefficients x into the values X[k] = Σ x[j]·(shift·ω^k)^j. n is a power of two. */
  ntt<T extends Data>(a: T, options?: NttOptions<V>): Promise<Like<T>> {
    return transformed(this, 'ntt', a, options);
  }

  /** Undoes `ntt` with the same shift, 1/n included. */
  intt<T extends Data>(a: T, options?: NttOptions<V>): Promise<Like<T>> {
    return transformed(this, 'intt', a, options);
  }

  /** Takes a polynomial's values on the subgroup of order n, and gives those on shift times that of n·2^logBlowup. */
  lde<T extends Data>(a: T, options: LdeOptions<V>): Promise<Like<T>> {
    return transformed(this, 'lde', a, options);
  }
}

async function unary<T extends Data>(field: Field<Value>, a: T, apply: (vector: RawVector) => void): Promise<Like<T>> {
  return drain(fields.of(field).upload(inputBytes('a', a)), makerLike('a', a), apply);
}

async function binary<T extends Data>(field: Field<Value>, operation: RawBinary, a: T, b: Data): Promise<Like<T>> {
  return drain(fields.of(field).combined(operation, inputBytes('a', a), inputBytes('b', b)), makerLike('a', a));
}

async function transformed<T extends Data>(
  field: Field<Value>,
  kind: 'ntt' | 'intt' | 'lde',
  a: T,
  options: unknown,
): Promise<Like<T>> {
  return drain(fields.of(field).transformed(inputBytes('a', a), rawTransform(kind, options)), makerLike('a', a));
}
