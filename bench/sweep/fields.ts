// Fields and Vectors: a wide field, Goldilocks, a 31-bit field and an extension.

import type { Context, Field, Value } from 'primeshade';
import { bytesOfNumbers } from '../../harness/numbers.js';
import { type Area, awaited, type Case, fewIndices, sameBytes } from './case.js';
import { type Elements, type Operation, operationsOf, type Shape } from './field-operations.js';
import { type Element, PeriodicOracle } from './periodic.js';

/** `generator` gives the default roots of unity, and `large` is a length. */
const FIELDS = [
  { name: 'bn254.fr', generator: 5n, large: 2 ** 19, isExtended: false },
  { name: 'goldilocks', generator: 7n, large: 2 ** 21, isExtended: false },
  { name: 'babybear', generator: 31n, large: 2 ** 21, isExtended: false },
  { name: 'koalabear', generator: 3n, large: 2 ** 19, isExtended: true },
] as const;

const column = (length: number): Shape => ({ length, rows: length, columns: 1 });
const shapesUpTo = (large: number): Shape[] => [
  column(32),
  { length: 100_003, rows: 2 ** 13, columns: 5 },
  column(large),
];
const QUICK_SHAPE: Shape = { length: 101, rows: 32, columns: 3 };
/** Converting a `bigint` takes far longer than any kernel spends on an element, so these lists are shorter. */
const CONVERTED_LENGTHS = [32, 5003, 2 ** 15];

const totalBytes = (arrays: Uint8Array[]): number => arrays.reduce((total, bytes) => total + bytes.length, 0);

/** Makes the cases of one field. Their Vectors last as long as the context. */
class FieldCases {
  readonly #uploaded = new Map<Uint8Array, Elements>();

  constructor(
    private readonly gpu: Context,
    private readonly name: string,
    private readonly F: Field<Value>,
    private readonly oracle: PeriodicOracle,
  ) {}

  /** The Vectors of one or two inputs, which nothing changes. */
  #vectors(inputs: Uint8Array[]): [Elements, Elements] {
    const vectors = inputs.map((bytes) => this.#uploaded.get(bytes) ?? this.F.upload(bytes));
    for (const [place, vector] of vectors.entries()) this.#uploaded.set(inputs[place] as Uint8Array, vector);
    return [vectors[0], vectors.at(-1)] as [Elements, Elements];
  }

