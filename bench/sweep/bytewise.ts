// Bytewise integers, on the default modulus.

import { type BytewiseMethod, bytewiseAnswers } from '../../harness/bytewise-answers.js';
import { numberAt, randomBytes } from '../../harness/numbers.js';
import { type Area, awaited, type Case, fewIndices } from './case.js';

const BYTES = 32;
/** Steps on single bytes. These methods are the textbook's on purpose, so each is held to its own count. */
const STEPS: Record<BytewiseMethod, number> = {
  add: BYTES,
  sub: BYTES,
  addMod: 2 * BYTES,
  subMod: 2 * BYTES,
  mulOperandScanning: BYTES ** 2,
  mulProductScanning: BYTES ** 2,
  montgomeryMul: 2 * BYTES ** 2,
  addChain: 3000 * 2 * BYTES,
};
/** The wide multiplier takes two products for each pair of its 12 limbs. */
const STEPS_IN_A_PRODUCT = 2 * 12 ** 2;

export const bytewise: Area = async function* (gpu, quick) {
  const [integers, field] = [gpu.bytewise(), gpu.field('secp256k1.fp')];
  const answers = bytewiseAnswers(field.modulus);
  const casesOf = (size: number): Case[] => {
    // Only one number in 2^224 is not below the modulus.
    const [a, b] = [randomBytes(1, size * BYTES), randomBytes(2, size * BYTES)];
    return (Object.keys(STEPS) as BytewiseMethod[]).map((method) => {
      const resultBytes = method.endsWith('Scanning') ? 2 * BYTES : BYTES;
      const expected = (index: number) =>
        answers[method](numberAt(a, index, BYTES, 'big'), numberAt(b, index, BYTES, 'big'));
      const isRight = (result: Uint8Array): boolean =>
        fewIndices(size).every((index) => numberAt(result, index, resultBytes, 'big') === expected(index));
      const depth = STEPS[method] / STEPS_IN_A_PRODUCT;
      const cost = { up: 2 * a.length, down: size * resultBytes, products: size * depth, depth };
      const name = method.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
      return awaited(`bytewise-${name}`, size, () => integers[method](a, b), isRight, cost);
    });
  };
  yield { field, cases: (quick ? [5] : [24, 10_007, 2 ** 17]).map(casesOf) };
};
