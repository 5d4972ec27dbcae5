import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { loadProver, verify } from 'primeshade/groth16';
import { gzipped, json } from '../files.js';
import { fixture } from '../support.js';

const { Fp2, Fp12 } = bn254.fields;
export const g1 = ([x, y]) => bn254.G1.Point.fromAffine({ x: BigInt(x), y: BigInt(y) });
const extension = (parts) => Fp2.fromBigTuple(parts.map(BigInt));
export const g2 = ([x, y]) => bn254.G2.Point.fromAffine({ x: extension(x), y: extension(y) });

/** Groth16's equation on BN254, by noble-curves. Unlike snarkjs, it needs no workers. */
function verifies(key, { proof, publicSignals }) {
  const terms = ['1', ...publicSignals].map((signal, index) => g1(key.IC[index]).multiplyUnsafe(BigInt(signal)));
  const product = bn254.pairingBatch([
    { g1: g1(proof.pi_a).negate(), g2: g2(proof.pi_b) },
    { g1: g1(key.vk_alpha_1), g2: g2(key.vk_beta_2) },
    { g1: terms.reduce((sum, term) => sum.add(term)), g2: g2(key.vk_gamma_2) },
    { g1: g1(proof.pi_c), g2: g2(key.vk_delta_2) },
  ]);
  return Fp12.eql(product, Fp12.ONE);
}

/**
 * A proof from the fixtures' key in this file, against their verification key. A circuit that has inputs is proved from
 * them, with its files from a URL and from gzip.
 */
export async function checkProof(gpu, file, inputs) {
  const [url, name] = [`${globalThis.SERVER ?? '/'}fixtures/${file}`, file.replace(/\.[zp]key$/, '')];
  using prover = await loadProver(
    gpu,
    url,
    inputs && { wasm: new Blob([await gzipped(await fixture(`${name}.wasm`))]) },
  );
  const proved = await (inputs ? prover.fullProve(inputs) : prover.prove(await fixture(`${name}.wtns`)));
  const key = await json(`${name}.json`);
  assert.isTrue(verifies(key, proved));
  assert.isTrue(await verify(key, proved.publicSignals, proved.proof));
  assert.isFalse(verifies(key, { ...proved, publicSignals: proved.publicSignals.with(0, '7') }));
}
