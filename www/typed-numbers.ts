// Lists of whole numbers, as people type them or paste them from code, JSON or a spreadsheet.

const MOST_NUMBERS = 1024;
const LONGEST_QUOTE = 24;

const BETWEEN_SEPARATORS = /[^\s,;[\]"'“”‘’\p{Cf}]+/gu;
const NUMBER = /^([+\-−]?)(0x[\da-f]+(?:_[\da-f]+)*|\d+(?:_\d+)*)n?$/i;
/** A list would hardly have 000 or 048 as a member. */
const THOUSANDS = /^\d{1,3}(?:[,'’\u00a0\u202f]\d{3})*?[,'’\u00a0\u202f]0\d\d(?!\w)/;

/** What the values must be below. Without one, any whole number will do. */
export interface Bound {
  value: bigint;
  name: string;
}

/** Throws a RangeError that gives the first bad value and its position. */
export function parseNumbers(name: string, text: string, bound?: Bound): bigint[] {
  const tokens = [...text.matchAll(BETWEEN_SEPARATORS)];
  if (tokens.length === 0 || tokens.length > MOST_NUMBERS) {
    throw new RangeError(`${name} has ${tokens.length} values; expected from 1 to ${MOST_NUMBERS}.`);
  }
  return tokens.map(({ 0: token, index }, place) => {
    const refuse = (problem: string, typed = token): never => {
      const quoted = typed.length > LONGEST_QUOTE ? `${typed.slice(0, LONGEST_QUOTE)}…` : typed;
      const line = text.slice(0, index).split('\n').length;
      throw new RangeError(`Value ${place + 1} of ${name}, on line ${line}, is “${quoted}”, which ${problem}.`);
    };
    const grouped = THOUSANDS.exec(text.slice(index));
    if (grouped) refuse('seems to have thousands separators; leave them out, as commas divide values', grouped[0]);
    const [, sign, digits] = NUMBER.exec(token) ?? [];
    if (digits === undefined) {
      return refuse(/^[\da-f]+$/i.test(token) ? 'needs 0x in front if it is hexadecimal' : 'is not a whole number');
    }
    const value = BigInt(digits.replaceAll('_', '')) * (sign && sign !== '+' ? -1n : 1n);
    if (bound && value < 0n) refuse('is negative');
    if (bound && value >= bound.value) refuse(`is not below ${bound.name}`);
    return value;
  });
}
