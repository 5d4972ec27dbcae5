// Verification and calldata, with no GPU. The proofs are snarkjs's, and the bad points come from noble-curves.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { buildBn128 } from 'ffjavascript';
import { createGroth16, solidityCalldata, verify } from 'primeshade/groth16';
import * as snarkjs from 'snarkjs';
import { syntheticFiles } from '../../../harness/synthetic-key.ts';
import { json } from '../files.js';
import { fixture, rejects, throws } from '../support.js';

// Node has no WebGPU to take away.
if (globalThis.navigator) Object.defineProperty(navigator, 'gpu', { value: undefined });

const CURVES = { bn254, bls12_381 };
const claims = {};
for (const name of ['bn254-past', 'bls12_381-past', 'bn254-private', 'semaphore-1']) {
  const proved = await snarkjs.groth16.prove(await fixture(`${name}.zkey`), await fixture(`${name}.wtns`));
  claims[name] = { key: await json(`${name}.json`), ...proved };
}

const accepts = ({ key, publicSignals, proof }) => verify(key, publicSignals, proof);
const withPoints = (claim, points) => ({ ...claim, proof: { ...claim.proof, ...points } });
const mapped = (value, convert) =>
  JSON.parse(JSON.stringify(value), (_, inner) =>
    typeof inner === 'string' && /^\d+$/.test(inner) ? convert(BigInt(inner)) : inner,
  );

/** A point of the curve whose order divides the cofactor, so that a pairing cannot see it. */
function torsionPoint(Point, elementOf) {
  const [{ Fp }, { b, n }] = [Point, Point.CURVE()];
  for (let seed = 1n; ; seed++) {
    const x = elementOf(seed);
    const square = Fp.add(Fp.mul(Fp.sqr(x), x), b);
    if (!Fp.eql(Fp.pow(square, (Fp.ORDER - 1n) / 2n), Fp.ONE)) continue;
    const point = Point.fromAffine({ x, y: Fp.sqrt(square) });
    let product = Point.ZERO;
    for (const bit of n.toString(2)) product = bit === '1' ? product.double().add(point) : product.double();
    if (!product.is0()) return product;
  }
}

