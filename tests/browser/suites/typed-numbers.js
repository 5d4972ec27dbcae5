// The demo page's reader of typed numbers.

import { assert } from 'chai';
import { parseNumbers } from '../../../www/typed-numbers.ts';

export default {
  'numbers as people type them equal clean ones'() {
    for (const text of [
      '1,255,1000',
      ' 1 \t255  1000 ',
      '\ufeff1\r\n\r\n255\r\n1000\r\n,,\r\n',
      '0x01; 0XfF; 0x3E8',
      '[1n, 255n, 1_000n]',
      '["1", "+255", “1000”]',
      '001\u00a0255\u200b\n1000',
    ]) {
      assert.deepEqual(parseNumbers('a', text), [1n, 255n, 1000n], text);
    }
    assert.deepEqual(parseNumbers('a', '-1 −0x2 100,200'), [-1n, -2n, 100n, 200n]);
  },

  'a bad value is named with its position'() {
    for (const [text, cause] of [
      ['1\n\n2 1.5', /Value 3 of a, on line 3, is “1.5”, which is not a whole number/],
      ['1.8E+19', /not a whole number/],
      ['0x', /not a whole number/],
      ['10 ff', /Value 2 .* needs 0x in front/],
      ['7\n1,000,000', /Value 2 .* “1,000”, which seems to have thousands separators/],
      ['-1', /is negative/],
      ['256', /not below the bound/],
      [' \n,', /a has 0 values/],
      ['1 '.repeat(1025), /1025 values; expected from 1 to 1024/],
    ]) {
      assert.throws(() => parseNumbers('a', text, { value: 256n, name: 'the bound' }), RangeError, cause);
    }
  },
};
