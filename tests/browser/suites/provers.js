// The Groth16 prover and the snarkjs hook, with snarkjs as the verifier.

import { assert } from 'chai';
import { createContext } from 'primeshade';
import { loadProver } from 'primeshade/groth16';
import { accelerate } from 'primeshade/snarkjs';
import { container } from '../../../scripts/lib/circom-files.js';
import { captureDevices, disguiseAdapter, wrap } from '../inject.js';
import { gpu } from '../shared-context.js';
import { byTier, checkLongCall, collectGarbage, fixture, range, rejects, seeded } from '../support.js';

const [zkey, wtns] = [await fixture('bn254-past.zkey'), await fixture('bn254-past.wtns')];
let snarkjs;

async function assertVerifies(key, { proof, publicSignals }, system = 'groth16') {
  assert.isTrue(await snarkjs[system].verify(await snarkjs.zKey.exportVerificationKey(key), publicSignals, proof));
}

/** Each section's number, bytes and offset. */
function sectionsOf(file) {
  const [view, sections] = [new DataView(file.buffer), []];
  for (let offset = 12; offset < file.length; offset += 12 + sections.at(-1)[1].length) {
    sections.push([
      view.getUint32(offset, true),
      file.slice(offset + 12, offset + 12 + view.getUint32(offset + 4, true)),
      offset + 12,
    ]);
  }
  return sections;
}
const offsetOf = (file, number) => sectionsOf(file).find((section) => section[0] === number)[2];
const flipped = (file, offset, bits = 1) => file.with(offset, file[offset] ^ bits);

async function proveWithHook(hook, name, system = 'groth16') {
  const key = await fixture(system === 'groth16' ? `${name}.zkey` : `${name}.${system}.zkey`);
  const before = { ...hook.stats };
  const proved = await snarkjs[system].prove(key, await fixture(`${name}.wtns`));
  const calls = { gpu: hook.stats.gpuCalls - before.gpuCalls, cpu: hook.stats.cpuCalls - before.cpuCalls };
  await assertVerifies(key, proved, system);
  return calls;
}

