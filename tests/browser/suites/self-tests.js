// Shaders are corrupted as a faulty compiler would corrupt them, and no wrong result gets through.

import { assert } from 'chai';
import { createContext } from 'primeshade';
import { loadProver } from 'primeshade/groth16';
import { loadKzg } from 'primeshade/kzg';
import { loadStark } from 'primeshade/plonky3';
import { commit } from 'primeshade/stark';
import { chain, QUICK, squares } from '../checks/plonky3.js';
import { checkCommitment } from '../checks/stark.js';
import { contextWithFloats, disguiseAdapter, editShaders, onOneDevice } from '../inject.js';
import { byTier, fixture, rejects, same, stillWorks } from '../support.js';

const words = (length) => new BigUint64Array(length).fill(3n);
// Of the primes that take the float multiplier, the smallest compile most quickly.
const WIDE_PRIME = 3n * 2n ** 30n + 1n;
const vector = (gpu) => gpu.field('goldilocks').upload(words(4));
const extensionVector = (gpu) => gpu.field('goldilocks').extension().upload(words(8));
const breakFloats = (code) => code.replace(/(let estimate = u32\((i32\()?high)/g, '$1 * 1.001');
const breakIntegers = (code) => code.replaceAll('carry = sums.z +', 'carry = sums.z + (sums.z >> 20u) +');
const outcomes = (gpu, subject) =>
  gpu.diagnostics.filter((test) => subject.test(test.subject)).map(({ variant, passed }) => `${variant} ${passed}`);

const contextWithIntegers = onOneDevice(async () => {
  using _ = disguiseAdapter({ software: true });
  return await createContext();
});

const proveWholeStark = onOneDevice(async () => {
  const { air, trace, publicValues } = chain('koalabear', 32);
  using stark = await loadStark(air, { ...QUICK, hash: 'blake3', hiding: true });
  await stark.prove(trace, publicValues);
});

const proveLookups = onOneDevice(async () => {
  const { airs, traces } = squares('koalabear');
  using stark = await loadStark(airs, { ...QUICK, hash: 'blake3' });
  await stark.prove(traces);
});

/** For each kernel or folder of kernels, a call that needs it. */
const CALLS = {
  field: (gpu) => gpu.field('goldilocks', { endian: 'big' }).ready(),
  'field/linear': (gpu) => gpu.field('goldilocks').neg(words(1)),
  'field/with_scalars': (gpu) => extensionVector(gpu).mul(vector(gpu)).read(),
  'field/gather': (gpu) => vector(gpu).slice(0, 4, 2).read(),
  'field/fill': (gpu) => gpu.field('goldilocks').fill(2, 5n).read(),
  'field/bit_reverse': (gpu) => vector(gpu).bitReverse().read(),
  'polynomial/fold_values': (gpu) => vector(gpu).sum(),
  'polynomial/fold_products': (gpu) => vector(gpu).dot(vector(gpu)),
  'polynomial/fold_scaled': (gpu) => vector(gpu).evaluate([1n, 2n]),
  'polynomial/scan': (gpu) => vector(gpu).divideByLinear(2n).read(),
  'polynomial/series': (gpu) => gpu.field('goldilocks').powers(2n, 2).read(),
  ntt: (gpu) => gpu.field('goldilocks').ntt(words(2)),
  'ntt/radix16': (gpu) => gpu.field('goldilocks').ntt(words(16)),
  async bytewise(gpu) {
    for (const method of ['add', 'addMod', 'mulOperandScanning', 'mulProductScanning', 'montgomeryMul', 'addChain']) {
      await gpu.bytewise(251n)[method](Uint8Array.of(1), Uint8Array.of(1));
    }
  },
  curve: (gpu) => gpu.curve('bn254.g1').ready(),
  'curve/ladder': (gpu) => gpu.curve('bn254.g1').mul(words(0), words(0)),
  'curve/single_base': (gpu) => gpu.curve('bn254.g1').mul(words(8).fill(0n), words(4)),
  'curve/membership': (gpu) => gpu.curve('bls12_381.g1').upload(words(0), { checkSubgroup: true }),
  'curve/compress': (gpu) => gpu.curve('bn254.g1').compress(words(0)),
  'curve/decompress': (gpu) => gpu.curve('bn254.g1').decompress(words(0)),
  'curve/unpack': async (gpu) => loadProver(gpu, await fixture('bn254-one.pkey')),
  'field/square_root': (gpu) => gpu.curve('bn254.g1').decompress(words(0)),
  msm: (gpu) => gpu.curve('bn254.g1').ready(),
  groth16: async (gpu) => loadProver(gpu, await fixture('bn254-one.zkey')),
  kzg: async (gpu) => (await loadKzg(gpu, 'trusted_setup.txt')).prepare([]),
  stark: async (gpu) => (await commit(gpu.field('goldilocks'), words(2), { logBlowup: 0, hash: 'blake3' })).open([0]),
  'stark/scheme': () => proveWholeStark(),
  'stark/scheme/fractions': () => proveLookups(),
  gpu: (gpu) => gpu.sync(),
};

async function isCaught(kernel, from, to, call = CALLS[kernel] ?? CALLS[kernel.slice(0, kernel.lastIndexOf('/'))]) {
  using shaders = editShaders((code, name) => (name === kernel ? code.replace(from, to) : code));
  using gpu = await contextWithIntegers();
  // Every read checks the checksum's kernel, and takes a fault there for dropped work.
  await rejects(call(gpu), kernel === 'gpu/checksum' ? 'device-lost' : 'self-test');
  assert.isAbove(shaders.edits, 0);
}

/** Paths that users take by default: a kernel, and the text that breaks that path alone. */
const PATHS = {
  'a constant operand': ['field/linear', 'right = from_number(params.constant);', ''],
  'a later chunk of a sum': ['polynomial/fold_values', 'stored = states[run];', ''],
  'the weights of an evaluation': ['polynomial/fold_scaled', 'params.values_are_weights == 1u', 'false'],
  'the tiles of a bit reversal': ['field/bit_reverse', '(32u - HIGH_BITS)', '(33u - HIGH_BITS)'],
  'the scan across tiles': ['msm/scan', 'own.y += tile_totals[earlier];', ''],
  'a negated scalar': ['msm/scalars', 'scalar[1].w |= 0x80000000u;', ''],
  'a base at infinity': ['msm/scalars', 'return params.base_size > 0u;', 'return false;'],
  'a negated first base': ['msm/accumulate', 'load_base_element(point, ZZZ, MINUS_ONE);', ''],
  'a later column of a batch': ['msm/sort', 'column * params.rows + row', 'row'],
  'a shifted copy': ['msm/sort', 'copy * params.piece_bits + ', ''],
  'the refusal of a point outside the subgroup': ['curve/membership', /refuse\(params.*/, ''],
  'the endomorphism of a subgroup check': ['curve/membership', 'is_mapping = step == MAP;', ''],
  'a negative digit of a scalar': ['curve/single_base', ' + u32(borrows)', ''],
  "a later row of one point's table": ['curve/single_base', '2u * (slot / row_length)', '0u'],
  'a negative y': ['curve/decompress', 'if must_negate', 'if false'],
  'the sign of a packed point': ['curve/unpack', '(words[0] & 1u) != sign', 'false'],
  'a packed x with no point': ['curve/unpack', '!is_zero_words(to_words(pack(value)))', 'false'],
  'a packed point after infinity': ['curve/unpack', 'packed[thread]', 'thread'],
  'the products on the coset': ['groth16/products', 'value = sub(value, unpack(c[index]));', ''],
  'a later piece of points': ['curve/import', 'params.first + ', ''],
  'big-endian points': ['curve/import', 'params.big_endian == 1u', 'false'],
  'plain values in leaves': ['stark/leaves', 'return canonical(stored);', 'return stored.yx;'],
  'the indices of a later tree': ['stark/open', 'params.first_index + ', ''],
  'the openings of a later tree': ['stark/open', 'params.first_unit + ', ''],
  'plain values in openings': ['stark/open', 'return canonical(stored);', 'return stored.yx;'],
  'the next row': ['stark/scheme/inputs', 'params.log_rows) + params.rotation', 'params.log_rows)'],
  "a trace's own next row": ['stark/scheme/inputs', 'own + params.rotation', 'own'],
  "a table's first column": ['stark/scheme/inputs', ' + params.first_column', ''],
  'a shorter matrix in a tree': ['stark/nodes', 'turn <= params.has_rows', 'turn < 1u'],
  'a periodic column': ['stark/scheme/inputs', ' >> params.log_repeat', ''],
  'a later pass of constraints': ['stark/scheme/constraints', 'params.first_step > 0u', 'false'],
  "the quotient's masks": ['stark/scheme/chunks', 'balance = scalar_sub(balance, mask);', ''],
  'a later pass of fractions': ['stark/scheme/fractions', 'params.first_fraction == 0u', 'true'],
  'the second opening point': ['stark/scheme/deep', 'params.points == 2u', 'false'],
  'a later stream of masks': ['stark/scheme/random', 'params.first_stream + ', ''],
  'a later row of salts': ['stark/scheme/random', 'params.first_row + ', ''],
  'BLAKE3 rows of one chunk': ['stark/leaves', 'select(0u, ROOT, length <= 128)', '0u'],
  'BLAKE3 rows of several passes': ['stark/leaves', 'countOneBits(first_chunk)', '0u'],
};
for (const kernel of ['ntt/radix2', 'ntt/radix16']) {
  PATHS[`columns in ${kernel}`] = [kernel, 'clamped - row * params.columns', '0u'];
  PATHS[`an extension in ${kernel}`] = [kernel, />> params\.log_repeat/g, ''];
}
for (const kernel of ['msm/accumulate', 'msm/reduce']) {
  PATHS[`a doubling in ${kernel}`] = [kernel, 'is_doubling = has_same_x', 'is_doubling = false'];
}
for (const phase of ['MERGE', 'FOLD', 'WEIGH']) {
  PATHS[`the phase ${phase}`] = ['msm/reduce', 'if job.length == 0u', `$& || params.phase == ${phase}`];
}

const KZG_PATHS = {
  'a scalar that wraps': ['kzg/split', 'if raised.is_negative', 'if false'],
  'a later vector of scalars': ['kzg/split', 'params.first_column + ', ''],
  'a later point': ['kzg/doublings', 'params.first_point + ', ''],
  'the endomorphism': ['kzg/affine', 'product_step(X, X, R)', 'product_step(R, X, R)'],
  'a later part of a table': ['kzg/affine', 'params.first_result + ', ''],
  "a column's own bases": ['msm/sort', 'column * params.column_stride + ', '', CALLS.kzg],
  'a later twiddle': ['kzg/butterflies', 'params.first_twiddle + block', 'params.first_twiddle'],
  'the sign of a difference': ['kzg/butterflies', 'negated(element_at(&point, Y))', 'element_at(&point, Y)'],
};
// A software adapter takes too long over KZG's many kernels.
Object.assign(PATHS, byTier({}, KZG_PATHS));
const isInTier = (kernel) => byTier(!kernel.startsWith('kzg/'), true);

const suite = {};
assert.includeMembers(globalThis.KERNELS, ['field/linear', 'stark/open']);
// An MSM can do without its affine additions, and a context without its probes: see background.js.
const OPTIONAL_KERNELS = ['msm/pairs', 'gpu/probe'];
for (const kernel of globalThis.KERNELS.filter((name) => !OPTIONAL_KERNELS.includes(name) && isInTier(name))) {
  suite[`${kernel} does nothing`] = () =>
    isCaught(kernel, /(fn main\(.*\{)/, '$1 if params.first_group == 0u { return; }');
}
for (const [path, edit] of Object.entries(PATHS)) suite[`a fault in ${path}`] = () => isCaught(...edit);

export default {
  ...suite,

  async 'a corrupted float multiplier gives way to the integer one, under waiting work'() {
    using _ = editShaders(breakFloats);
    using gpu = await contextWithFloats();
    assert.isEmpty(gpu.diagnostics);
    const F = gpu.field(WIDE_PRIME);
    using vector = F.upload(F.encode([-3n, 2n]));
    same(F.decode(await vector.square().ntt().scale(-1n).neg().read()), [13n, 5n]);
    assert.deepEqual(outcomes(gpu, /products/), ['float false', 'integer true']);
    assert.deepEqual(outcomes(gpu, /transforms/), ['float false', 'integer true']);
    for (const diagnostic of gpu.diagnostics) {
      assert.hasAllKeys(diagnostic, ['subject', 'variant', 'passed', 'milliseconds']);
      assert.isAbove(diagnostic.milliseconds, 0);
    }
  },

  async "a fault in a transform's product by a root gives way to the integer one"() {
    using _ = editShaders((code) => code.replace('root_at(root + 2 * 1)', 'root_at(root)'));
    using gpu = await contextWithFloats();
    const F = gpu.field(WIDE_PRIME);
    same(F.decode(await F.ntt(F.encode([0n, 0n, 1n, 0n]))), [1n, WIDE_PRIME - 1n, 1n, WIDE_PRIME - 1n]);
    assert.deepEqual(outcomes(gpu, /transforms/), ['float false', 'integer true']);
  },

  async "a fault in Poseidon2's floats gives the right root through its integer twin"() {
    using shaders = editShaders((code) => code.replace('const ANCHOR = 0x1.8p39f;', 'const ANCHOR = 0x1.8p40f;'));
    using gpu = await contextWithFloats();
    await checkCommitment(gpu, 'poseidon2', 8, 5, 1);
    assert.deepEqual(outcomes(gpu, /Poseidon2/), ['float false', 'integer true']);

    // A whole proof also grinds with that hash. The host's verifier checks it.
    const [{ air, trace, publicValues }, edits] = [chain('goldilocks', 32), shaders.edits];
    using stark = await loadStark(air, QUICK);
    await stark.prove(trace, publicValues);
    assert.equal(shaders.edits, edits + 3);
  },

  async 'with both multipliers corrupted, the error is self-test'() {
    using _ = editShaders((code) => breakIntegers(breakFloats(code)));
    using gpu = await contextWithFloats();
    const F = gpu.field(WIDE_PRIME);
    await rejects(F.square(F.encode([1n])), 'self-test', /known answers/);
    await rejects(F.ntt(F.encode([1n, 1n])), 'self-test');
    await rejects(F.ready(), 'self-test');
    assert.deepEqual(outcomes(gpu, /products/), ['float false', 'integer false']);
    await stillWorks(gpu);
  },

  async 'a shader that does not compile is tried once, and fails only the calls that need it'() {
    using shaders = editShaders((code, name) => (name === 'field/power' ? `${code} nonsense` : code));
    using gpu = await createContext();
    shaders.sources.length = 0;
    const F = gpu.field('goldilocks');
    for (let call = 0; call < 3; call++) {
      await rejects(F.pow(words(1), 2n), 'internal');
      await rejects(F.inv(words(1)), 'internal');
    }
    assert.equal(shaders.edits, 1);
    assert.isAtMost(shaders.sources.length, 3);
    assert.deepEqual(outcomes(gpu, /./), ['integer false']);
    same(await F.square(words(1)), [9n]);
  },
};
