// Packed keys, and keys in a file for each section, with snarkjs as the verifier.

import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { assert } from 'chai';
import { loadProver } from 'primeshade/groth16';
import * as snarkjs from 'snarkjs';
import { joined, words } from '../../../scripts/lib/circom-files.js';
import { sectionFilesOf, sectionsOf } from '../../sections.js';
import { deflated, inflated, piecesOf, sealed, unpacked } from '../checks/packed-format.js';
import { assertVerifies } from '../checks/snarkjs.js';
import { flipped, gzipped, json, streamOf } from '../files.js';
import { enforceLimits, wrap } from '../inject.js';
import { contextOnSharedDevice, gpu } from '../shared-context.js';
import { byTier, checkLongCall, fixture, outcomes, range, rejects, same, seeded, until } from '../support.js';

const filesOf = (name) => Promise.all(['zkey', 'pkey', 'wtns'].map((ending) => fixture(`${name}.${ending}`)));
const [zkey, pkey, wtns] = await filesOf('bn254-past');
const FAMILIES = ['bn254', 'bls12_381'];

async function assertProves(name, context = gpu) {
  const [zkey, pkey, wtns] = await filesOf(name);
  using prover = await loadProver(context, pkey);
  await assertVerifies(zkey, await prover.prove(wtns));
  assert.deepEqual(prover.verificationKey, await snarkjs.zKey.exportVerificationKey(zkey));
}

const refused = (key, cause, code = 'invalid-input') => rejects(loadProver(gpu, key), code, cause);

/** The key, with right checksums over a change to one of its pieces. */
async function edited(index, edit) {
  const pieces = piecesOf(pkey);
  return sealed(pieces.with(index, { ...pieces[index], ...(await edit(pieces[index])) }));
}

function withHeaderWords(changes) {
  return edited(0, ({ numbers }) => {
    for (const [index, value] of Object.entries(changes)) numbers.set(words(value), 4 * index);
  });
}

