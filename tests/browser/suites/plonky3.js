// Whole STARKs through `primeshade/plonky3`. The Rust tests have every shape of AIR.

import { assert } from 'chai';
import { defineAir, loadStark, verifyStark } from 'primeshade/plonky3';
import { chain, checkChain, checkVector, LOW_LIMITS, QUICK, squares, tables, VECTORS } from '../checks/plonky3.js';
import { enforceLimits, onOneDevice, watchBuffers, wrap } from '../inject.js';
import { byTier, checkProgress, KOALA_BEAR, range, rejects, SMALL_FIELDS, seeded, throws } from '../support.js';

const FAST = { ...QUICK, hash: 'blake3' };
const onSharedDevice = onOneDevice((work) => work());
const withoutGpu = () => wrap(GPU.prototype, 'requestAdapter', async () => null);

/** This suite has a page of its own, in which only `primeshade/plonky3` has a wasm module. */
const wasmMemories = [];
wrap(WebAssembly, 'instantiate', async (instantiate, ...args) => {
  const made = await instantiate(...args);
  wasmMemories.push(made.instance.exports.memory);
  return made;
});

/** 16 chains of (x, y) → (x³ + y, x). A trace of zeros satisfies them. */
const lanes = () =>
  defineAir({ field: 'goldilocks', columns: 32 }, ({ row, next, isTransition }) =>
    row.map((cell, column) =>
      isTransition.mul(
        next[column].sub(
          column % 2
            ? row[column - 1]
            : cell
                .mul(cell)
                .mul(cell)
                .add(row[column + 1]),
        ),
      ),
    ),
  );