export default {
  async 'the hook works on a snarkjs that loads after it, and survives terminate()'() {
    const hook = await accelerate({ context: gpu, minSize: 0 });
    assert.notExists(globalThis.curve_bn128, 'an earlier suite has used snarkjs');
    snarkjs = await import('snarkjs');
    assert.deepEqual(await proveWithHook(hook, 'bn254-one'), { gpu: 11, cpu: 0 });
    await globalThis.curve_bn128.terminate();
    assert.deepEqual(await proveWithHook(hook, 'bn254-private'), { gpu: 11, cpu: 0 });

    const curve = globalThis.curve_bn128;
    const patched = curve.Fr.fft;
    hook.restore();
    hook.restore();
    assert.notEqual(curve.Fr.fft, patched);
    assert.equal(Object.getOwnPropertyDescriptor(globalThis, 'curve_bn128').value, curve);
    assert.deepEqual(await proveWithHook(hook, 'bn254-one'), { gpu: 0, cpu: 0 });
  },

  async 'the hook serves PLONK, FFLONK and BLS12-381 on a snarkjs that loaded before it'() {
    const hook = await accelerate({ context: gpu, minSize: 4 });
    for (const [name, system] of [
      ['bn254-one', 'plonk'],
      ['bn254-one', 'fflonk'],
      ['bls12_381-one', 'plonk'],
      ['bls12_381-private'],
    ]) {
      assert.isAbove((await proveWithHook(hook, name, system)).gpu, 5, `${name} ${system}`);
    }
    assert.isAbove((await proveWithHook(hook, 'bn254-one')).cpu, 0);
    assert.isUndefined(hook.stats.fallbackReason);
    hook.restore();
  },

  async 'the hook lets go of a curve that was terminated'() {
    const hook = await accelerate({ context: gpu });
    const curve = new WeakRef(await snarkjs.curves.getCurveFromName('bn128'));
    await curve.deref().terminate();
    await collectGarbage();
    assert.isUndefined(curve.deref());
    hook.restore();
  },

  async 'the hook falls back to snarkjs, and says why'() {
    const fallsBack = async (hook, reason) => {
      assert.deepEqual(await proveWithHook(hook, 'bn254-one'), { gpu: 0, cpu: 11 });
      assert.match(hook.stats.fallbackReason, reason);
      hook.restore();
    };
    {
      using _ = wrap(GPU.prototype, 'requestAdapter', async () => null);
      await fallsBack(await accelerate({ minSize: 0 }), /unsupported/);
    }
    {
      using _ = disguiseAdapter({ software: true });
      await fallsBack(await accelerate(), /software/);
    }
    using devices = captureDevices();
    const context = await createContext();
    context.dispose();
    await fallsBack(await accelerate({ context, minSize: 0 }), /disposed/);
    const hook = await accelerate({ minSize: 0 });
    devices.at(-1).destroy();
    await fallsBack(hook, /device-lost/);
    await rejects(accelerate({ minsize: 0 }), 'invalid-input', /"minsize" is unknown/);
    await rejects(accelerate({ context: {} }), 'invalid-input', /expected a Context/);
  },

  async "snarkjs accepts tiny circuits' proofs on both curves, and no two are alike"() {
    for (const name of ['bn254', 'bls12_381'].flatMap((family) =>
      ['one', 'private', 'past'].map((shape) => `${family}-${shape}`),
    )) {
      const [key, witness] = [await fixture(`${name}.zkey`), await fixture(`${name}.wtns`)];
      using prover = await loadProver(gpu, key.buffer);
      const [ours, theirs] = [await prover.prove(witness), await snarkjs.groth16.prove(key, witness)];
      await assertVerifies(key, ours);
      assert.deepEqual(ours.publicSignals, theirs.publicSignals);
      const shapeOf = (proof) => JSON.stringify(proof).replace(/"\d\d+"/g, 'N');
      assert.equal(shapeOf(ours.proof), shapeOf(theirs.proof));
      if (name.endsWith('one')) {
        const again = await prover.prove(witness, { verify: false });
        await assertVerifies(key, again);
        for (const point of ['pi_a', 'pi_b', 'pi_c']) assert.notDeepEqual(again.proof[point], ours.proof[point]);
      }
    }
  },

  async "a proof with Semaphore's published key passes its published verification key"() {
    const name = `semaphore-${byTier(1, 32)}`;
    using prover = await loadProver(gpu, await fixture(`${name}.zkey`));
    const { proof, publicSignals } = await prover.prove(await fixture(`${name}.wtns`));
    assert.isTrue(
      await snarkjs.groth16.verify(await new Response(await fixture(`${name}.json`)).json(), publicSignals, proof),
    );
  },

  async 'sections may come in any order, and long calls report and abort'() {
    const reversed = (file, kind, version) => container(kind, version, sectionsOf(file).reverse());
    const [key, witness] = [await fixture('bn254-one.zkey'), await fixture('bn254-one.wtns')];
    await checkLongCall(gpu, (options) => loadProver(gpu, key, options));
    using prover = await loadProver(gpu, reversed(key, 'zkey', 1));
    await assertVerifies(
      key,
      await checkLongCall(gpu, (options) => prover.prove(reversed(witness, 'wtns', 2), options)),
    );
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
    await refused('circuit.zkey', /zkey is the string.*bytes of a .zkey file in an ArrayBuffer/);
    await refused(flipped(zkey, offsetOf(zkey, 5) - 1, 0x80), /section 5 needs \d+ more bytes/);
    await refused(flipped(zkey, offsetOf(zkey, 9) + 70), /section 9: the point at index 1/);
    await refused(flipped(zkey, offsetOf(zkey, 4) + 4 + 44 + 10), /coefficient 1 lies outside/);
    await refused(flipped(zkey, offsetOf(zkey, 3)), /verification key/);
    await rejects(loadProver(zkey), 'invalid-input', /gpu is a Uint8Array; expected a Context/);

    using prover = await loadProver(gpu, zkey);
    await rejects(prover.prove({ type: 'mem', data: wtns }), 'invalid-input', /bytes of a .wtns file.*the data of/);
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
    const next = seeded(12);
    // Mostly the lengths and counts, which lie just before and just after a section's start.
    const mutated = (file) => {
      const starts = sectionsOf(file).map((section) => section[2]);
      const offset = next() % 4 ? starts[next() % starts.length] - 12 + (next() % 100) : next() % file.length;
      if (next() % 8 === 0) return file.subarray(0, offset);
      return flipped(file, offset % file.length, next() % 2 ? 0xff : 1 << (next() % 8));
    };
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