export default {
  async 'snarkjs verifies proofs on both curves, with no public signals too, and with all of B at infinity'() {
    for (const family of FAMILIES) {
      for (const shape of ['one', 'private', 'past', 'linear']) await assertProves(`${family}-${shape}`);
      const [, basesOfB] = sectionsOf(await fixture(`${family}-linear.zkey`)).find(([number]) => number === 7);
      assert.isFalse(basesOfB.some(Boolean));
    }
  },

  async "Semaphore's key proves once it is packed"() {
    await assertProves(`semaphore-${byTier(1, 32)}`);
  },

  async 'a key of many pieces proves, also under lowered limits and a budget'() {
    await assertProves('bn254-spread');
    const limits = { maxBufferSize: 700_000, maxStorageBufferBindingSize: 700_000 };
    using _ = enforceLimits(limits);
    using context = await contextOnSharedDevice({ limits, memoryBudget: 36 << 20 });
    await assertProves('bn254-spread', context);
    await context.sync();
    assert.isBelow(context.memoryUsed, 1 << 20);

    using small = await contextOnSharedDevice({ memoryBudget: 20 << 20 });
    await rejects(loadProver(small, await fixture('bn254-spread.pkey')), 'too-large', /budget/i);
  },

  async "a reader that follows the docs finds the .zkey's own sections"() {
    for (const name of ['bn254-past', 'bls12_381-past', 'bls12_381-linear', 'bn254-spread']) {
      const [zkey, pkey] = await filesOf(name);
      const expected = Object.fromEntries(sectionsOf(zkey));
      for (const [number, items] of Object.entries(await unpacked(pkey))) {
        const skipped = { 2: name.startsWith('bls') ? 88 : 72, 4: 4 }[number];
        same(items, expected[number].subarray(skipped), `section ${number} of ${name}`);
      }
    }
  },

  async 'keys that were packed with version 1 still open, and packing still gives their bytes'() {
    for (const family of FAMILIES) {
      const stored = await fixture(`stored-${family}-version-1.pkey`);
      using prover = await loadProver(gpu, stored);
      const { proof, publicSignals } = await prover.prove(await fixture(`${family}-past.wtns`));
      assert.isTrue(await snarkjs.groth16.verify(await json(`${family}-past.json`), publicSignals, proof));
      same(await fixture(`${family}-past.pkey`), stored);
    }
    // Its layouts are long enough to show any change in how they are deflated.
    const digest = bytesToHex(sha256(await fixture('semaphore-32.pkey')));
    assert.equal(digest, '4d23f10a8798ad01389f00f4de023ba5f4da46067de0de17046139cc8989fa15');
  },

  async 'a packed key compiles one kernel in place of the imports, and a .zkey does not compile that'() {
    for (const [key, expected] of [
      [pkey, [1, 0]],
      [zkey, [0, 2]],
    ]) {
      using context = await contextOnSharedDevice();
      using prover = await loadProver(context, key);
      await prover.prove(wtns);
      const counts = ['unpacking', 'import', 'compression', 'roots'].map((word) => outcomes(context, word).length);
      assert.deepEqual(counts, [...expected, 0, 0]);
    }
  },

  async 'each piece goes to the GPU before the next has come'() {
    const [file, dispatches] = [await fixture('bn254-spread.pkey'), []];
    using _ = wrap(GPUComputePassEncoder.prototype, 'dispatchWorkgroups', (dispatch, ...counts) => {
      dispatches.push(counts);
      return dispatch(...counts);
    });
    (await loadProver(gpu, pkey)).dispose();
    dispatches.length = 0;
    const controller = new AbortController();
    // This ends within the last piece.
    const stream = streamOf(file.subarray(0, -100), { most: 1 << 20, ending: 'stall' });
    const loading = loadProver(gpu, stream, { signal: controller.signal }).catch((error) => error);
    // A, B and C each have three pieces.
    await until(() => dispatches.length >= 9);
    controller.abort('stop');
    assert.equal(await loading, 'stop');
  },

  async 'a load reports its progress, and aborts'() {
    await checkLongCall(gpu, (options) => loadProver(gpu, pkey, options));
    await checkLongCall(gpu, (options) => loadProver(gpu, streamOf(pkey, { most: 900 }), options));
  },

  async 'every cut and any changed bit is refused, with the cause'() {
    const [file, before] = [await fixture('bn254-one.pkey'), gpu.memoryUsed];
    for (let length = 4; length < file.length; length += byTier(3, 1))
      await refused(file.subarray(0, length), /cut short/);
    for (let bit = 0; bit < 8 * file.length; bit += byTier(5, 1)) {
      const cause = bit < 32 ? /expected/ : bit < 64 ? /has version/ : /\.pkey file is (damaged|cut short).* piece \d/;
      await refused(flipped(file, bit >> 3, 1 << (bit % 8)), cause);
    }
    await gpu.sync();
    assert.isAtMost(gpu.memoryUsed, before);
  },

  async 'other faults in a file are named'() {
    await refused(pkey.with(4, 2), /has version 2; expected 1\. Upgrade/);
    await refused([pkey, pkey], /goes on after its last piece/);
    const [ours, other] = [await fixture('bn254-arrays.pkey'), await fixture('bn254-arrays.other.pkey')];
    const headerEnd = sealed(piecesOf(ours).slice(0, 1)).length;
    await refused([ours.subarray(0, headerEnd), other.subarray(headerEnd)], /piece 1 does not match its checksum/);
    using prover = await loadProver(gpu, pkey);
    await rejects(prover.prove(pkey), 'invalid-input', /really a .pkey file/);
  },

  async 'a file that was written wrongly is refused, though its checksums are right'() {
    await refused(await withHeaderWords({ 0: 2 }), /curve 2/);
    await refused(await withHeaderWords({ 4: 2 ** 28 }), /more than its field allows/);
    await refused(await withHeaderWords({ 2: 2 ** 31 }), /less than 4 GiB/, 'too-large');
    await refused(await withHeaderWords({ 2: 2 ** 22, 3: 2 ** 21 }), /public signals/, 'too-large');
    await refused(
      await edited(1, ({ numbers }) => ({ numbers: numbers.subarray(1) })),
      /piece 1 has \d+ bytes of numbers/,
    );
    await refused(await edited(2, ({ numbers }) => ({ numbers: numbers.subarray(32) })), /piece 2 has a coefficient/);
    const firstRow = async ({ layout }) => ({ layout: await deflated((await inflated(layout)).with(0, 2)) });
    await refused(await edited(2, firstRow), /coefficient 0 lies outside/);
    await refused(
      await edited(3, async () => ({ layout: await deflated(new Uint8Array(1 << 24)) })),
      /does not inflate/,
    );
    const smallXs = ({ numbers }) => ({ numbers: numbers.map((_, place) => (place % 32 ? 0 : place / 32)) });
    await refused(await edited(4, smallXs), /section 7: the point at index \d+ has an x that no point/);
    await refused(await edited(6, smallXs), /section 9: the point at index \d+ has an x that no point/);
  },

  async 'seeded mutations under right checksums give a valid proof or a typed error, and nothing is allocated by a claim'() {
    const [next, codes] = [seeded(31), ['invalid-input', 'too-large', 'invalid-proof']];
    const settled = (promise) => promise.catch((error) => assert.oneOf(error.code, codes, error.stack));
    const mutated = (bytes) => {
      if (next() % 6 === 0)
        return next() % 2 ? bytes.subarray(0, next() % bytes.length) : joined([bytes, words(next())]);
      return flipped(bytes, next() % (next() % 2 ? bytes.length : Math.min(bytes.length, 20)), 1 << (next() % 8));
    };
    using largest = wrap(GPUDevice.prototype, 'createBuffer', (create, descriptor) => {
      largest.size = Math.max(largest.size ?? 0, descriptor.size);
      return create(descriptor);
    });
    for (const round of range(byTier(200, 2000))) {
      const file = await edited(next() % 7, async ({ layout, numbers }) => {
        if (layout.length === 0 || next() % 3 === 0) return { numbers: mutated(numbers) };
        return { layout: next() % 4 ? await deflated(mutated(await inflated(layout))) : mutated(layout) };
      });
      using prover = await settled(loadProver(gpu, file));
      const proved = round % 5 === 0 && prover && (await settled(prover.prove(wtns)));
      if (proved) await assertVerifies(zkey, proved);
    }
    assert.isBelow(largest.size ?? 0, 2 ** 20);
  },

  async "ZK Email's files of one section each load in any order, gzipped, and without the two that no proof needs"() {
    for (const family of FAMILIES) {
      const [zkey, , wtns] = await filesOf(`${family}-past`);
      const { g, k, ...needed } = sectionFilesOf(zkey);
      const all = Object.values({ ...needed, g, k });
      for (const parts of [await Promise.all(all.map(gzipped)), all.toReversed(), joined(Object.values(needed))]) {
        using prover = await loadProver(gpu, parts);
        await assertVerifies(zkey, await prover.prove(wtns));
      }
    }
    const { b, h, ...others } = sectionFilesOf(zkey);
    await refused([b, ...Object.values(others)], /no section 7; expected a list of parts with the \.zkeyh file/);
    await refused(b, /no section 2/);
    await refused([b, h, h], /section 7 twice/);
    await refused([b, zkey], /has a part that is really a \.zkey file/);
    await refused([b, h.subarray(0, 10)], /cut short/);
    await refused([b, h.subarray(0, -4)], /cut short/);
  },
};