  #holds(bytes: Uint8Array, length: number, isRight: Operation['isRight']): boolean {
    const isRightAt = (index: number): boolean => isRight(this.oracle.elementAt(bytes, index), index);
    return bytes.length === length * this.F.byteLength && fewIndices(length).every(isRightAt);
  }

  /** The case on Vectors, and that on arrays if there is one. */
  #ofOperation(name: string, { inputs, onArrays, onVectors, length, isRight, cost }: Operation): Case[] {
    const [a, b] = this.#vectors(inputs);
    const holds = (bytes: Uint8Array): boolean => this.#holds(bytes, length ?? a.length, isRight);
    const [up, down] = [totalBytes(inputs), (length ?? a.length) * this.F.byteLength];
    let scratch: Elements | undefined;
    const queued: Case = {
      operation: `${this.name}-vector-${name}`,
      size: a.length,
      cost: { moved: up + down, ...cost },
      isResident: true,
      isRight: async () => {
        using operand = a.clone();
        using result = onVectors(operand, b);
        return holds(await result.read());
      },
      run: (count) => {
        scratch ??= a.clone();
        for (let run = 0; run < count; run++) {
          const result = onVectors(scratch, b);
          if (result !== scratch) result.dispose();
        }
        return this.gpu.sync();
      },
      finish: () => scratch?.dispose(),
    };
    if (!onArrays) return [queued];
    const call = () => onArrays(inputs[0] as Uint8Array, inputs.at(-1) as Uint8Array);
    return [awaited(`${this.name}-${name}`, a.length, call, holds, { ...queued.cost, up, down }), queued];
  }

  /** For an extension: the operations that take a Vector of its base field. */
  #ofBase(base: Field, length: number): Case[] {
    const [scalars, bytes] = new PeriodicOracle(base, 0n).input(5, length);
    const [elements, extended] = this.oracle.input(1, length);
    const [vector, { lift, mul }] = [base.upload(bytes), this.oracle.E];
    const lifted = (index: number): Element => lift(scalars(index)[0] ?? 0n);
    const ofMixed = (name: string, onVectors: Operation['onVectors'], expected: typeof lifted, trips: number) =>
      this.#ofOperation(name, {
        inputs: [extended],
        onVectors,
        isRight: (result, index) => String(result) === String(expected(index)),
        cost: { moved: bytes.length + trips * extended.length },
      });
    return [
      ...ofMixed('lift', () => this.F.lift(vector), lifted, 1),
      ...ofMixed(
        'mul-by-base',
        (x) => x.mul(vector),
        (index) => mul(elements(index), lifted(index)),
        2,
      ),
    ];
  }

  onGpu(shape: Shape, base?: Field): Case[] {
    const { F, name, oracle, gpu } = this;
    const { operations, reductions } = operationsOf(F, oracle, shape);
    const reduced = Object.entries(reductions).map(([reduction, { inputs, call, expected, products }]): Case => {
      const [a, b] = this.#vectors(inputs);
      const isRight = (value: Value): boolean => String(value) === String(expected());
      const cost = { moved: totalBytes(inputs), products };
      return { ...awaited(`${name}-vector-${reduction}`, a.length, () => call(a, b), isRight, cost), isResident: true };
    });

    const [elements, bytes] = oracle.input(1, shape.length);
    const [vector] = this.#vectors([bytes]);
    const isInput = (read: Uint8Array): boolean =>
      this.#holds(read, shape.length, (element, index) => String(element) === String(elements(index)));
    const upload = async (): Promise<Elements> => {
      const uploaded = F.upload(bytes);
      await gpu.sync();
      return uploaded;
    };
    return [
      ...Object.entries(operations).flatMap(([operation, entry]) => this.#ofOperation(operation, entry)),
      ...reduced,
      ...(base ? this.#ofBase(base, shape.length) : []),
      awaited(`${name}-upload`, shape.length, upload, async (copy) => isInput(await copy.read()), { up: bytes.length }),
      awaited(`${name}-vector-read`, shape.length, () => vector.read(), isInput, { down: bytes.length }),
    ];
  }

  conversions(length: number): Case[] {
    const { F, name, oracle } = this;
    const [elements, bytes] = oracle.input(1, length);
    const coefficients = Array.from({ length }, (_, index) => elements(index));
    const [flat, size] = [coefficients.flat(), F.byteLength / F.degree];
    const values = (F.degree > 1 ? coefficients : flat) as Parameters<typeof F.encode>[0];
    const isDecoded = (decoded: Value[]): boolean =>
      decoded.length === length && fewIndices(length).every((index) => `${decoded[index]}` === `${elements(index)}`);
    const beside = (call: () => unknown) => ({ waits: 0, peer: { name: 'a DataView loop', call } });
    return [
      awaited(
        `${name}-encode`,
        length,
        () => F.encode(values),
        (encoded) => sameBytes(encoded, bytes),
        beside(() => bytesOfNumbers(flat, size)),
      ),
      awaited(
        `${name}-decode`,
        length,
        () => F.decode(bytes),
        isDecoded,
        beside(() => numbersOf(bytes, size)),
      ),
    ];
  }
}

/** The inverse of `bytesOfNumbers`. */
function numbersOf(bytes: Uint8Array, size: number): bigint[] {
  const [view, numbers] = [new DataView(bytes.buffer, bytes.byteOffset), [] as bigint[]];
  for (let start = 0; start < bytes.length; start += size) {
    let number = size === 4 ? BigInt(view.getUint32(start, true)) : view.getBigUint64(start + size - 8, true);
    for (let place = size - 16; place >= 0; place -= 8)
      number = (number << 64n) | view.getBigUint64(start + place, true);
    numbers.push(number);
  }
  return numbers;
}

export const fields: Area = async function* (gpu, quick) {
  for (const { name, generator, large, isExtended } of FIELDS) {
    const base = gpu.field(name);
    const field = (isExtended ? base.extension() : base) as Field<Value>;
    const maker = new FieldCases(
      gpu,
      isExtended ? `${name}-extension` : name,
      field,
      new PeriodicOracle(field, generator),
    );
    const cases = (quick ? [QUICK_SHAPE] : shapesUpTo(large)).map((shape, place) => [
      ...maker.onGpu(shape, isExtended ? base : undefined),
      ...maker.conversions(CONVERTED_LENGTHS[place] ?? 0),
    ]);
    yield { field, cases };
  }
};
