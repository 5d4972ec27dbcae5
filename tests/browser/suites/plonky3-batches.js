// Batches with lookups, and `loadVerifier`. The Rust tests have every shape of table.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { assert } from 'chai';
import { defineAir, loadStark, loadVerifier, verifyStark } from 'primeshade/plonky3';
import { chain, LOW_LIMITS, QUICK, squares, VECTORS } from '../checks/plonky3.js';
import { enforceLimits, onOneDevice, watchBuffers, wrap } from '../inject.js';
import { byTier, checkProgress, range, rejects, SMALL_FIELDS, seeded, throws } from '../support.js';

const FAST = { ...QUICK, hash: 'blake3' };
const HIDING = { ...FAST, hiding: true };
const NONE = [[], []];
const onSharedDevice = onOneDevice((work) => work());
const withoutGpu = () => wrap(GPU.prototype, 'requestAdapter', async () => null);
const withCell = (trace, place, value) => new Uint32Array(trace.slice().buffer).with(place, value);

async function checkSquares(field, options, heights) {
  const { airs, traces, rows } = squares(field, heights);
  using stark = await loadStark(airs, options);
  const proof = await stark.prove(traces, NONE, { verify: false });
  assert.isTrue(await verifyStark(airs, proof, NONE, { ...options, rows }));
  return { airs, proof, rows };
}

/** Every seed of a proof comes from here, so two proofs with hiding can be made the same. */
function fixedSeeds() {
  const next = seeded(7);
  return wrap(Crypto.prototype, 'getRandomValues', (_, bytes) => {
    bytes.set(bytes.map(next));
    return bytes;
  });
}

