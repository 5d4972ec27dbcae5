import { power } from './numbers.js';

const R = 2n ** 256n;

/** What each bytewise method should give, for a prime modulus of 32 bytes. */
export function bytewiseAnswers(m: bigint) {
  const inverseOfR = power(R, m - 2n, m);
  return {
    add: (a, b) => (a + b) % R,
    sub: (a, b) => (a + R - b) % R,
    addMod: (a, b) => (a + b) % m,
    subMod: (a, b) => (a + m - b) % m,
    mulOperandScanning: (a, b) => a * b,
    mulProductScanning: (a, b) => a * b,
    montgomeryMul: (a, b) => (a * b * inverseOfR) % m,
    addChain: (a, b) => ((3n * 2n ** 1000n - 2n) * (a + b)) % m,
  } satisfies Record<string, (a: bigint, b: bigint) => bigint>;
}

export type BytewiseMethod = keyof ReturnType<typeof bytewiseAnswers>;
