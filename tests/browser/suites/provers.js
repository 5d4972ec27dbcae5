// The Groth16 prover, with snarkjs as the verifier.

import { assert } from 'chai';
import { buildBn128 } from 'ffjavascript';
import { loadProver } from 'primeshade/groth16';
import * as snarkjs from 'snarkjs';
import { syntheticFiles } from '../../../harness/synthetic-key.ts';
import { container } from '../../../scripts/lib/circom-files.js';
import { sectionsOf } from '../../sections.js';
import { checkBlinding } from '../checks/blinding.js';
import { assertVerifies } from '../checks/snarkjs.js';
import { proveUntilTables } from '../checks/tables.js';
import { ARRAYS_INPUTS, BUSES_INPUTS, flipped, json, mutator, offsetOf } from '../files.js';
import { wrap } from '../inject.js';
import { gpu } from '../shared-context.js';
import { assertVariant, byTier, checkLongCall, fixture, range, rejects, same, throws } from '../support.js';

const [zkey, wtns] = [await fixture('bn254-past.zkey'), await fixture('bn254-past.wtns')];

export default {
  async "snarkjs accepts tiny circuits' proofs on both curves, and no two are alike"() {
    for (const name of ['bn254', 'bls12_381'].flatMap((family) =>
      ['one', 'private', 'past'].map((shape) => `${family}-${shape}`),
    )) {
      const [key, witness] = [await fixture(`${name}.zkey`), await fixture(`${name}.wtns`)];
      using prover = await loadProver(gpu, key.buffer);
      const [ours, theirs] = [await prover.prove(witness), await snarkjs.groth16.prove(key, witness)];
      await assertVerifies(key, ours);
      assert.deepEqual(ours.publicSignals, theirs.publicSignals);
      assert.equal(JSON.stringify(prover.verificationKey), JSON.stringify(await json(`${name}.json`)));
      const shapeOf = (proof) => JSON.stringify(proof).replace(/"\d\d+"/g, 'N');
      assert.equal(shapeOf(ours.proof), shapeOf(theirs.proof));
      if (name.endsWith('one')) {
        const again = await prover.prove(witness, { verify: false });
        await assertVerifies(key, again);
        for (const point of ['pi_a', 'pi_b', 'pi_c']) assert.notDeepEqual(again.proof[point], ours.proof[point]);
      }
    }
  },

  async 'A, B and C are each blinded by the secure generator'() {
    using prover = await loadProver(gpu, zkey);
    await checkBlinding(zkey, wtns, () => prover.prove(wtns));
  },

  async "a proof with Semaphore's published key passes its published verification key"() {
    const name = `semaphore-${byTier(1, 32)}`;
    using prover = await loadProver(gpu, `/fixtures/${name}.zkey`, { wasm: `/fixtures/${name}.wasm` });
    const [inputs, published] = [await json(`${name}.input.json`), await json(`${name}.json`)];
    const { proof, publicSignals } = await prover.fullProve(inputs);
    assert.isTrue(await snarkjs.groth16.verify(published, publicSignals, proof));
    assert.deepEqual(prover.verificationKey, published);
    same(await prover.witness(inputs), await fixture(`${name}.wtns`));
  },

  async 'circuits prove from their inputs on both curves, again after a failure, and until the last proof ends'() {
    for (const family of ['bn254', 'bls12_381']) {
      for (const [name, inputs] of Object.entries({ arrays: ARRAYS_INPUTS, buses: BUSES_INPUTS })) {
        const [key, lines] = [await fixture(`${family}-${name}.zkey`), []];
        const prover = await loadProver(gpu, key, { wasm: await fixture(`${family}-${name}.wasm`) });
        await rejects(prover.fullProve({ ...inputs, secret: 5 }), 'invalid-input', /NotFive|"secret" is unknown/);
        const proving = prover.fullProve(inputs, { onLog: (line) => lines.push(line) });
        prover.dispose();
        await assertVerifies(key, await proving);
        assert.isNotEmpty(lines);
        throws(() => prover.verificationKey, 'disposed');
      }
    }
    const refused = (wasm, cause) =>
      rejects(loadProver(gpu, zkey, { wasm: `/fixtures/${wasm}.wasm` }), 'invalid-input', cause);
    await refused('bn254-arrays', /has \d+ signals, so it does not match the key; expected 18/);
    await refused('bls12_381-arrays', /another curve; expected the key's, bn128/);
  },

  async 'any count of public signals verifies, and a wrong one does not'() {
    const curve = await buildBn128(true);
    for (const count of [16, 17, 31]) {
      const files = await syntheticFiles(curve, 32, count);
      using prover = await loadProver(gpu, files.zkey);
      const proved = await prover.prove(files.wtns);
      assert.lengthOf(proved.publicSignals, count);
      assert.deepEqual(prover.verificationKey, await snarkjs.zKey.exportVerificationKey(files.zkey));
      await assertVerifies(files.zkey, proved);
      await assertVerifies(files.zkey, await prover.prove(files.wtns, { verify: false }));

      // Only verification reads the last signal's point, here replaced by the one before it.
      const last = offsetOf(files.zkey, 3) + 64 * count;
      using misled = await loadProver(gpu, files.zkey.slice().copyWithin(last, last - 64, last));
      await rejects(misled.prove(files.wtns), 'invalid-proof');
      await rejects(loadProver(gpu, flipped(files.zkey, last)), 'invalid-input', /section 3|verification key/);
    }
    assertVariant(gpu, 'constraints in the field bn254.fr', 'float');
  },

  async 'sections may come in any order, and long calls report and abort'() {
    const reversed = (file, kind, version) => container(kind, version, sectionsOf(file).reverse());
    const [key, witness] = [await fixture('bn254-one.zkey'), await fixture('bn254-one.wtns')];
    await checkLongCall(gpu, (options) => loadProver(gpu, key, options));
    using prover = await loadProver(gpu, reversed(key, 'zkey', 1));
    const prove = (options) => prover.prove(reversed(witness, 'wtns', 2), options);
    await proveUntilTables(gpu, prove);
    await assertVerifies(key, await checkLongCall(gpu, prove));
  },

  async 'a witness that breaks a constraint gives invalid-proof'() {
    const prover = await loadProver(gpu, zkey);
    await rejects(prover.prove(flipped(wtns, wtns.length - 40)), 'invalid-proof', /satisfies/);
    prover.dispose();
    await rejects(prover.prove(wtns), 'disposed');
  },

  async 'bad files are named'() {
    const refused = (key, cause) => rejects(loadProver(gpu, key), 'invalid-input', cause);
    await refused(zkey.subarray(0, 3000), /cut short/);
    await refused(new Uint8Array(), /is empty/);
    await refused(new TextEncoder().encode('\ufeff\n<!DOCTYPE html><title>404</title>'), /HTML/);
    await refused(await fixture('bn254-one.plonk.zkey'), /key for PLONK/);
    await refused(wtns, /really a .wtns file/);
    await refused(7, /zkey is the number 7; expected a file's bytes or URL/);
    await refused(flipped(zkey, offsetOf(zkey, 5) - 1, 0x80), /section 5 needs \d+ more bytes/);
    await refused(flipped(zkey, offsetOf(zkey, 9) + 70), /section 9: the point at index 1/);
    await refused(flipped(zkey, offsetOf(zkey, 4) + 4 + 44 + 10), /coefficient 1 lies outside/);
    await refused(flipped(zkey, offsetOf(zkey, 3)), /verification key/);
    await rejects(loadProver(zkey), 'invalid-input', /gpu is a Uint8Array; expected a Context/);

    using prover = await loadProver(gpu, zkey);
    await rejects(prover.prove(ARRAYS_INPUTS), 'invalid-input', /wtns is an Object/);
    await rejects(prover.fullProve(ARRAYS_INPUTS), 'invalid-input', /has no circuit/);
    await rejects(prover.prove(zkey), 'invalid-input', /really a .zkey file/);
    await rejects(prover.prove(wtns.subarray(0, -1)), 'invalid-input', /cut short/);
    await rejects(
      prover.prove(await fixture('bn254-one.wtns')),
      'invalid-input',
      /3 values, so it is for another circuit; expected 18/,
    );
    await rejects(prover.prove(await fixture('bls12_381-past.wtns')), 'invalid-input', /another curve \(bls12_381\)/);
  },

  async 'seeded mutations of both formats give a valid proof or a typed error, within a small budget'() {
    const [key, witness] = [await fixture('bn254-one.zkey'), await fixture('bn254-one.wtns')];
    const mutated = mutator(12);
    const settled = (promise) =>
      promise.catch((error) => assert.oneOf(error.code, ['invalid-input', 'invalid-proof'], error.stack));
    using largest = wrap(GPUDevice.prototype, 'createBuffer', (create, descriptor) => {
      largest.size = Math.max(largest.size ?? 0, descriptor.size);
      return create(descriptor);
    });
    using prover = await loadProver(gpu, key);
    for (const round of range(byTier(150, 1500))) {
      using loaded = await settled(loadProver(gpu, mutated(key)));
      if (round % 10 !== 0) continue;
      for (const proved of [
        loaded && (await settled(loaded.prove(witness))),
        await settled(prover.prove(mutated(witness))),
      ]) {
        if (proved) await assertVerifies(key, proved);
      }
    }
    assert.isBelow(largest.size ?? 0, 2 ** 20);
  },
};