const CASES = {
  async "defineAir's lookups give Plonky3's bytes, and so does a file with every other kind"() {
    const defined = squares('koalabear', [8, 4]);
    // The Rust AIRs read no next row, and `defineAir` lists every column there.
    const asInRust = defined.airs.map((air) => air.replaceAll(/(?<="nextRowColumns":)\[.*?\]/g, '[]'));
    using unbound = await loadStark(asInRust, { ...FAST, bindAir: false });
    assert.equal(bytesToHex(sha256(await unbound.prove(defined.traces))), VECTORS.squares.unboundProofSha256);

    const { airs, traces, publicValues, proofSha256 } = VECTORS.everyKind;
    using stark = await loadStark(airs, FAST);
    const values = publicValues.map((list) => list.map(BigInt));
    const bound = await stark.prove(
      traces.map((trace) => Uint32Array.from(trace)),
      values,
    );
    assert.equal(bytesToHex(sha256(bound)), proofSha256);
  },

  async "every configuration, with Plonky3's defaults"() {
    for (const field of Object.keys(SMALL_FIELDS)) {
      for (const hash of ['poseidon2', 'blake3']) {
        for (const hiding of [false, true]) await checkSquares(field, { hash, hiding }, [4096, 256]);
      }
    }
  },

  async 'a bus that does not balance and a flag of 2 are named, and the next proofs overlap'() {
    const { airs, traces } = squares('koalabear');
    using stark = await loadStark(airs, HIDING);
    const cases = [
      [5 * 41 + 3, 987_654, /^the bus "powers 2" does not balance: the values at row 41 of table 0,\D*0\D*$/],
      [5 * 9 + 4, 2, /^row 9 of table 0 breaks constraint 0, .* a flag of 0 or 1 for the bus "powers 2"$/],
    ];
    for (const [place, value, cause] of cases) {
      await rejects(stark.prove([withCell(traces[0], place, value), traces[1]]), 'invalid-proof', cause);
    }
    const proofs = await Promise.all([stark.prove(traces), stark.prove(traces)]);
    assert.notDeepEqual(proofs[0].slice(0, 32), proofs[1].slice(0, 32));
    await checkProgress((options) => stark.prove(traces, NONE, options));
  },

  // With a count of 2 the bus balances, so only the flag's own constraint can refuse this.
  async 'a flag of 2 cannot send a row twice'() {
    const air = defineAir({ field: 'koalabear', columns: 3 }, ({ row: [x, flag, y], send, receive }) => [
      send('rows', [x], flag),
      receive('rows', [y]),
    ]);
    using stark = await loadStark([air], FAST);
    await stark.prove([Uint32Array.of(5, 1, 6, 6, 1, 5)]);
    await rejects(stark.prove([Uint32Array.of(5, 2, 5, 6, 0, 5)]), 'invalid-proof', /row 0 .* flag of 0 or 1/);
  },

  // Tuples that read no column all share one, and with periodic columns Plonky3 walks its constraint by recursion.
  async 'the deepest lookups that a file may have, and deeper ones'() {
    const deep = (pairs, width, depth) =>
      defineAir({ field: 'koalabear', columns: 1, publicValues: 1, periodic: [[0n]] }, (at) => {
        const [value] = at.publicValues;
        const sum = range(depth).reduce((sum) => sum.add(value), value);
        const tuple = (pair) => range(width).map((place) => (place === 0 && pair % (pairs - 1) === 0 ? sum : value));
        return range(pairs).flatMap((pair) => [at.send('bus', tuple(pair)), at.receive('bus', tuple(pair))]);
      });
    for (const air of [deep(512, 8, 256), deep(8, 256, 256)]) {
      using stark = await loadStark([air], FAST);
      const proof = await stark.prove([new Uint32Array(2)], [[3n]]);
      assert.isTrue(await verifyStark([air], proof, [[3n]], { ...FAST, rows: [2] }));
    }
    await rejects(loadVerifier([deep(513, 1, 0)], FAST), 'too-large', /1026 tuples on one bus/);
    await rejects(loadVerifier([deep(2, 1, 257)], FAST), 'too-large', /a lookup 257 operations deep/);
  },

  async 'a verifier needs no GPU, and gives false for whatever is not a proof of the claim'() {
    const { airs, proof, rows } = await checkSquares('koalabear', HIDING);
    using _ = withoutGpu();
    const verifier = await loadVerifier(airs, HIDING);
    const verify = (bytes, more = {}, values = NONE) => verifier.verify(bytes, values, { rows: 'any', ...more });
    for (const own of [rows, 'any', ['any', rows[1]]]) assert.isTrue(await verify(proof, { rows: own }));
    assert.isFalse(await verify(proof, { rows: [32, 'any'] }));
    assert.isFalse(await verify(proof, {}, [[1n], []]));
    const renamed = airs.map((air) => air.replaceAll('powers 2', 'other'));
    for (const others of [airs.toReversed(), renamed, [airs[0], airs[1].replace('"961"', '"960"')]]) {
      assert.isFalse(await verifyStark(others, proof, NONE, { ...HIDING, rows: 'any' }));
    }
    assert.isFalse(await verifyStark([airs[1]], proof, [[]], { ...HIDING, rows: 'any' }));

    const next = seeded(2);
    for (const turn of range(byTier(400, 10_000))) {
      // The shape and the sums are at a proof's two ends.
      const place = [next() % proof.length, next() % 400, proof.length - 1 - (next() % 60)][turn % 3];
      const spliced = (...bytes) => Uint8Array.of(...proof.subarray(0, place), ...bytes, ...proof.subarray(place + 1));
      const mutations = [
        () => spliced(proof[place] ^ (1 + (next() % 255))),
        spliced,
        () => spliced(255, 255, 255, 255, 15),
        () => proof.subarray(0, place),
      ];
      assert.isFalse(await verify(mutations[turn % 4]()), `turn ${turn}`);
    }
    await rejects(verify(proof, { rows: 64 }), 'invalid-input', /rows is the number 64; expected an array of 2/);
    await rejects(verify(proof, { rows: [64] }), 'invalid-input', /rows has 1 entries/);
    await rejects(verify(proof, { rows: undefined }), 'invalid-input', /rows is undefined/);
    await rejects(verify(proof, { onProgress: () => verifier.dispose() }), 'disposed');
    await rejects(verify(proof), 'disposed', /Verifier/);
  },

  async 'one AIR with preprocessed columns and hiding has a verifier too'() {
    const values = range(32).map((row) => BigInt(row * row));
    const air = defineAir(
      { field: 'koalabear', columns: 1, publicValues: 1, preprocessed: { columns: 1, values } },
      ({ row: [x], preprocessed: [square], publicValues: [offset] }) => [x.sub(square).sub(offset)],
    );
    using stark = await loadStark(air, HIDING);
    const proof = await stark.prove(
      Uint32Array.from(values, (square) => Number(square) + 5),
      [5n],
    );
    using verifier = await loadVerifier(air, HIDING);
    assert.isTrue(await verifier.verify(proof, [5n], { rows: 32 }));
    assert.isFalse(await verifier.verify(proof, [6n], { rows: 32 }));
  },

  async 'bad lists and definitions'() {
    const { airs, traces } = squares('koalabear');
    const shape = { field: 'koalabear', columns: 1 };
    const narrow = defineAir(shape, ({ row, lookup }) => [lookup('powers 2', row)]);
    for (const [given, cause] of [
      [[], /the count of AIRs is/],
      [[airs[0], 5], /air\[1\] is the number 5/],
      [[airs[0], '{'], /^in table 1, the AIR is malformed/],
      [[airs[0], chain('babybear', 1).air], /^in table 1, the AIR's field is babybear; expected koalabear/],
      [[...airs, narrow], /table 2 puts 1 values on the bus "powers 2"; expected 2, as table 0 does/],
    ]) {
      await rejects(loadStark(given, FAST), 'invalid-input', cause);
      await rejects(loadVerifier(given, FAST), 'invalid-input', cause);
    }
    using stark = await loadStark(airs, FAST);
    for (const [call, cause] of [
      [[traces[0]], /trace is a Uint8Array; expected an array of 2/],
      [[[traces[0]]], /trace has 1 entries/],
      [[traces, []], /publicValues has 0 entries/],
      [[traces, [[], [-1n]]], /publicValues\[1\]\[0\] is/],
      [[[traces[0], traces[1].subarray(64)]], /^in table 1, the trace has 16 rows; expected 32/],
    ]) {
      await rejects(stark.prove(...call), 'invalid-input', cause);
    }
    const many = defineAir(shape, ({ row, send }) => range(1024).map(() => send('bus', row)));
    using crowded = await loadStark([many], FAST);
    await rejects(crowded.prove([new Uint32Array(2 ** 21)]), 'invalid-input', /wrap around/);

    for (const [items, cause] of [
      [({ row, lookup }) => [lookup('', row)], /the bus is/],
      [({ row, lookup }) => [lookup('bus', row[0])], /values is .*; expected an array/],
      [({ row, lookup }) => [lookup('bus', row, 2n)], /the flag is .*; expected 0n, 1n or an Expression/],
      [({ row, send }) => [send('bus', row, row[1])], /the flag is undefined/],
      [({ row, provide }) => [provide('bus', row)], /the count is undefined/],
      [({ row, lookup }) => lookup('bus', row) && [], /the bus "bus" is not in the list/],
    ]) {
      throws(() => defineAir(shape, items), 'invalid-input', cause);
    }
  },
};

const sharing = (work) => () => onSharedDevice(work);

export const FULL_ONLY = ["every configuration, with Plonky3's defaults"];

export default {
  ...Object.fromEntries(Object.entries(CASES).map(([name, work]) => [name, sharing(work)])),

  async 'lowered limits are kept'() {
    using _ = enforceLimits(LOW_LIMITS);
    await checkSquares('koalabear', { ...HIDING, limits: LOW_LIMITS }, [128, 32]);
  },

  async 'a hiding proof under a short budget has the same bytes, and takes far less memory'() {
    const { airs, traces } = squares('koalabear', [byTier(2 ** 12, 2 ** 16), 256]);
    const prove = async (memoryBudget) => {
      using buffers = watchBuffers();
      using stark = await loadStark(airs, { ...HIDING, logBlowup: 3, memoryBudget });
      using _ = fixedSeeds();
      return { proof: await stark.prove(traces), peak: buffers.peak };
    };
    const free = await prove(undefined);
    const short = await prove(Math.round(0.6 * free.peak));
    assert.equal(bytesToHex(sha256(short.proof)), bytesToHex(sha256(free.proof)));
    assert.isAtMost(short.peak, 0.65 * free.peak);
  },
};
