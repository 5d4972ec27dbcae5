// Checks on the types of arguments. Whether their values make sense is decided in Rust.

import { PrimeshadeError } from './errors.js';

const LONGEST_QUOTE = 40;

/** The name of a value's class, which holds across realms. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** Describes a value without showing it. */
export function kindOf(value: unknown): string {
  const kind = tagOf(value);
  if (kind === 'Promise') return 'a Promise, not awaited';
  return value === null || value === undefined ? String(value) : `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
}

function describe(value: unknown): string {
  const cut = (text: string): string => (text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
  switch (typeof value) {
    case 'string':
      return `the string ${JSON.stringify(cut(value))}`;
    case 'number':
      return `the number ${value}`;
    case 'bigint':
      return BigInt.asIntN(128, value) === value ? `${value}n` : `a large ${value < 0n ? 'negative ' : ''}bigint`;
    case 'object':
    case 'function':
    case 'symbol':
      return kindOf(value);
    default:
      return String(value);
  }
}

export function invalid(name: string, value: unknown, expected: string): PrimeshadeError {
  return new PrimeshadeError('invalid-input', `${name} is ${describe(value)}; expected ${expected}`);
}

/** Checks that options are an object, if given, with none but the known keys. */
export function optionsOf<Key extends string>(value: unknown, known: readonly Key[]): { [key in Key]?: unknown } {
  if (value === undefined) return {};
  const list = known.join(', ');
  if (tagOf(value) !== 'Object') {
    throw invalid('options', value, `an object with any of ${list}`);
  }
  const options = value as { [key in Key]?: unknown };
  const stranger = Object.keys(options).find((key) => !known.includes(key as Key));
  if (stranger !== undefined) {
    throw new PrimeshadeError('invalid-input', `the option "${stranger}" is unknown; expected one of ${list}`);
  }
  return options;
}

export function oneOf<const Choice extends string>(name: string, value: unknown, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw invalid(name, value, choices.map((choice) => `'${choice}'`).join(' or '));
}

/** The name of a field or a curve, whose letter case and surrounding spaces do not count. */
export function oneOfNames<const Choice extends string>(
  name: string,
  value: unknown,
  choices: readonly Choice[],
): Choice {
  return oneOf(name, typeof value === 'string' ? value.trim().toLowerCase() : value, choices);
}

export function flag(name: string, value: unknown): boolean {
  if (typeof value === 'boolean') return value;
  throw invalid(name, value, 'true or false');
}

export function checkCallback(name: string, value: unknown): void {
  if (value !== undefined && typeof value !== 'function') throw invalid(name, value, 'a function');
}

export function count(name: string, value: unknown, least: number, most = Number.MAX_SAFE_INTEGER): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `from ${least}`;
  throw invalid(name, value, `a whole number ${range}`);
}

/** For results that are many small objects, which could fill the JavaScript heap and so end the program. */
export function checkResultCount(things: string, count: number, most: number): void {
  if (count <= most) return;
  throw new PrimeshadeError('too-large', `the call asks for ${count} ${things}; expected at most ${most} at a time`);
}

export function integer(name: string, value: unknown): bigint {
  if (typeof value === 'bigint') return value;
  throw invalid(name, value, Number.isSafeInteger(value) ? `a bigint, such as ${value}n` : 'a bigint');
}

/** A bigint of either sign, in the form that the wasm takes. */
export function integerHex(name: string, value: unknown): string {
  return integer(name, value).toString(16);
}

/** A bigint that is not negative, in the form that the wasm takes. */
export function naturalHex(name: string, value: unknown): string {
  if (integer(name, value) < 0n) throw invalid(name, value, 'a bigint that is not negative');
  return integerHex(name, value);
}