export default {
  async "snarkjs's proofs pass in decimal, hexadecimal and bigints"() {
    for (const claim of Object.values(claims)) {
      for (const convert of [
        String,
        BigInt,
        (value) => `0x${value.toString(16).toUpperCase()}`,
        (value) => ` ${value}\n`,
      ]) {
        assert.isTrue(await accepts(mapped(claim, convert)));
      }
    }
  },

  async 'a point may be Jacobian or have no z, and the curve has several names'() {
    const [claim, { Fp }] = [claims['bn254-past'], bn254.fields];
    const [x, y] = claim.proof.pi_a.map(BigInt);
    const changed = withPoints(claim, {
      pi_a: [Fp.mul(x, 49n), Fp.mul(y, 343n), 7n],
      pi_c: claim.proof.pi_c.slice(0, 2),
    });
    assert.isTrue(await snarkjs.groth16.verify(changed.key, changed.publicSignals, changed.proof));
    for (const curve of ['bn128', 'BN254', 'alt_bn128'])
      assert.isTrue(await accepts({ ...changed, key: { ...claim.key, curve } }));
    assert.isFalse(await accepts(withPoints(claim, { pi_a: [x, y, 7n] })));
    assert.isTrue(await accepts({ ...claim, key: { default: claim.key } }));
  },

  async "other tools' labels for Groth16 pass, as in snarkjs"() {
    const { key, proof, publicSignals } = claims['bn254-past'];
    for (const protocol of ['groth', 'Groth16', '', undefined]) {
      assert.isTrue(await snarkjs.groth16.verify({ ...key, protocol }, publicSignals, { ...proof, protocol }));
      assert.isTrue(await verify({ ...key, protocol }, publicSignals, { ...proof, protocol }));
    }
  },

  async 'any count of public signals is summed'() {
    for (const count of [31, 255, 256]) {
      const { zkey, wtns } = await syntheticFiles(await buildBn128(true), 512, count);
      const claim = {
        key: await snarkjs.zKey.exportVerificationKey(zkey),
        ...(await snarkjs.groth16.prove(zkey, wtns)),
      };
      assert.isTrue(await accepts(claim));
      assert.isFalse(await accepts({ ...claim, publicSignals: claim.publicSignals.with(-1, '1') }));
    }
  },

  async 'a false claim, or one that is out of range, is false'() {
    for (const [family, { fields }] of Object.entries(CURVES)) {
      const claim = claims[`${family}-past`];
      const [{ proof, key }, [first, second]] = [claim, claim.publicSignals.map(BigInt)];
      const [q, r] = [fields.Fp.ORDER, fields.Fr.ORDER];
      for (const publicSignals of [
        [first + 1n, second],
        [second, first],
        [first + r, second],
        [first - r, second],
        [first, second + (r << 400n)],
        [first],
        [first, second, 0n],
        [],
      ]) {
        assert.isFalse(await accepts({ ...claim, publicSignals }), String(publicSignals));
      }
      const plus = (values, place, amount) => values.with(place, BigInt(values[place]) + amount);
      for (const points of [
        ...[q, -q, q << 130n, 1n].flatMap((amount) => [
          { pi_a: plus(proof.pi_a, 0, amount) },
          { pi_c: plus(proof.pi_c, 1, amount) },
          { pi_c: plus(proof.pi_c, 2, amount) },
          { pi_b: proof.pi_b.with(1, plus(proof.pi_b[1], 1, amount)) },
        ]),
        { pi_a: proof.pi_c, pi_c: proof.pi_a },
        { pi_b: proof.pi_b.map((parts) => parts.toReversed()) },
        {
          pi_a: [0, 1, 0],
          pi_b: [
            [0, 0],
            [1, 0],
            [0, 0],
          ],
          pi_c: [0, 0],
        },
      ]) {
        assert.isFalse(await accepts(withPoints(claim, points)));
      }
      assert.isFalse(await accepts({ ...claim, key: { ...key, vk_alpha_1: plus(key.vk_alpha_1, 0, 1n) } }));
      assert.isFalse(await accepts({ ...claim, key: { ...key, vk_delta_2: key.vk_gamma_2 } }));
    }
    assert.isFalse(await accepts({ ...claims['bn254-past'], key: claims['bls12_381-past'].key }));
  },

  async 'a key that its caller changes is a new key, however many others came between'() {
    for (const [family, { G1, G2 }] of Object.entries(CURVES)) {
      const claim = structuredClone(claims[`${family}-past`]);
      const { key } = claim;
      for (let multiple = 2n; multiple < 4n; multiple++) {
        for (const point of [key.vk_alpha_1, key.vk_beta_2, key.vk_gamma_2, key.vk_delta_2, ...key.IC]) {
          const { x, y } = (Array.isArray(point[0]) ? G2 : G1).Point.BASE.multiply(multiple).toAffine();
          const original = point.splice(0, 2, ...[x, y].map((value) => (value.c0 ? [value.c0, value.c1] : value)));
          assert.isFalse(await accepts(claim));
          point.splice(0, 2, ...original);
          assert.isTrue(await accepts(claim));
        }
      }
    }
  },

  async 'a point outside its subgroup is false'() {
    const claim = claims['bls12_381-past'];
    const [x, y] = claim.proof.pi_c.map(BigInt);
    const moved = bls12_381.G1.Point.fromAffine({ x, y })
      .add(torsionPoint(bls12_381.G1.Point, (seed) => seed))
      .toAffine();
    const forged = withPoints(claim, { pi_c: [moved.x, moved.y, 1n] });
    // The equation itself still holds, so only the subgroup check can refuse this.
    assert.isTrue(await snarkjs.groth16.verify(forged.key, forged.publicSignals, forged.proof));
    assert.isFalse(await accepts(forged));

    // With A at infinity and C = −(α + the statement), the equation holds for every B if β = γ = δ.
    for (const [family, { G1, G2 }] of Object.entries(CURVES)) {
      const inG1 = (point) => Object.values(point.toAffine());
      const inG2 = (point) => Object.values(point.toAffine()).map(({ c0, c1 }) => [c0, c1]);
      const [g1, g2] = [G1.Point.BASE, inG2(G2.Point.BASE)];
      const key = {
        curve: family,
        vk_alpha_1: inG1(g1),
        vk_beta_2: g2,
        vk_gamma_2: g2,
        vk_delta_2: g2,
        IC: [inG1(g1)],
      };
      const outside = inG2(torsionPoint(G2.Point, (seed) => ({ c0: seed, c1: 1n })));
      const proof = { pi_a: [0, 1, 0], pi_b: g2, pi_c: inG1(g1.double().negate()) };
      assert.isTrue(await verify(key, [], proof));
      assert.isFalse(await verify(key, [], { ...proof, pi_b: outside }));
    }
  },

  async 'arguments of the wrong form are named'() {
    const claim = claims['bn254-past'];
    const { key, proof, publicSignals } = claim;
    const refused = (change, cause) => rejects(accepts({ ...claim, ...change }), 'invalid-input', cause);
    await refused({ key: JSON.stringify(key) }, /verificationKey is the string.*parsed/);
    await refused({ key: { ...key, protocol: 'plonk' } }, /protocol is the string "plonk"/);
    await refused({ proof: { ...proof, protocol: 'FFLONK' } }, /proof.protocol is the string "FFLONK"/);
    await refused({ key: { ...key, curve: 'pallas' } }, /"pallas" is unknown/);
    await refused({ key: { ...key, IC: [] } }, /IC has 0 items/);
    await refused({ proof: publicSignals, publicSignals: proof }, /publicSignals is an Object; expected an array/);
    await refused({ proof: { proof, publicSignals } }, /proof.pi_a is undefined/);
    await refused({ proof: { ...proof, pi_b: proof.pi_a } }, /proof.pi_b\[0\] is the string/);
    await refused({ publicSignals: publicSignals.map(Number) }, /publicSignals\[0\] is a number past 2\^53/);
    await refused({ publicSignals: ['', '1'] }, /publicSignals\[0\] is a blank string/);
  },

  async "calldata is snarkjs's"() {
    const { exportSolidityCallData } = createGroth16();
    for (const { proof, publicSignals } of Object.values(claims)) {
      const expected = await snarkjs.groth16.exportSolidityCallData(proof, publicSignals);
      assert.equal(await exportSolidityCallData(proof, publicSignals), expected);
      const values = JSON.parse(`[${expected}]`, (_, value) => (typeof value === 'string' ? BigInt(value) : value));
      assert.deepEqual(solidityCalldata(proof, publicSignals), values);
      assert.deepEqual(solidityCalldata(mapped(proof, BigInt), mapped(publicSignals, BigInt)), values);
    }
    const { proof } = claims['bn254-past'];
    assert.deepEqual(solidityCalldata({ ...proof, pi_c: [0, 1, 0] }, [])[2], [0n, 0n]);
    throws(() => solidityCalldata({ ...proof, pi_c: [1, 2, 3] }, []), 'invalid-input', /pi_c has a z/);
    throws(() => solidityCalldata(proof, ['-1']), 'invalid-input', /negative/);
    throws(() => solidityCalldata(proof), 'invalid-input', /publicSignals is undefined/);
  },
};
