// Polynomial operations on the series c^j, which looks random and has a closed form for every result.

import { createContext, type FieldName, type Vector } from 'primeshade';
import { type Timing, verify } from '../harness/measure.js';
import { geometricSeries, numberAt, power, reversedIndex, sampledIndices } from '../harness/numbers.js';
import { copyRow } from './ceilings.js';
import { type Group, timeWarmCalls, timeWarmOverlapped, timeWarmQueued } from './group.js';

const [RATIO, POINT] = [0x9e3779b97f4a7c15n, 0x6a09e667f3bcc908b2fb1366ea957d3e3adec17512775099n];

/** Each time is also given as a multiple of that of an NTT or of a bare copy. */
export const polynomials = (name: FieldName, logSize: number, yardstick: 'ntt' | 'copy'): Group =>
  async function* ({ quick }) {
    using gpu = await createContext();
    const F = gpu.field(name);
    const [p, bits] = [F.modulus, quick ? 10 : logSize];
    const size = 2 ** bits;
    const data = geometricSeries(RATIO, size, F.byteLength, p);
    const term = (index: number | bigint): bigint => power(RATIO, BigInt(index), p);
    /** 1 + y + y² + …, over so many terms. */
    const sumOfPowers = (y: bigint, terms: number): bigint =>
      ((power(y, BigInt(terms), p) + p - 1n) * power(y - 1n, p - 2n, p)) % p;

    using series = F.upload(data);
    const timeQueuedOnCopy = async (apply: (vector: Vector) => Vector): Promise<Timing> => {
      using vector = series.clone();
      const queue = (): void => {
        const result = apply(vector);
        if (result !== vector) result.dispose();
      };
      return await timeWarmQueued(queue, () => gpu.sync());
    };
    const unit = yardstick === 'ntt' ? await timeQueuedOnCopy((v) => v.ntt()) : (await copyRow(data.length)).residentMs;
    const row = (operation: string, residentMs: Timing, more = '') => {
      const note = `${(residentMs.median / unit.median).toFixed(2)} × ${yardstick}, which takes ${unit.median}${more}`;
      return {
        backend: 'browser',
        operation: `${name.replace('.fr', '')}-${operation}`,
        size,
        verified: true,
        residentMs,
        note,
      } as const;
    };

    const changes: Record<string, [apply: (vector: Vector) => Vector, expectedAt: (index: number) => bigint]> = {
      'prefix-sum': [(v) => v.prefixSum(), (i) => sumOfPowers(RATIO, i + 1)],
      'prefix-product': [(v) => v.prefixProduct(), (i) => term((BigInt(i) * BigInt(i + 1)) / 2n)],
      'divide-by-linear': [
        (v) => v.divideByLinear(POINT),
        (i) => (term(i + 1) * sumOfPowers(RATIO * POINT, size - 1 - i)) % p,
      ],
      powers: [() => F.powers(RATIO, size), term],
      fill: [() => F.fill(size, POINT), () => POINT % p],
      slice: [(v) => v.slice(1), (i) => term(i + 1)],
      'slice-every-other': [(v) => v.slice(1, size, 2), (i) => term(2 * i + 1)],
      'slice-backwards': [(v) => v.slice(undefined, undefined, -1), (i) => term(size - 1 - i)],
      rotate: [(v) => v.rotate(-3), (i) => term((i + size - 3) % size)],
      'bit-reverse': [(v) => v.bitReverse(), (i) => term(reversedIndex(i, size))],
    };
    for (const [operation, [apply, expectedAt]] of Object.entries(changes)) {
      {
        using input = series.clone();
        using result = apply(input);
        const bytes = await result.read(new Uint8Array(result.length * F.byteLength));
        verify(
          sampledIndices(result.length).every((i) => numberAt(bytes, i, F.byteLength) === expectedAt(i)),
          operation,
        );
      }
      yield row(operation, await timeQueuedOnCopy(apply));
    }

    using other = series.clone();
    const reductions: Record<string, [call: () => Promise<bigint>, ratio: bigint]> = {
      sum: [() => series.sum(), RATIO],
      dot: [() => series.dot(other), RATIO * RATIO],
      evaluate: [() => series.evaluate(POINT), RATIO * POINT],
    };
    for (const [operation, [call, ratio]] of Object.entries(reductions)) {
      verify((await call()) === sumOfPowers(ratio, size), operation);
      yield row(
        operation,
        await timeWarmOverlapped(call),
        `; one call alone takes ${(await timeWarmCalls(call)).median}`,
      );
    }
  };
