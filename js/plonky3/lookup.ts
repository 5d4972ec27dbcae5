// What an AIR puts on buses. On each bus, the counts of every tuple must add up to zero over all rows and tables.

import { invalid } from '../arguments.js';
import { type Expression, expressionOf } from './expression.js';
import { listOf } from './list.js';

type Operand = Expression | bigint;

/** The ways to use a bus. Each gives an item for the list that `defineAir` takes. */
export interface Buses {
  /** This row's values must be among those that the bus provides. A `flag` of 0 turns that off in its row. */
  lookup(bus: string, values: readonly Operand[], flag?: Operand): Interaction;
  /** This row offers its values, which are looked up `count` times in all. */
  provide(bus: string, values: readonly Operand[], count: Operand): Interaction;
  /** The rows that are sent on a bus are a permutation of those that are received. A `flag` of 0 leaves its row out. */
  send(bus: string, values: readonly Operand[], flag?: Operand): Interaction;
  /** See `send`. */
  receive(bus: string, values: readonly Operand[], flag?: Operand): Interaction;
}

/** @internal */
export interface Definition {
  bus: string;
  values: Expression[];
  count: Expression;
  /** The most that a row's count can be, or 0 for a row that provides. */
  bound: number;
  /** It must be constrained to 0 or 1. */
  flag?: Expression;
}

const definitions = new WeakMap<Interaction, Definition>();

/** One use of a bus. It counts only if it is in the list that `defineAir` takes. */
export class Interaction {
  // TypeScript would let any object pass for a class with no members.
  declare private readonly brand: never;

  /** @internal */
  constructor(definition: Definition) {
    definitions.set(this, definition);
  }
}

/** @internal */
export const definitionOf = (item: unknown): Definition | undefined => definitions.get(item as Interaction);

/**
 * Also gives every interaction that they have made.
 * @internal
 */
export function recordingBuses(): [Buses, Interaction[]] {
  const made: Interaction[] = [];
  const add = (bus: unknown, values: unknown, rest: Omit<Definition, 'bus' | 'values'>): Interaction => {
    if (typeof bus !== 'string' || bus === '') throw invalid('the bus', bus, 'a name');
    const tuple = listOf('values', values, 'an array of Expressions, even if there is only one', expressionOf);
    const interaction = new Interaction({ bus, values: tuple, ...rest });
    made.push(interaction);
    return interaction;
  };
  const flagged =
    (sign: bigint) =>
    (bus: unknown, values: unknown, ...flags: unknown[]): Interaction => {
      // An explicit `undefined` is most likely a column that does not exist, and must not pass for "always".
      const given = flags.length > 0 ? flags[0] : 1n;
      if (typeof given === 'bigint') {
        if (given !== 0n && given !== 1n) throw invalid('the flag', given, '0n, 1n or an Expression');
        return add(bus, values, { count: expressionOf('the flag', sign * given), bound: 1 });
      }
      const flag = expressionOf('the flag', given);
      return add(bus, values, { count: sign < 0n ? flag.neg() : flag, bound: 1, flag });
    };
  const provide = (bus: unknown, values: unknown, count: unknown): Interaction =>
    add(bus, values, { count: expressionOf('the count', count).neg(), bound: 0 });
  return [{ lookup: flagged(1n), provide, send: flagged(1n), receive: flagged(-1n) }, made];
}
