// A circuit's inputs, from the user's object to a flat list of values for each name.

import { kindOf, tagOf } from '../arguments.js';
import { PrimeshadeError } from '../errors.js';
import { type IntegerLike, integerOf } from './integers.js';

/** A signal's value, an array of them in any nesting, or an object for a bus. */
export type InputValue = IntegerLike | boolean | ArrayLike<InputValue> | CircuitInputs;

/** Each of a circuit's input signals, by name. Every value stands for its residue. */
export interface CircuitInputs {
  readonly [signal: string]: InputValue;
}

/**
 * By circom's names, such as `key` or `path[0].sibling`.
 * @internal
 */
export type Signals = Map<string, bigint[]>;

const MOST_DEPTH = 32;
/** More than the signals of any key that can be loaded. */
const MOST_VALUES = 1 << 24;
const LONGEST_SHOWN_NAME = 100;

/** @internal */
export function inputNamed(name: string): string {
  return `the input "${name.length > LONGEST_SHOWN_NAME ? `${name.slice(0, LONGEST_SHOWN_NAME)}…` : name}"`;
}

const refusal = (message: string): PrimeshadeError => new PrimeshadeError('invalid-input', message);
const isBus = (value: unknown): value is object => tagOf(value) === 'Object';
const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);

/**
 * Copies the values, so that the caller is free to change them.
 * @internal
 */
export function signalsOf(inputs: unknown): Signals {
  if (!isBus(inputs))
    throw refusal(`the inputs are ${kindOf(inputs)}; expected an object with a value for each signal`);
  const signals: Signals = new Map();
  let visited = 0;

  function visit(named: () => string, depth: number): void {
    if (depth > MOST_DEPTH) throw refusal(`${named()} is nested too deeply; expected at most ${MOST_DEPTH} levels`);
    if (++visited > MOST_VALUES) throw new PrimeshadeError('too-large', `the inputs have over ${MOST_VALUES} values`);
  }

  function flatten(name: string, whole: unknown, depth: number): bigint[] {
    const [values, places]: [bigint[], number[]] = [[], []];
    // Only an error needs a value's name, and spelling out each would take most of the time.
    const named = () => inputNamed(name + places.map((place) => `[${place}]`).join(''));
    const walk = (value: unknown): void => {
      visit(named, depth + places.length);
      if (!isList(value)) return void values.push(typeof value === 'boolean' ? BigInt(value) : integerOf(named, value));
      for (let place = 0, level = places.length; place < value.length; place++, places.pop()) {
        places[level] = place;
        walk(value[place]);
      }
    };
    walk(whole);
    return values;
  }

  function add(name: string, value: unknown, depth: number): void {
    visit(() => inputNamed(name), depth);
    if (isBus(value)) {
      const fields = Object.entries(value);
      if (fields.length === 0) throw refusal(`${inputNamed(name)} is an empty object; expected a bus's fields`);
      for (const [field, inner] of fields) add(`${name}.${field}`, inner, depth + 1);
    } else if (isList(value) && isBus(firstLeaf(value))) {
      for (let place = 0; place < value.length; place++) add(`${name}[${place}]`, value[place], depth + 1);
    } else if (signals.has(name)) {
      throw refusal(`${inputNamed(name)} is given twice, under names that overlap; expected it once`);
    } else {
      signals.set(name, flatten(name, value, depth));
    }
  }

  for (const [name, value] of Object.entries(inputs)) add(name, value, 1);
  checkOverlaps(signals);
  return signals;
}

function firstLeaf(list: unknown): unknown {
  let value = list;
  for (let depth = 0; depth < MOST_DEPTH && isList(value); depth++) value = value[0];
  return value;
}

/** circom only counts the values that it is given, so a bus and one of its fields could stand in for a missing signal. */
function checkOverlaps(signals: Signals): void {
  for (const name of signals.keys()) {
    for (const { index } of name.matchAll(/[.[]/g)) {
      const outer = name.slice(0, index);
      if (signals.has(outer))
        throw refusal(`${inputNamed(name)} overlaps ${inputNamed(outer)}; expected only one of them`);
    }
  }
}
