// Groth16's prover on synthetic keys, and its verifier beside snarkjs's.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { buildBn128 } from 'ffjavascript';
import type { Context } from 'primeshade';
import { loadProver, type Prover, verify } from 'primeshade/groth16';
import { groth16 as snarkjs, zKey } from 'snarkjs';
import { numberAt, randomBytes } from '../../harness/numbers.js';
import { syntheticFiles } from '../../harness/synthetic-key.js';
import { type Area, awaited, type Case } from './case.js';
import { G2_PRODUCT, MSM_DEPTH, msm, transform } from './counts.js';
import { coordinatesOf, type Point } from './curve-oracles.js';

/** By snarkjs's names. */
const PAIRING_CURVES = { bn128: ['bn254', bn254], bls12381: ['bls12_381', bls12_381] } as const;
/** A proof has three sums in G1, and one in G2. */
const SUMS = 3 + G2_PRODUCT;
const PUBLIC_SIGNALS = 3;

/** The prover lasts as long as the context. */
async function proverCases(gpu: Context, rows: number): Promise<Case[]> {
  const { zkey, wtns } = await syntheticFiles(await buildBn128(), rows, PUBLIC_SIGNALS);
  const [key, prover] = await Promise.all([zKey.exportVerificationKey(zkey), loadProver(gpu, zkey)]);
  const accepts = ({ publicSignals, proof }: Awaited<ReturnType<Prover['prove']>>) =>
    snarkjs.verify(key, publicSignals, proof);
  // After its second proof a prover makes tables, which are then ready before it is timed.
  await prover.prove(wtns);
  const proved = await prover.prove(wtns);
  const proof = { up: wtns.length, products: SUMS * msm(rows) + 6 * transform(rows), depth: G2_PRODUCT * MSM_DEPTH };
  const peer = { name: "snarkjs's verify", call: () => accepts(proved) };
  return [
    awaited(
      'groth16-load',
      rows,
      () => loadProver(gpu, zkey),
      async (loaded) => accepts(await loaded.prove(wtns)),
      { up: zkey.length },
    ),
    awaited('groth16-prove', rows, () => prover.prove(wtns, { verify: false }), accepts, proof),
    awaited('groth16-prove-verified', rows, () => prover.prove(wtns), accepts, { ...proof, peer }),
  ];
}

/** With every logarithm of a key known, the verifier's equation can be solved for the proof's last point. */
function verifierCase(curve: keyof typeof PAIRING_CURVES, count: number): Case {
  const [name, { G1, G2, fields }] = PAIRING_CURVES[curve];
  const { Fr } = fields;
  const random = randomBytes(count, 32 * (count + 7));
  const scalar = (index: number): bigint => Fr.create(numberAt(random, index, 32));
  const [alpha, beta, gamma, delta, a, b, step] = [
    scalar(0),
    scalar(1),
    scalar(2),
    scalar(3),
    scalar(4),
    scalar(5),
    scalar(6),
  ];
  const signals = Array.from({ length: count }, (_, index) => scalar(7 + index));
  // Point i of `IC` is (i + 1)·step times the generator.
  const sum = step * signals.reduce((total, signal, index) => total + signal * BigInt(index + 2), 1n);
  const c = Fr.div(Fr.create(a * b - alpha * beta - gamma * sum), delta);

  const json = (point: Point): string[] => [...coordinatesOf(point).map(String), '1'];
  const inG1 = (log: bigint): string[] => json(G1.Point.BASE.multiply(log) as Point);
  const inG2 = (log: bigint): string[][] => {
    const numbers = json(G2.Point.BASE.multiply(log) as Point);
    return [numbers.slice(0, 2), numbers.slice(2, 4), ['1', '0']];
  };
  const first = G1.Point.BASE.multiply(step);
  const IC: string[][] = [];
  for (let point = first; IC.length <= count; point = point.add(first)) IC.push(json(point as Point));
  const labels = { protocol: 'groth16', curve };
  const key = {
    ...labels,
    nPublic: count,
    vk_alpha_1: inG1(alpha),
    vk_beta_2: inG2(beta),
    vk_gamma_2: inG2(gamma),
    vk_delta_2: inG2(delta),
    IC,
  };
  const [proof, publicSignals] = [{ ...labels, pi_a: inG1(a), pi_b: inG2(b), pi_c: inG1(c) }, signals.map(String)];

  const peer = { name: 'snarkjs', call: () => snarkjs.verify(key, publicSignals, proof) };
  const isRight = async (verdict: boolean) =>
    verdict && (await peer.call()) && !(await verify(key, publicSignals.with(0, '1'), proof));
  return awaited(`${name}-groth16-verify`, count, () => verify(key, publicSignals, proof), isRight, { waits: 0, peer });
}

/** Each has the rows of a key, and a verifier's count of public signals. */
const SIZES = [
  [2 ** 5, 1],
  [2 ** 13, 33],
  [2 ** 17, 2 ** 9],
] as const;
const QUICK_SIZES = [[8, 3]] as const;

export const groth16: Area = async function* (gpu, quick) {
  const cases: Case[][] = [];
  for (const [rows, signals] of quick ? QUICK_SIZES : SIZES) {
    cases.push([...(await proverCases(gpu, rows)), verifierCase('bn128', signals), verifierCase('bls12381', signals)]);
  }
  yield { field: gpu.field('bn254.fp'), cases };
};