const CASES = {
  'defineAir writes what export_air does'() {
    assert.deepEqual(JSON.parse(chain('koalabear', 1).air), VECTORS.chain.air);
    assert.deepEqual(JSON.parse(tables().air), VECTORS.tables.air);
  },

  async "a proof's bytes are Plonky3's"() {
    for (const name of ['chain', 'tables']) await checkVector(name);
    await checkVector('tables', false);
  },

  async "every configuration, with Plonky3's defaults"() {
    for (const field of Object.keys(SMALL_FIELDS)) {
      for (const hash of ['poseidon2', 'blake3']) {
        for (const hiding of [false, true]) await checkChain(field, 1024, { hash, hiding });
      }
    }
  },

  async 'a broken trace names its first row and constraint, and the next proofs overlap'() {
    const { air, trace, publicValues } = chain('koalabear', 32);
    using stark = await loadStark(air, { ...FAST, hiding: true });
    const broken = new Uint32Array(trace.slice().buffer).fill(7, 41, 42).fill(7, 50);
    for (const verify of [true, false]) {
      await rejects(stark.prove(broken, publicValues, { verify }), 'invalid-proof', /row 19 .* constraint 2,/);
    }
    // Each element stands for its residue.
    const unreduced = new Uint32Array(trace.buffer).map((value) => value + Number(KOALA_BEAR));
    const proofs = await Promise.all(
      [trace, unreduced].map((data) => stark.prove(data, BigUint64Array.from(publicValues))),
    );
    assert.notDeepEqual(proofs[0].slice(0, 32), proofs[1].slice(0, 32));
    await checkProgress((options) => stark.prove(trace, publicValues, options));
    assert.isTrue(stark.diagnostics.some(({ subject }) => subject.startsWith('random masks')));
  },

  async 'verifyStark needs no GPU, and gives false for whatever is not a proof of the claim'() {
    for (const [field, hiding] of [
      ['koalabear', true],
      ['goldilocks', false],
    ]) {
      const options = { ...FAST, hiding };
      const { air, proof, publicValues } = await checkChain(field, 32, options);
      using _ = withoutGpu();
      const verify = (bytes, values = publicValues, more = {}, other = air) =>
        verifyStark(other, bytes, values, { ...options, rows: 'any', ...more });
      assert.isTrue(await verify(proof));
      const { p } = SMALL_FIELDS[field];
      for (const values of [[], [publicValues[0] + p], [publicValues[0] - p], [publicValues[0] + 2n ** 64n]]) {
        assert.isFalse(await verify(proof, values));
      }
      for (const more of [
        { rows: 0 },
        { rows: 16 },
        { rows: 64 },
        { hiding: !hiding },
        { hash: 'poseidon2' },
        { numQueries: 6 },
        { logBlowup: 30 },
      ]) {
        assert.isFalse(await verify(proof, publicValues, more), JSON.stringify(more));
      }
      for (const other of [air.replace('{"constant":"1"}', '{"constant":"2"}'), chain('babybear', 1).air]) {
        assert.isFalse(await verify(proof, publicValues, {}, other));
      }

      // The height is the byte before the last element.
      const height = proof.length - (field === 'goldilocks' ? 9 : 5);
      assert.equal(proof[height], hiding ? 6 : 5);
      for (const bits of range(70).filter((bits) => bits !== proof[height]))
        assert.isFalse(await verify(proof.with(height, bits)));
      const next = seeded(1);
      for (const turn of range(byTier(600, 20_000))) {
        const [place, byte] = [next() % proof.length, 1 + (next() % 255)];
        const spliced = (...bytes) =>
          Uint8Array.of(...proof.subarray(0, place), ...bytes, ...proof.subarray(place + 1));
        const mutations = [
          () => spliced(proof[place] ^ byte),
          spliced,
          () => spliced(255, 255, 255, 255, 15),
          () => proof.subarray(0, place),
        ];
        assert.isFalse(await verify(mutations[turn % 4]()), `turn ${turn}`);
      }
      await rejects(verify(new Uint8Array(2 ** 26 + 1)), 'too-large', /64 MiB/);
    }
  },

  async 'a proof that is longer than its AIR and options allow is not decoded'() {
    const { air, proof, publicValues } = await checkChain('koalabear', 16, FAST);
    // After two commitments, the trace's two opened rows and three empty options comes the list of the quotient's chunks. Here it
    // claims 2^24 of them, each empty.
    const [bytes, start] = [new Uint8Array(2 ** 24 + 200), 2 * 33 + 1 + 33 + 34 + 2];
    assert.equal(proof[start], 2);
    bytes.set([...proof.subarray(0, start), 0x80, 0x80, 0x80, 0x08]);
    const before = wasmMemories.at(-1).buffer.byteLength;
    for (const rows of [16, 'any']) assert.isFalse(await verifyStark(air, bytes, publicValues, { ...FAST, rows }));
    assert.isAtMost(wasmMemories.at(-1).buffer.byteLength, before + 2 ** 20);
  },

  async 'the deepest expression that a file may have, and one deeper'() {
    const deep = (depth) =>
      defineAir({ field: 'koalabear', columns: 1, periodic: [[0n]] }, ({ row: [x], periodic: [zero] }) => [
        range(depth).reduce((sum) => sum.add(zero), x),
      ]);
    using stark = await loadStark(deep(2048), FAST);
    assert.isTrue(await verifyStark(deep(2048), await stark.prove(new Uint32Array(16)), [], { ...FAST, rows: 16 }));
    await rejects(loadStark(deep(100_000), FAST), 'too-large', /100000 operations deep/);
  },

  async 'an AIR is the same as text, bytes or an object, and bad arguments are refused before a device is opened'() {
    const { air, proof, publicValues } = await checkChain('koalabear', 16, FAST);
    using _ = withoutGpu();
    const saved = `\ufeff${JSON.stringify(JSON.parse(air), null, 2).replaceAll('\n', '\r\n')}\r\n`;
    // The same constraints in other words: each times 0x1, after a node that nothing uses.
    const respelt = JSON.parse(air);
    const one = respelt.nodes.push({ row: 1 }, { constant: '0x1' }) - 1;
    respelt.constraints = respelt.constraints.map((root) => respelt.nodes.push({ mul: [one, root] }) - 1);
    for (const form of [saved, new TextEncoder().encode(saved), JSON.parse(air), respelt]) {
      assert.isTrue(await verifyStark(form, proof, publicValues, { ...FAST, rows: 16 }));
    }
    for (const rows of [undefined, null, 'all', 16n]) {
      const expected = /^rows is .*; expected the trace's count of rows, or 'any'/;
      await rejects(verifyStark(air, proof, publicValues, { ...FAST, rows }), 'invalid-input', expected);
    }
    const cases = [
      [air, undefined, /hiding is undefined/],
      [air, { hiding: 'no' }, /hiding is the string/],
      [air, { ...FAST, bindAir: 0 }, /bindAir is the number 0/],
      [air, { ...FAST, hash: 'keccak' }, /hash is/],
      [air, { ...FAST, logBlowup: 0 }, /logBlowup is 0/],
      [air, { ...FAST, numQueries: 1.5 }, /numQueries is the number 1.5/],
      [air, { ...FAST, queries: 1 }, /"queries" is unknown/],
      [air.replace('"version":1', '"version":3'), FAST, /version 3/],
      [squares('koalabear').airs[0], FAST, /only a batch proves; expected a list of AIRs/],
      [air.replace('koalabear', 'mersenne31'), FAST, /field is mersenne31/],
      [air.slice(0, -9), FAST, /malformed: EOF/],
      [{ version: 1n }, FAST, /malformed/],
      [Promise.resolve(air), FAST, /not awaited/],
    ];
    for (const [given, options, cause] of cases) {
      await rejects(loadStark(given, options), 'invalid-input', cause);
      await rejects(verifyStark(given, proof, publicValues, options), 'invalid-input', cause);
    }
    await rejects(loadStark(' '.repeat(2 ** 26 + 1), FAST), 'too-large', /64 MiB/);
    await rejects(loadStark(air, FAST), 'unsupported');
  },

  async 'bad traces, public values and definitions'() {
    const { air, trace, publicValues } = chain('koalabear', 16);
    using stark = await loadStark(air, { ...FAST, hiding: true });
    for (const [call, cause] of [
      [[trace, publicValues], /at least 32, to hide it/],
      [[trace.subarray(4), publicValues], /cuts a row/],
      [[trace.subarray(8), publicValues], /15 rows/],
      [[[...trace], publicValues], /trace is an Array/],
      [[trace], /0 public values/],
      [[trace, [1]], /such as 1n/],
      [[trace, [KOALA_BEAR]], /expected 0n to 2130706432n/],
    ]) {
      await rejects(stark.prove(...call), 'invalid-input', cause);
    }
    const shape = { field: 'babybear', columns: 1 };
    const quartic = defineAir(shape, ({ row: [x] }) => [x.mul(x).mul(x).mul(x)]);
    await rejects(loadStark(quartic, FAST), 'invalid-input', /logBlowup is 1, which allows constraints of degree 3/);
    assert.equal(JSON.parse(defineAir({ ...shape, field: ' BabyBear ' }, () => [])).field, 'babybear');
    for (const [given, constraints, cause] of [
      [{ ...shape, field: 'bn254.fr' }, () => [], /field is/],
      [{ ...shape, columns: 0 }, () => [], /columns is/],
      [{ ...shape, periodic: [BigUint64Array.of(1n, 2n)] }, () => [], /in babybear a Uint32Array/],
      [{ ...shape, periodic: [Uint8Array.of(1, 0, 0, 0)] }, () => [], /in babybear a Uint32Array/],
      [{ ...shape, field: 'goldilocks', periodic: [Uint32Array.of(1, 0)] }, () => [], /a BigUint64Array/],
      [{ ...shape, periodic: [[1n, 2n, 3n]] }, () => [], /periodic\[0\] has 3 elements/],
      [{ ...shape, preprocessed: { columns: 2, values: new Uint32Array(1) } }, () => [], /values has 1 elements/],
      [shape, () => {}, /constraints\(\) is undefined/],
      [shape, ({ row }) => [row[1]], /constraints\(\)\[0\] is undefined/],
      [shape, ({ row }) => [row[0].mul(2)], /such as 2n/],
    ]) {
      throws(() => defineAir(given, constraints), 'invalid-input', cause);
    }
  },
};

