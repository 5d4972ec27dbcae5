// Lists of whole numbers, as people type them or paste them from code, JSON or a spreadsheet.
// Text that has two readings is refused, with the way to write each.

const MOST_NUMBERS = 1024;
const MOST_CHARACTERS = 2 ** 18;
const LONGEST_QUOTE = 24;

/** An apostrophe between digits belongs to the number, and any other is a quote. */
const TOKEN = /(?:[^\s,;[\](){}"'`“”‘’]|(?<=\d)['’](?=\d))+/g;
const NUMBER =
  /^([+-]?)(0x[\da-f]+(?:_[\da-f]+)*|0o[0-7]+(?:_[0-7]+)*|0b[01]+(?:_[01]+)*|\d+(?:_\d+)*|\d{1,3}(?:['’]\d{3})+)n?$/i;
/** Numbers that are joined by single commas, or by single spaces of any width. */
const RUNS = [/(?<![\w.])[+-]?\d+(?:,\d+)+n?(?!\w)/g, /(?<![\w.])[+-]?\d+(?:\p{Zs}\d+)+n?(?!\w)/gu];
/** Two separators, or one at the start of a line, with no value between them and some value after. */
const EMPTY_VALUE = /(?:^|[,;[({])[ "'“”‘’]*[,;]|(?<=\S) *\t[ "]*\t/;

/** What a token that is no number looks like, and what to say of it. The first that fits is taken. */
const NOTATIONS: [RegExp, string][] = [
  [/\p{Cf}/u, 'has an invisible character in it; type it again'],
  [/^[+-]?[\d.]+e[+-]?\d+$/i, 'is in exponent notation; write all its digits, or put 0x in front if it is hexadecimal'],
  [/^[+-]?\d*\.[\d.]*$/, 'has a point; write a whole number, with no thousands separators'],
  [/^[+-]?0[box]$/i, 'has no digits'],
  [/^[+-]?[\da-f]+$/i, 'needs 0x in front if it is hexadecimal'],
  [/^[+-]?\d[\d'’]*$/, 'has apostrophes that do not mark thousands'],
  [/^[+-]$/, 'is a sign with no number joined to it'],
  [/[\^*/×·%²³¹⁰-⁹]|<<|\d[+-]\d/, 'is an expression or a range; write each value out'],
  [/(?![0-9])\p{Nd}/u, 'has digits other than 0 to 9'],
  [/^/, 'is not a whole number in decimal, or after 0x, 0o or 0b'],
];

/** What the values must be below. Without one, any whole number will do. */
export interface Bound {
  value: bigint;
  name: string;
}

/** Only full-width forms are normalised, since NFKC would also turn 2³ into 23. */
const plainText = (text: string): string =>
  text
    .replace(/\r\n?/g, '\n')
    .replace(/(\w\p{Cf}+(?=\w))|\p{Cf}+/gu, (_, withinNumber) => withinNumber ?? ' ')
    .replace(/[！-～]/g, (character) => character.normalize('NFKC'))
    .replaceAll('、', ',')
    .replace(/[\p{Pd}−]/gu, '-');

/** Takes the groups of a run, with `,` between them. */
function mayBeThousands(groups: string, isWholeArray: boolean): boolean {
  if (/^0\d/.test(groups)) return false;
  // No list has 000 or 048 after an unpadded member, unless it counts from 0.
  if (/,0\d\d(,|$)/.test(groups.replace(/^0,/, ''))) return true;
  // In threes, or as in India.
  return !isWholeArray && /^[1-9]\d{0,2}(,\d{3})+$|^[1-9]\d?(,\d\d)+,\d{3}$/.test(groups);
}

/** Why a run of numbers could also be one number, given the characters around it. */
function doubtAbout(run: string, before: string, after: string): string | undefined {
  const groups = (run.match(/\d+/g) ?? []).join();
  if (mayBeThousands(groups, before === '[' && after === ']')) {
    return 'may have thousands separators; leave them out of one number, or put “, ” between several';
  }
  const isPairBySemicolon = /^[^,]+,[^,]+$/.test(run) && [before, after].includes(';');
  return isPairBySemicolon ? 'may have a decimal comma; write a whole number, or put “, ” between two' : undefined;
}

/** Throws a RangeError that gives the first bad value and its position. */
export function parseNumbers(name: string, typed: string, bound?: Bound): bigint[] {
  if (typed.length > MOST_CHARACTERS) throw new RangeError(`${name} is longer than ${MOST_CHARACTERS} characters.`);
  const text = plainText(typed);
  const tokens = [...text.matchAll(TOKEN)];
  if (tokens.length === 0 || tokens.length > MOST_NUMBERS) {
    throw new RangeError(`${name} has ${tokens.length} values; expected from 1 to ${MOST_NUMBERS}.`);
  }

  function refuse(index: number, problem: string, token?: string): never {
    const place = tokens.filter((earlier) => earlier.index < index).length + 1;
    const quoted = token && token.length > LONGEST_QUOTE ? `${token.slice(0, LONGEST_QUOTE)}…` : token;
    const position = `Value ${place} of ${name}, on line ${text.slice(0, index).split('\n').length},`;
    throw new RangeError(`${position} ${token ? `is “${quoted}”, which ` : ''}${problem}.`);
  }

  for (const [place, { 0: token, index }] of tokens.entries()) {
    const previous = tokens[place - 1];
    // With the last character before it, so that a gap at the start of a line can be told from one within it.
    const gap = text.slice(previous ? previous.index + previous[0].length - 1 : 0, index);
    const lines = gap.replace(/ +/g, ' ').split('\n');
    // The lines in between have no value, so they are empty rows.
    if (EMPTY_VALUE.test(lines.at(-1) ?? '') || (previous && EMPTY_VALUE.test(lines[0]?.trimEnd() ?? ''))) {
      refuse(index, 'is empty; write 0, or remove the spare separator');
    }
    if (!NUMBER.test(token)) refuse(index, NOTATIONS.find(([looks]) => looks.test(token))?.[1] ?? '', token);
  }
  for (const { 0: run, index } of RUNS.flatMap((pattern) => [...text.matchAll(pattern)])) {
    const [before, after] = [text.slice(0, index).trimEnd(), text.slice(index + run.length).trimStart()];
    const doubt = doubtAbout(run, before.slice(-1), after.charAt(0));
    if (doubt) refuse(index, doubt, run);
  }

  return tokens.map(({ 0: token, index }) => {
    const [, sign, digits = ''] = NUMBER.exec(token) ?? [];
    const value = BigInt(digits.replace(/[_'’]/g, '')) * (sign === '-' ? -1n : 1n);
    if (bound && value < 0n) refuse(index, 'is negative', token);
    if (bound && value >= bound.value) refuse(index, `is not below ${bound.name}`, token);
    return value;
  });
}
