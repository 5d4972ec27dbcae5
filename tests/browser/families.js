// One small case of each family of kernels, for any context in any runtime.

import { bn254 } from '@noble/curves/bn254.js';
import { checkBytewise } from './checks/bytewise.js';
import { checkField } from './checks/fields.js';
import { checkProof } from './checks/groth16.js';
import { checkMsm } from './checks/msm.js';
import { checkPoints } from './checks/points.js';
import { checkExtension, checkPolynomials } from './checks/polynomials.js';
import { checkCommitment } from './checks/stark.js';
import { checkGoldilocks } from './checks/transforms.js';
import { BABY_BEAR, evaluate, fromBytes, GOLDILOCKS, power, randomNumbers, rejects, same, toBytes } from './support.js';

const r = bn254.fields.Fr.ORDER;

export const FAMILIES = {
  'Goldilocks arithmetic': (gpu) => checkField(gpu.field('goldilocks'), GOLDILOCKS),
  'wide, big-endian arithmetic': (gpu) => checkField(gpu.field('bn254.fr', { endian: 'big' }), r, { endian: 'big' }),
  async 'Goldilocks transforms'(gpu) {
    await checkGoldilocks(gpu, 2, {});
    await checkGoldilocks(gpu, 5, { columns: 5, shift: 7n, outputOrder: 'bit-reversed' });
  },
  async 'wide transforms'(gpu) {
    const [root, coefficients] = [power(5n, (r - 1n) / 16n, r), randomNumbers(1, 16, 32)];
    const values = await gpu.field('bn254.fr', { root }).ntt(toBytes(coefficients, 32), { shift: 7n });
    same(fromBytes(values, 32), evaluate(coefficients, { p: r, root, shift: 7n }));
  },
  async 'transforms in one word'(gpu) {
    const [root, coefficients] = [power(31n, (BABY_BEAR - 1n) / 64n, BABY_BEAR), randomNumbers(1, 3 * 64, 4)];
    const values = await gpu.field('babybear').ntt(toBytes(coefficients, 4), { shift: 7n, columns: 3 });
    same(fromBytes(values, 4), evaluate(coefficients, { p: BABY_BEAR, root, shift: 7n, columns: 3 }));
  },
  polynomials: (gpu) => checkPolynomials(gpu.field('goldilocks'), 300),
  'an extension': (gpu) => checkExtension(gpu.field('koalabear'), 150),
  'bytewise arithmetic': (gpu) => checkBytewise(gpu, 2n ** 24n - 3n),
  'a Poseidon2 commitment': (gpu) => checkCommitment(gpu, 'poseidon2', 8, 5, 1),
  'a BLAKE3 commitment': (gpu) => checkCommitment(gpu, 'blake3', 8, 5, 1),
  'a KoalaBear commitment': (gpu) => checkCommitment(gpu, 'poseidon2', 4, 9, 1, 'koalabear'),
  'an MSM': (gpu) => checkMsm(gpu, 'bn254.g1', bn254.G1.Point, 40),
  async 'operations on points'(gpu) {
    await checkPoints(gpu, 'bn254.g1', bn254.G1.Point);
  },
  async 'a subgroup check'(gpu) {
    const G = gpu.curve('bls12_381.g1');
    // (0, 2) has order 3.
    const points = Uint8Array.of(...G.generator, ...toBytes([0n, 2n], 48));
    await rejects(G.upload(points, { checkSubgroup: true }), 'invalid-input', /index 1 is outside/);
  },
  'a Groth16 proof': (gpu) => checkProof(gpu, 'bn254-one.zkey'),
  'a Groth16 proof from a packed key': (gpu) => checkProof(gpu, 'bn254-one.pkey'),
};
