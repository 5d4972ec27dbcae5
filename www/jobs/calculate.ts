// Operations on typed numbers, each checked against BigInt.

import { concatBytes, numberToBytesBE } from '@noble/curves/utils.js';
import type { Context } from 'primeshade';
import { type BytewiseMethod, bytewiseAnswers } from '../../harness/bytewise-answers.js';
import { verify } from '../../harness/measure.js';
import { numberAt, power } from '../../harness/numbers.js';
import type { OnUpdate } from '../messages.js';
import { parseNumbers } from '../typed-numbers.js';
import { openGpu } from './gpu.js';

export type Operation = 'ntt' | 'product' | 'negation' | BytewiseMethod;

interface Answer {
  /** Inputs and results, by their headings. */
  columns: Record<string, string[]>;
  note: string;
}

/** In decimal up to 64 bits, and past that in hexadecimal, where the limbs show. */
const shown = (values: bigint[]): string[] =>
  values.map((value) => (value < 2n ** 64n ? `${value}` : `0x${value.toString(16)}`));
const residue = (value: bigint, p: bigint): bigint => ((value % p) + p) % p;

const packed = (values: bigint[], size: number): Uint8Array =>
  concatBytes(...values.map((value) => numberToBytesBE(value, size)));
const unpacked = (bytes: Uint8Array, count: number): bigint[] =>
  Array.from({ length: count }, (_, index) => numberAt(bytes, index, bytes.length / count, 'big'));

function checked(results: bigint[], expected: bigint[]): bigint[] {
  verify(String(results) === String(expected), 'the GPU');
  return results;
}

/** With zeros, up to a power of two that is at least `least`. */
function padded(values: bigint[], least: number): bigint[] {
  return Array.from({ length: 2 ** Math.ceil(Math.log2(least)) }, (_, index) => values[index] ?? 0n);
}

async function transform(gpu: Context, typed: bigint[]): Promise<Answer> {
  const F = gpu.field('goldilocks');
  const [p, a] = [F.modulus, padded(typed, typed.length)];
  const root = power(7n, (p - 1n) / BigInt(a.length), p);
  const expected = a.map((_, k) => {
    const x = power(root, BigInt(k), p);
    return a.reduceRight((sum, term) => residue(sum * x + term, p), 0n);
  });
  const values = checked(F.decode(await F.ntt(F.encode(a))), expected);
  const padding = a.length > typed.length ? ` Zeros made the length ${a.length}, a power of two.` : '';
  return { columns: { a: shown(a), NTT: shown(values) }, note: `All are mod 2⁶⁴ − 2³² + 1.${padding}` };
}

async function multiply(gpu: Context, a: bigint[], b: bigint[]): Promise<Answer> {
  const F = gpu.field('goldilocks');
  const length = a.length + b.length - 1;
  using left = F.upload(F.encode(padded(a, length)));
  using right = F.upload(F.encode(padded(b, length)));
  const product = F.decode(await left.ntt().mul(right.ntt()).intt().read()).slice(0, length);
  const expected = product.map((_, k) =>
    a.reduce((sum, term, j) => residue(sum + term * (b[k - j] ?? 0n), F.modulus), 0n),
  );
  const columns = { a: shown(a), b: shown(b), product: shown(checked(product, expected)) };
  return { columns, note: 'Coefficients start with the constant, and are mod 2⁶⁴ − 2³² + 1.' };
}

async function negate(gpu: Context, text: string): Promise<Answer> {
  const F = gpu.field('bls12_381.fp', { endian: 'big' });
  const [p, a] = [F.modulus, parseNumbers('a', text, { value: 2n ** 384n, name: '2³⁸⁴' })];
  const bytes = packed(a, F.byteLength);
  const lazy = checked(
    unpacked(await F.negLazy(bytes), a.length),
    a.map((value) => (value > 9n * p ? 10n : 9n) * p - value),
  );
  const canonical = checked(
    unpacked(await F.neg(bytes), a.length),
    a.map((value) => residue(-value, p)),
  );
  const note = 'The lazy result is 9p − a, plus p if that is negative.';
  return { columns: { a: shown(a), lazy: shown(lazy), canonical: shown(canonical) }, note };
}

async function computeBytewise(gpu: Context, method: BytewiseMethod, texts: { a: string; b: string }): Promise<Answer> {
  const p = gpu.field('secp256k1.fp').modulus;
  const isModular = !/^(add|sub|mul.*)$/.test(method);
  const bound = isModular ? { value: p, name: 'secp256k1’s p' } : { value: 2n ** 256n, name: '2²⁵⁶' };
  const [a, b] = [parseNumbers('a', texts.a, bound), parseNumbers('b', texts.b, bound)];
  if (a.length !== b.length) throw new RangeError(`a has ${a.length} values and b has ${b.length}; expected as many.`);

  const bytes = await gpu.bytewise()[method](packed(a, 32), packed(b, 32));
  const answer = bytewiseAnswers(p)[method];
  const results = checked(
    unpacked(bytes, a.length),
    a.map((value, index) => answer(value, b[index] ?? 0n)),
  );
  return { columns: { a: shown(a), b: shown(b), result: shown(results) }, note: 'They were computed on 8-bit limbs.' };
}

export async function run(
  { operation, a, b }: { operation: Operation; a: string; b: string },
  report: OnUpdate,
): Promise<Answer> {
  report({ text: 'Computing. An operation’s first use also compiles and tests its kernels…' });
  const gpu = await openGpu();
  if (operation === 'ntt') return transform(gpu, parseNumbers('a', a));
  if (operation === 'product') return multiply(gpu, parseNumbers('a', a), parseNumbers('b', b));
  return operation === 'negation' ? negate(gpu, a) : computeBytewise(gpu, operation, { a, b });
}
