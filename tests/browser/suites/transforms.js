import { assert } from 'chai';
import { buildBls12381, buildBn128 } from 'ffjavascript';
import { createContext } from 'primeshade';
import vectors from '../../vectors.json';
import { disguiseAdapter, watchBuffers } from '../inject.js';
import {
  bitReversed,
  byTier,
  evaluate,
  GOLDILOCKS,
  power,
  randomBytes,
  randomNumbers,
  range,
  same,
  toBytes,
} from '../support.js';

const p = GOLDILOCKS;
const ROOTS = [1753635133440165772n, 7277203076849721926n];

// The float multiplier here; the native tests have the integer one on a software adapter.
using _ = disguiseAdapter({ software: false });
const gpu = await createContext();

async function checkGoldilocks(context, logRows, { root, logBlowup = 1, ...options }) {
  const F = context.field('goldilocks', { root });
  const { columns = 1, shift } = options;
  const rootOf = (log) => power(root ?? ROOTS[0], 2n ** BigInt(32 - log), p);
  const arrange = (matrix, order) =>
    BigUint64Array.from(order === 'bit-reversed' ? bitReversed(matrix, columns) : matrix);
  const [input, output] = ['inputOrder', 'outputOrder'].map((side) => (matrix) => arrange(matrix, options[side]));

  const coefficients = randomNumbers(logRows, columns << logRows, 8);
  const values = evaluate(coefficients, { p, root: rootOf(logRows), shift, columns });
  same(await F.ntt(input(coefficients), options), output(values), 'ntt');
  same(await F.intt(input(values), options), output(coefficients.map((value) => value % p)), 'intt');
  const trace = evaluate(coefficients, { p, root: rootOf(logRows), columns });
  const points = 2 ** (logRows + logBlowup);
  const extended = evaluate(coefficients, { p, root: rootOf(logRows + logBlowup), shift, columns, points });
  same(await F.lde(input(trace), { logBlowup, ...options }), output(extended), 'lde');
}

export default {
  async 'the known answers'() {
    for (const { field, root, shift, input, output } of vectors.ntt) {
      const F = gpu.field(field, { root: BigInt(root) });
      const [coefficients, values] = [input, output].map((list) => toBytes(list.map(BigInt), F.byteLength));
      same(await F.ntt(coefficients, { shift: BigInt(shift) }), values, field);
      same(await F.intt(values, { shift: BigInt(shift) }), coefficients, field);
    }
  },

  async 'every option, against the definition'() {
    const orders = ['natural', 'bit-reversed'];
    for (const logRows of range(10)) await checkGoldilocks(gpu, logRows, {});
    for (const index of range(32)) {
      await checkGoldilocks(gpu, 2 + (index % 5), {
        inputOrder: orders[index & 1],
        outputOrder: orders[(index >> 1) & 1],
        shift: index & 4 ? 14293326489335486720n : 1n,
        root: ROOTS[(index >> 3) & 1],
        columns: index & 16 ? 3 : 1,
        logBlowup: index % 3,
      });
    }
  },

  async 'large sizes, at sampled points and back'() {
    const F = gpu.field('goldilocks');
    for (const logRows of byTier(
      [10, 13, 17],
      range(15).map((step) => 10 + step),
    )) {
      const input = new BigUint64Array(randomBytes(logRows, 8 << logRows).buffer).map((value) => value % p);
      const values = await F.ntt(input, { shift: 7n });
      const row = 0x9e3779 % input.length;
      const x = (7n * power(7n, ((p - 1n) >> BigInt(logRows)) * BigInt(row), p)) % p;
      assert.equal(
        values[row],
        input.reduceRight((sum, term) => (sum * x + term) % p),
      );
      same(await F.intt(values, { shift: 7n }), input);
    }
  },

  async 'lowered limits split the work and change nothing'() {
    using buffers = watchBuffers();
    const limits = {
      maxStorageBufferBindingSize: 4096,
      maxComputeWorkgroupsPerDimension: 2,
      maxComputeWorkgroupSizeX: 32,
    };
    using small = await createContext({ limits });
    assert.include(small.info.limits, limits);
    await checkGoldilocks(small, 8, { columns: 5, shift: 7n, outputOrder: 'bit-reversed' });
    buffers.largest = 0;
    await checkGoldilocks(small, 5, { columns: 41, logBlowup: 2 });
    assert.isAtMost(buffers.largest, 4096);
  },

  async 'both scalar fields equal ffjavascript, with its root and encoding'() {
    for (const [name, build] of Object.entries({ 'bn254.fr': buildBn128, 'bls12_381.fr': buildBls12381 })) {
      const { Fr } = await build(true);
      const F = gpu.field(name, { montgomery: true, root: power(5n, (Fr.p - 1n) >> BigInt(Fr.s), Fr.p) });
      for (const logRows of [3, 9, byTier(11, 17)]) {
        const input = toBytes(
          randomNumbers(logRows, 2 ** logRows, 32).map((value) => value % Fr.p),
          32,
        );
        same(await F.ntt(input), await Fr.fft(input), `${name} ntt`);
        same(await F.intt(input), await Fr.ifft(input), `${name} intt`);
      }
    }
  },

  async 'one context serves large, small, another field, and large again'() {
    const [F, G] = [gpu.field('goldilocks'), gpu.field('bn254.fr')];
    const large = randomBytes(5, 8 << 15);
    const first = await F.ntt(large);
    await checkGoldilocks(gpu, 4, {});
    same(G.decode(await G.ntt(G.encode([5n, 3n]))), [8n, 2n]);
    same(await F.ntt(large), first);
  },
};
