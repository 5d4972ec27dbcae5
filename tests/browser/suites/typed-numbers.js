// The demo page's readers of typed numbers and of a circuit's inputs.

import { assert } from 'chai';
import { parseInputs } from '../../../www/circuit-inputs.ts';
import { parseNumbers } from '../../../www/typed-numbers.ts';

export default {
  'numbers as people type them equal clean ones'() {
    for (const text of [
      '1,255,1000',
      ' 1 \t255  1000 ',
      '\ufeff1\r\n\r\n255\r\n1000\r\n,,\r\n',
      '1\r255\r1000',
      '0x01; 0XfF; 0x3E8',
      '0b1, 0o377, 1’000',
      '[1n, 255n, 1_000n]',
      '(1, 255, 1000)',
      '{1,\n\t\t255,\n\t\t1000,\n}',
      '[[1, 255], [1000]]',
      '["1", "+255", “1000”]',
      "'1','255','1000'",
      '001\u00a0255\u200b\n1000',
      '１，２５５、１０００',
    ]) {
      assert.deepEqual(parseNumbers('a', text), [1n, 255n, 1000n], text);
    }
  },

  'text with one reading gets it'() {
    for (const [text, values] of [
      ['-1 −0x2 –3 —4 －5', [-1, -2, -3, -4, -5]],
      ["1'234'567", [1234567]],
      ['001,002,003', [1, 2, 3]],
      ['000 001 002', [0, 1, 2]],
      ['0,001', [0, 1]],
      ['100, 200', [100, 200]],
      ['[100,200]', [100, 200]],
      ['1,2,100', [1, 2, 100]],
      ['[[1,10,100], [100,200]]', [1, 10, 100, 100, 200]],
      ['1, 2; 3, 4', [1, 2, 3, 4]],
      ['1,2,,\n,,,', [1, 2]],
    ]) {
      assert.deepEqual(parseNumbers('a', text), values.map(BigInt), text);
    }
  },

  'one number in groups is never read as several'() {
    for (const value of [1000, 1234, 70_007, 1_000_000, 1_234_567, 2 ** 32, 987_654_321_000]) {
      for (const locale of ['en', 'fr', 'de', 'de-CH', 'sv', 'ru', 'en-IN']) {
        for (const [before, sign, after] of [
          ['', 1, ''],
          ['', -1, '\n'],
          ['7, ', 1, ', 8'],
          ['"', -1, '"'],
          ['(', 1, ')'],
          ['["', 1, '"]'],
          ['[7, ', 1, ']'],
        ]) {
          const grouped = (sign * value).toLocaleString(locale);
          for (const text of [grouped, grouped.replace(/\s/g, ' ')].map((number) => before + number + after)) {
            if (locale === 'de-CH') assert.include(parseNumbers('a', text), BigInt(sign * value), text);
            else assert.throws(() => parseNumbers('a', text), RangeError, /thousands separators/, text);
          }
        }
      }
    }
  },

  'a bad value is named with its position and its cause'() {
    for (const [text, cause] of [
      ['1\n\n2 1.5', /Value 3 of a, on line 3, is “1.5”, which has a point/],
      ['1.8E+19', /exponent notation/],
      ['1e3', /exponent notation/],
      ['2^8', /an expression/],
      ['2³', /an expression/],
      ['1–5', /or a range/],
      ['- 5', /a sign with no number/],
      ['٣', /digits other than 0 to 9/],
      ["12'34", /apostrophes that do not mark thousands/],
      ['0x', /has no digits/],
      ['0xg', /not a whole number/],
      ['10 ff', /Value 2 .* needs 0x in front/],
      ['7\n1,000,000', /Value 2 of a, on line 2, is “1,000,000”, which may have thousands separators/],
      ['1,00,000', /thousands separators/],
      ['[1,000]', /thousands separators/],
      ['5 1 000', /thousands separators/],
      ['1,5;2,5', /may have a decimal comma/],
      ['12\u200b34', /an invisible character/],
      ['1,,\n3', /Value 2 .* is empty/],
      ['1,,3', /Value 2 of a, on line 1, is empty/],
      ['1; ;3', /Value 2 .* is empty/],
      ['1\t\t3', /Value 2 .* is empty/],
      ['["1", "", "3"]', /Value 2 .* is empty/],
      ['1\n,3', /Value 2 of a, on line 2, is empty/],
      ['[,3]', /Value 1 .* is empty/],
      ['-1', /is negative/],
      ['256', /not below the bound/],
      [' \n,', /a has 0 values/],
      ['1 '.repeat(1025), /1025 values; expected from 1 to 1024/],
      ['1'.repeat(300_000), /longer than 262144 characters/],
    ]) {
      assert.throws(() => parseNumbers('a', text, { value: 256n, name: 'the bound' }), RangeError, cause, text);
    }
  },

  'inputs keep every digit, or are refused'() {
    const large = String(3n ** 150n);
    assert.deepEqual(
      parseInputs('x', `\ufeff {"a": ${large},\r\n"b": [[-9007199254740993, 2.0]], "c": {"d": "0xF", "e": true}} `),
      {
        a: large,
        b: [['-9007199254740993', '2']],
        c: { d: '0xF', e: true },
      },
    );
    for (const [text, cause] of [
      ['{"a": 1e21}', /^x has 1e21, with a fraction or an exponent/],
      ['{"a": [1.00000000000000000001]}', /with a fraction/],
      ['{"a": 3,}', /^x is not JSON: .*position 8/],
      ['{“a”: 3}', /has curly quotes/],
      ['{"a": 3, "b": {"a": "\\"a\\":{"}, "\\u0061" : 5}', /has "a" twice/],
      ['[3]', /is not a JSON object/],
      ['null', /is not a JSON object/],
      [' \n', /is empty/],
      [`{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}`, /nested too deeply/],
      [`{}${' '.repeat(2 ** 24)}`, /larger than 16 MiB/],
    ]) {
      assert.throws(() => parseInputs('x', text), RangeError, cause);
    }
  },
};
