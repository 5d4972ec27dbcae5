// Seeded data, BigInt oracles and assertions for the suites. None of it uses the library's own encoding.

import { assert } from 'chai';
import { PrimeshadeError } from 'primeshade';

export const GOLDILOCKS = 2n ** 64n - 2n ** 32n + 1n;
export const BABY_BEAR = 2n ** 31n - 2n ** 27n + 1n;
export const KOALA_BEAR = 2n ** 31n - 2n ** 24n + 1n;
export const SMALL_FIELDS = {
  goldilocks: { p: GOLDILOCKS, generator: 7n },
  babybear: { p: BABY_BEAR, generator: 31n },
  koalabear: { p: KOALA_BEAR, generator: 3n },
};

export const byTier = (quick, full) => (globalThis.FULL_TIER ? full : quick);
export const range = (length) => Array.from({ length }, (_, index) => index);
export const mod = (value, p) => ((value % p) + p) % p;

/** A seeded source of 32-bit words (xorshift). */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 0;
  };
}

export function randomBytes(seed, length) {
  const next = seeded(seed);
  const bytes = new Uint8Array(length);
  for (let place = 0; place < length; place++) bytes[place] = next() >>> 24;
  return bytes;
}

export function toBytes(values, size, endian = 'little') {
  const bytes = new Uint8Array(values.length * size);
  values.forEach((value, index) => {
    for (let place = 0, rest = value; place < size; place++, rest >>= 8n) {
      bytes[index * size + (endian === 'big' ? size - 1 - place : place)] = Number(rest & 255n);
    }
  });
  return bytes;
}

export function fromBytes(data, size, endian = 'little') {
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return range(bytes.length / size).map((index) => {
    const digits = bytes.slice(index * size, (index + 1) * size);
    return (endian === 'big' ? digits : digits.reverse()).reduce((sum, digit) => sum * 256n + BigInt(digit), 0n);
  });
}

export const randomNumbers = (seed, count, size) => fromBytes(randomBytes(seed, count * size), size);

export function allPairs(values) {
  return [values.flatMap((a) => values.map(() => a)), values.flatMap(() => values)];
}

export function power(base, exponent, p) {
  let result = 1n;
  for (const bit of exponent.toString(2)) result = (result * result * (bit === '1' ? base : 1n)) % p;
  return result;
}

/** Each column's polynomial at shift·root^k, for k below `points`, by Horner's rule. */
export function evaluate(matrix, { p, root, shift = 1n, columns = 1, points = matrix.length / columns }) {
  return range(points * columns).map((index) => {
    const x = shift * power(root, BigInt(Math.floor(index / columns)), p);
    return matrix.reduceRight(
      (sum, term, place) => (place % columns === index % columns ? (sum * x + term) % p : sum),
      0n,
    );
  });
}

export function bitReversed(matrix, columns = 1) {
  const rows = (count) => (count === 1 ? [0] : [0, 1].flatMap((low) => rows(count / 2).map((row) => 2 * row + low)));
  return rows(matrix.length / columns).flatMap((row) => [...matrix.slice(row * columns, (row + 1) * columns)]);
}

/** Like `deepEqual` for long arrays, naming only the first difference. */
export function same(actual, expected, what = 'the result') {
  assert.equal(actual.length, expected.length, `the length of ${what}`);
  let index = 0;
  while (index < actual.length && actual[index] === expected[index]) index++;
  assert(index === actual.length, `${what} has ${actual[index]} at index ${index}; expected ${expected[index]}`);
}

function checkError(error, code, cause) {
  assert.instanceOf(error, PrimeshadeError, `expected an error about ${cause}, and got ${error?.stack ?? error}`);
  assert.equal(error.code, code, error.message);
  assert.match(error.message, cause);
}

/** Takes the promise itself, so a call that throws in place of rejecting fails the test. */
export async function rejects(promise, code, cause = /./) {
  checkError(await promise.then(() => 'a result').catch((error) => error), code, cause);
}

export function throws(call, code, cause = /./) {
  let thrown = 'a result';
  try {
    call();
  } catch (error) {
    thrown = error;
  }
  checkError(thrown, code, cause);
}

/** Shows that this variant of a family of kernels ran, and that no other was tried. */
export function assertVariant(gpu, subject, variant) {
  const tried = gpu.diagnostics.filter((diagnostic) => diagnostic.subject === subject);
  assert.deepEqual(
    tried.map(({ variant, passed }) => ({ variant, passed })),
    [{ variant, passed: true }],
    `${subject}, among ${gpu.diagnostics.map(({ subject }) => subject).join(', ')}`,
  );
}

/** Shows that a context computes right answers. */
export async function stillWorks(gpu) {
  const F = gpu.field('goldilocks');
  same(await F.ntt(BigUint64Array.of(3n, 1n)), [4n, 2n]);
}

export async function fixture(name) {
  const response = await fetch(`${globalThis.SERVER ?? '/'}fixtures/${name}`);
  assert(response.ok, `${name} is missing; tests/fixtures.js makes it`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Runs a long call, whose progress must never fall, and must end at 1. */
export async function checkProgress(call) {
  const reports = [];
  const result = await call({ onProgress: (report) => reports.push(report) && assert.isString(report.stage) });
  const fractions = reports.map(({ fraction }) => fraction);
  assert.deepEqual(
    fractions,
    fractions.toSorted((a, b) => a - b),
  );
  assert(fractions.length > 1 && fractions[0] >= 0 && fractions.at(-1) === 1, `the fractions are ${fractions}`);
  return { result, reports };
}

/** Runs a long call with progress, with bad signals, and aborted in every way. `call` must pass its options on as they are. */
export async function checkLongCall(gpu, call, mostAborts = 3) {
  // The first call may have a compile stage, which the others lack.
  (await checkProgress(call)).result.dispose?.();
  const { result, reports } = await checkProgress(call);
  result.dispose?.();

  const [reason, before] = [new Error('stop'), gpu.memoryUsed];
  const isAborted = async (options) => assert.equal(await call(options).catch((error) => error), reason);
  await isAborted({ signal: AbortSignal.abort(reason) });
  await isAborted(Object.create({ signal: AbortSignal.abort(reason) }));
  await isAborted({
    onProgress() {
      throw reason;
    },
  });
  await isAborted({ onProgress: () => Promise.reject(reason) });
  await isAborted({
    async onProgress({ fraction }) {
      if (fraction === 1) throw reason;
    },
  });
  const { throwIfAborted } = AbortSignal.prototype;
  for (const signal of [null, {}, { throwIfAborted }, Object.create(AbortSignal.prototype), new AbortController()]) {
    await rejects(call({ signal }), 'invalid-input', /expected an AbortSignal/);
  }
  for (const step of range(mostAborts)) {
    const controller = new AbortController();
    let reportsLeft = Math.floor(((step + 1) * reports.length) / mostAborts);
    await isAborted({ signal: controller.signal, onProgress: () => --reportsLeft <= 0 && controller.abort(reason) });
    assert.isAtMost(gpu.memoryUsed, before);
  }
  await gpu.sync();
  return result;
}

/** The self-tests so far whose subject has this text. */
export const outcomes = (gpu, subject) => gpu.diagnostics.filter((test) => test.subject.includes(subject));

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export async function until(condition) {
  for (const start = performance.now(); !(await condition()); await pause(10)) {
    assert.isBelow(performance.now() - start, 60_000, `the time spent waiting for ${condition}`);
  }
}

export async function collectGarbage() {
  for (const _ of range(3)) {
    globalThis.gc();
    await pause(10);
  }
}
