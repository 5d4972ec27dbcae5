import { allPairs, fromBytes, mod, power, randomNumbers, same, toBytes } from '../support.js';

/** Every bytewise operation, against BigInt. */
export async function checkBytewise(gpu, m) {
  const B = gpu.bytewise(m);
  const size = B.byteLength;
  const R = 1n << BigInt(8 * size);
  const inverseOfR = power((m + 1n) / 2n, BigInt(8 * size), m);
  const check = async (method, [a, b], answer, resultSize = size) => {
    const actual = await B[method](toBytes(a, size, 'big'), toBytes(b, size, 'big'));
    same(
      fromBytes(actual, resultSize, 'big'),
      a.map((left, index) => answer(left, b[index])),
      method,
    );
  };
  const any = allPairs([0n, 1n, m - 1n, R - 1n, ...randomNumbers(size, 1, size)]);
  await check('add', any, (a, b) => mod(a + b, R));
  await check('sub', any, (a, b) => mod(a - b, R));
  await check('mulOperandScanning', any, (a, b) => a * b, 2 * size);
  await check('mulProductScanning', any, (a, b) => a * b, 2 * size);
  const reduced = any.map((values) => values.map((value) => value % m));
  await check('addMod', reduced, (a, b) => mod(a + b, m));
  await check('subMod', reduced, (a, b) => mod(a - b, m));
  await check('montgomeryMul', reduced, (a, b) => mod(a * b * inverseOfR, m));
  await check(
    'addChain',
    reduced.map((values) => values.slice(-3)),
    (a, b) => mod((3n * 2n ** 1000n - 2n) * (a + b), m),
  );
}
