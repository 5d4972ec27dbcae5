// Calls that between them start to compile every kernel. They use only the public API, so that an older build can make them.

import type { Context, CurveName, FieldName, Vector } from 'primeshade';

export interface Job {
  /** Makes all its calls at once, since none of them will finish. */
  start(gpu: Context): Promise<unknown>;
  /** The one kernel that is wanted, if the others must really run before it is compiled. */
  lateKernel?: string;
  /** Whether it counts towards the share of slow multiplies. */
  isTypical?: boolean;
}

/** Workgroup memory shapes some kernels. All three GPUs have this much, whatever the capturing adapter has. */
export const CONTEXT_OPTIONS = { limits: { maxComputeWorkgroupStorageSize: 32768 } };

/** A smaller MSM does not add its points in pairs. */
const POINTS_FOR_PAIRS = 2 ** 15;
const SCALAR_BYTES = 32;

const msm = (name: CurveName): Job => ({ start: (gpu) => gpu.curve(name).ready() });

const pairs = (name: CurveName): Job => ({
  lateKernel: 'msm/pairs',
  start(gpu) {
    const curve = gpu.curve(name);
    // Points at infinity and zero scalars leave the adapter little to do.
    const zeros = (bytes: number) => new Uint8Array(POINTS_FOR_PAIRS * bytes);
    return curve.msm(zeros(curve.generator.length), zeros(SCALAR_BYTES));
  },
});

const groth16 = (key: string): Job => ({
  start: async (gpu) => (await import('primeshade/groth16')).loadProver(gpu, key),
});

const commitment = (name: FieldName, hash: 'poseidon2' | 'blake3'): Job => ({
  async start(gpu) {
    const { commit } = await import('primeshade/stark');
    const F = gpu.field(name);
    return commit(F, new Uint8Array(2 ** 10 * F.byteLength), { columns: 4, logBlowup: 1, hash });
  },
});

const elementwise = (name: FieldName): Job => ({
  start(gpu) {
    // Big-endian data takes one more kernel, which swaps its bytes.
    const F = gpu.field(name, { endian: 'big' });
    const a = F.encode([1n, 2n]);
    return Promise.all([F.add(a, a), F.mul(a, a), F.inv(a), F.pow(a, 3n), F.negLazy(a), F.powers(2n, 2).read()]);
  },
});

const onVector = (use: (vector: Vector) => Promise<unknown>[]): Job => ({
  start(gpu) {
    const F = gpu.field('bn254.fr');
    return Promise.all(use(F.upload(F.encode([1n, 2n]))));
  },
});

const extension: Job = {
  start(gpu) {
    const F = gpu.field('koalabear');
    const [base, extended] = [F.upload(F.encode([1n])), F.extension().upload(Uint32Array.of(1, 2, 3, 4))];
    return Promise.all([extended.dot(base), extended.mul(base).read()]);
  },
};

const points = (name: CurveName): Job => ({
  start(gpu) {
    const curve = gpu.curve(name);
    const { generator } = curve;
    const compressed = new Uint8Array(generator.length / 2);
    const calls = [curve.add(generator, generator), curve.mul(generator, new Uint8Array(SCALAR_BYTES))];
    return Promise.all([...calls, curve.compress(generator), curve.decompress(compressed)]);
  },
});

const bytewise: Job = {
  start(gpu) {
    const [integers, a] = [gpu.bytewise(), new Uint8Array(32)];
    const methods = ['add', 'addMod', 'mulOperandScanning', 'mulProductScanning', 'montgomeryMul', 'addChain'] as const;
    return Promise.all(methods.map((method) => integers[method](a, a)));
  },
};

/** Numbers that do not fill whole words take one more kernel. */
const oneByte: Job = { start: (gpu) => gpu.bytewise(251n).add(Uint8Array.of(1), Uint8Array.of(2)) };

const kzg: Job = { start: async (gpu) => (await import('primeshade/kzg')).loadKzg(gpu, '/trusted_setup.txt') };

const wholeStark: Job = {
  async start() {
    const { defineAir, loadStark } = await import('primeshade/plonky3');
    const air = defineAir({ field: 'koalabear', columns: 1 }, ({ row, send, receive }) => [
      ...row.map((x) => x.mul(x).sub(x)),
      send('bits', row),
      receive('bits', row),
    ]);
    const stark = await loadStark([air], { ...CONTEXT_OPTIONS, hiding: true });
    return stark.prove([new Uint32Array(256)]);
  },
};

/** A shader is listed under the first job that has it. So a proof comes after the MSMs, whose names tell G1 from G2. */
export const JOBS: Record<string, Job> = {
  'BN254 G1 MSM': msm('bn254.g1'),
  'BN254 G1 large MSM': { ...pairs('bn254.g1'), isTypical: true },
  'BN254 G2 MSM': msm('bn254.g2'),
  'BN254 Groth16': { ...groth16('/shaders/key.zkey'), isTypical: true },
  'BN254 packed key': groth16('/shaders/key.pkey'),
  'BLS12-381 G1 MSM': msm('bls12_381.g1'),
  'BLS12-381 G1 large MSM': pairs('bls12_381.g1'),
  'BLS12-381 G2 MSM': msm('bls12_381.g2'),
  'Goldilocks Poseidon2': { ...commitment('goldilocks', 'poseidon2'), isTypical: true },
  'Goldilocks BLAKE3': commitment('goldilocks', 'blake3'),
  'KoalaBear Poseidon2': commitment('koalabear', 'poseidon2'),
  'BN254 element-wise': elementwise('bn254.fr'),
  'BN254 sums': onVector((v) => [v.sum(), v.dot(v), v.prefixSum().read()]),
  'BN254 prefix products': onVector((v) => [v.prefixProduct().read()]),
  'BN254 polynomials': onVector((v) => [v.evaluate(2n), v.divideByLinear(2n).read()]),
  'BN254 rearrangements': onVector((v) => [v.bitReverse().rotate(1).read()]),
  'BN254 fills': { start: (gpu) => gpu.field('bn254.fr').fill(2, 1n).read() },
  'BN254 square roots': onVector((v) => [v.sqrt().read()]),
  'KoalaBear extension': extension,
  'BN254 G1 points': points('bn254.g1'),
  '32-byte integers': bytewise,
  '1-byte integers': oneByte,
  KZG: kzg,
  'KoalaBear STARK': wholeStark,
};
