import { count, integer, invalid, oneOfNames, optionsOf, tagOf } from '../arguments.js';
import { PrimeshadeError } from '../errors.js';
import { Expression, expressionOf, graphOf } from './expression.js';
import { listOf } from './list.js';
import { type Buses, type Definition, definitionOf, type Interaction, recordingBuses } from './lookup.js';

const MODULI = {
  goldilocks: 2n ** 64n - 2n ** 32n + 1n,
  babybear: 2n ** 31n - 2n ** 27n + 1n,
  koalabear: 2n ** 31n - 2n ** 24n + 1n,
};
const MOST_COLUMNS = 2 ** 15;

type FieldName = 'goldilocks' | 'babybear' | 'koalabear';

/** A typed array is a `BigUint64Array` in Goldilocks, and otherwise a `Uint32Array`. */
type KnownValues = readonly bigint[] | BigUint64Array | Uint32Array;

/** An AIR's field and columns. */
export interface AirShape {
  /** Of the trace. */
  field: FieldName;
  /** The trace's columns. */
  columns: number;
  /** The count of public values. The default is none. */
  publicValues?: number | undefined;
  /** Columns that prover and verifier both know, row-major, with a row for each of the trace's. */
  preprocessed?: { columns: number; values: KnownValues } | undefined;
  /** Known columns that repeat. Each is one period, whose length is a power of two. */
  periodic?: readonly KnownValues[] | undefined;
}

/** What constraints and lookups are made of. */
export interface AirVariables extends Buses {
  /** A row of the trace. */
  row: Expression[];
  /** The row after it. The first follows the last. */
  next: Expression[];
  /** The same row of the preprocessed columns. */
  preprocessed: Expression[];
  /** Their next row. */
  preprocessedNext: Expression[];
  /** The periodic columns at this row. */
  periodic: Expression[];
  /** In the order that `prove` takes them. */
  publicValues: Expression[];
  /** Zero on every row but the first. It is not 1 there, so use it only as a factor of a whole constraint. */
  isFirstRow: Expression;
  /** Zero on every row but the last, likewise. */
  isLastRow: Expression;
  /** Zero on the last row alone, likewise. */
  isTransition: Expression;
  /** A constant of either sign, for the left of an operation. */
  constant(value: bigint): Expression;
}

/**
 * Writes an AIR as JSON text with a version, which you may store. Each Expression in the list is a constraint, which must
 * be zero on every row. An AIR whose list also uses a bus is one table of a batch.
 */
export function defineAir(
  shape: AirShape,
  constraints: (variables: AirVariables) => readonly (Expression | Interaction)[],
): string {
  const given = optionsOf(shape, ['field', 'columns', 'publicValues', 'preprocessed', 'periodic']);
  const field = oneOfNames('field', given.field, Object.keys(MODULI) as FieldName[]);
  const columns = count('columns', given.columns, 1, MOST_COLUMNS);
  const publicValues = count('publicValues', given.publicValues ?? 0, 0, MOST_COLUMNS);
  const preprocessed = given.preprocessed === undefined ? null : preprocessedOf(field, given.preprocessed);
  const periodic = listOf('periodic', given.periodic ?? [], 'an array of columns', (name, column) =>
    rowsOf(field, name, column, 1),
  );
  if (typeof constraints !== 'function') throw invalid('constraints', constraints, 'a function');

  const leaves = (kind: string, length = 0): Expression[] =>
    indices(length).map((index) => new Expression({ leaf: { [kind]: index } }));
  const [buses, made] = recordingBuses();
  const result = constraints({
    ...buses,
    row: leaves('row', columns),
    next: leaves('next', columns),
    preprocessed: leaves('preprocessed', preprocessed?.columns),
    preprocessedNext: leaves('preprocessedNext', preprocessed?.columns),
    periodic: leaves('periodic', periodic.length),
    publicValues: leaves('publicValue', publicValues),
    isFirstRow: new Expression({ leaf: 'isFirstRow' }),
    isLastRow: new Expression({ leaf: 'isLastRow' }),
    isTransition: new Expression({ leaf: 'isTransition' }),
    constant: (value) => new Expression({ constant: integer('the constant', value) }),
  });
  const items = listOf(
    'constraints()',
    result,
    'an array of Expressions',
    (name, item) => definitionOf(item) ?? expressionOf(name, item),
  );
  const interactions = items.filter((item): item is Definition => !(item instanceof Expression));
  const listed = new Set(interactions);
  const forgotten = made.map(definitionOf).find((definition) => !listed.has(definition as Definition));
  if (forgotten) {
    const message = `a use of the bus ${JSON.stringify(forgotten.bus)} is not in the list, so nothing would check it`;
    throw new PrimeshadeError('invalid-input', `${message}; expected constraints() to return it`);
  }
  // LogUp is unsound if a flag can be anything but 0 or 1.
  const flags = new Set(interactions.flatMap(({ flag }) => flag ?? []));
  const roots = [
    ...items.filter((item) => item instanceof Expression),
    ...Array.from(flags, (flag) => flag.mul(flag.sub(1n))),
  ];
  const onBuses = interactions.flatMap(({ values, count }) => [...values, count]);
  const { nodes, indexOf } = graphOf([...roots, ...onBuses], (value) => elementOf(field, value));
  const lookups = interactions.map(({ bus, values, count, bound }) => ({
    bus,
    tuples: [{ values: values.map(indexOf), count: indexOf(count) }],
    flags: null,
    bound,
  }));
  return JSON.stringify({
    format: 'primeshade-air',
    version: lookups.length > 0 ? 2 : 1,
    field,
    columns,
    publicValues,
    nextRowColumns: indices(columns),
    maxConstraintDegree: null,
    preprocessed,
    periodic,
    nodes,
    constraints: roots.map(indexOf),
    ...(lookups.length > 0 && { lookups }),
  });
}

const indices = (length: number): number[] => Array.from({ length }, (_, index) => index);

function elementOf(field: FieldName, value: bigint): string {
  return String(((value % MODULI[field]) + MODULI[field]) % MODULI[field]);
}

function preprocessedOf(
  field: FieldName,
  table: unknown,
): { columns: number; nextRowColumns: number[]; values: string[] } {
  const given = optionsOf(table, ['columns', 'values']);
  const columns = count('preprocessed.columns', given.columns, 1, MOST_COLUMNS);
  return {
    columns,
    nextRowColumns: indices(columns),
    values: rowsOf(field, 'preprocessed.values', given.values, columns),
  };
}

/** A typed array must have an entry for each element. Any other could be meant as bytes or as values. */
function rowsOf(field: FieldName, name: string, data: unknown, columns: number): string[] {
  const arrayClass = field === 'goldilocks' ? 'BigUint64Array' : 'Uint32Array';
  const values =
    tagOf(data) === arrayClass
      ? Array.from(data as ArrayLike<number | bigint>, BigInt)
      : listOf(name, data, `an array of bigints, or in ${field} a ${arrayClass}`, integer);
  const { length } = values;
  if (2 ** Math.round(Math.log2(length / columns)) * columns !== length || length < columns) {
    throw new PrimeshadeError(
      'invalid-input',
      `${name} has ${length} elements; expected a power of two of rows of ${columns}`,
    );
  }
  return values.map((value) => elementOf(field, value));
}
