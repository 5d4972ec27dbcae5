// Extends a Fibonacci-style execution trace on the GPU, as a STARK prover does before it commits.

import { createContext } from 'primeshade';

const [ROWS, COLUMNS, LOG_BLOWUP, SHIFT] = [2 ** 14, 8, 3, 7n];

using gpu = await createContext();
const F = gpu.field('goldilocks');
const p = F.modulus;

// Each cell is the sum of the two before it, row after row.
const trace = new BigUint64Array(ROWS * COLUMNS);
for (let cell = 0, [a, b] = [0n, 1n]; cell < trace.length; cell++, [a, b] = [b, (a + b) % p]) trace[cell] = b;

async function extend(): Promise<[BigUint64Array, string]> {
  const start = performance.now();
  const extended = await F.lde(trace, { columns: COLUMNS, logBlowup: LOG_BLOWUP, shift: SHIFT });
  return [extended, (performance.now() - start).toFixed(1)];
}
const [, firstTime] = await extend();
const [extended, time] = await extend();

function power(base: bigint, exponent: bigint): bigint {
  return exponent === 0n ? 1n : (power((base * base) % p, exponent / 2n) * (exponent % 2n ? base : 1n)) % p;
}
const rootOfOrder = (order: number): bigint => power(7n, (p - 1n) / BigInt(order));

/** Every column's polynomial at x, by the barycentric formula: (x^n − 1)/n · Σ y_j·ω^j / (x − ω^j). */
function rowAt(x: bigint): bigint[] {
  const root = rootOfOrder(ROWS);
  let [sums, denominator, point] = [Array<bigint>(COLUMNS).fill(0n), 1n, 1n];
  for (let row = 0; row < ROWS; row++, point = (point * root) % p) {
    const [gap, weight] = [x + p - point, (point * denominator) % p];
    sums = sums.map((sum, column) => (sum * gap + (trace[row * COLUMNS + column] ?? 0n) * weight) % p);
    denominator = (denominator * gap) % p;
  }
  const scale = (power(x, BigInt(ROWS)) + p - 1n) * power((denominator * BigInt(ROWS)) % p, p - 2n);
  return sums.map((sum) => (sum * scale) % p);
}

const samples = [0, 1, 12_345, 65_536, (ROWS << LOG_BLOWUP) - 1];
for (const row of samples) {
  const expected = rowAt((SHIFT * power(rootOfOrder(ROWS << LOG_BLOWUP), BigInt(row))) % p);
  if (expected.some((value, column) => extended[row * COLUMNS + column] !== value))
    throw new Error(`row ${row} is wrong`);
}

const { vendor, architecture, software } = gpu.info;
console.log(`Adapter: ${vendor} ${architecture}${software ? ' (software, so the times say nothing about a GPU)' : ''}`);
console.log(`Extended a ${ROWS} × ${COLUMNS} Goldilocks trace by ${2 ** LOG_BLOWUP} in ${time} ms, copies included`);
console.log(`The first call, with compilation and the self-test, took ${firstTime} ms`);
console.log(`${samples.length} sampled rows equal BigInt's`);