const sharing = (work) => () => onSharedDevice(work);

export const FULL_ONLY = [
  "every configuration, with Plonky3's defaults",
  'memory is within twice the extended trace and quotient with their trees',
];

export default {
  ...Object.fromEntries(Object.entries(CASES).map(([name, work]) => [name, sharing(work)])),

  async 'lowered limits are kept'() {
    using _ = enforceLimits(LOW_LIMITS);
    await checkChain('goldilocks', 128, { ...QUICK, hiding: true, limits: LOW_LIMITS });
  },

  async 'memory is within twice the extended trace and quotient with their trees'() {
    const [rows, limits] = [2 ** 18, { maxStorageBufferBindingSize: 2 ** 27, maxBufferSize: 2 ** 28 }];
    for (const options of [{}, { limits, memoryBudget: 2 ** 30 }]) {
      using buffers = watchBuffers();
      using stark = await loadStark(lanes(), { hiding: false, ...options });
      for (const _ of range(2)) await stark.prove(new BigUint64Array(32 * rows));
      using later = watchBuffers(({ size }) => size > 2 ** 20);
      await stark.prove(new BigUint64Array(32 * rows));
      assert.equal(later.peak, 0, 'a later proof reuses the buffers');
      assert.isAtMost(buffers.peak, 2 * (2 * rows) * (8 * (32 + 4) + 2 * 64));
    }
  },
};
