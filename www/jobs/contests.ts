// The work that can be raced, on the GPU and on its CPU rival, from the same bytes to the same bytes.

import { FFT, rootsOfUnity } from '@noble/curves/abstract/fft.js';
import { Field as nobleField } from '@noble/curves/abstract/modular.js';
import { buildBn128 } from 'ffjavascript';
import type { Context, Field, Vector } from 'primeshade';
import { type Timing, timeCalls, timeQueued } from '../../harness/measure.js';
import { bn254Elements, randomBytes } from '../../harness/numbers.js';
import { multiples } from '../../harness/points.js';

/** One size of one operation. */
export interface Contest {
  rival: string;
  onGpu(): Promise<Uint8Array>;
  onCpu(): Promise<unknown>;
  /** Takes the results of those two. */
  agree(ours: Uint8Array, theirs: unknown): boolean;
  timeResident(): Promise<Timing>;
}

const sameItems = (ours: ArrayLike<unknown>, theirs: unknown): boolean =>
  (theirs as unknown[]).length === ours.length && (theirs as unknown[]).every((item, index) => item === ours[index]);

async function timeOnVector(
  gpu: Context,
  F: Field,
  data: Uint8Array,
  apply: (vector: Vector) => void,
): Promise<Timing> {
  using vector = F.upload(data);
  return await timeQueued(
    () => apply(vector),
    () => gpu.sync(),
  );
}

/** noble-curves works on bigints, and making those is not counted in its time. */
function againstNoble(
  gpu: Context,
  F: Field,
  size: number,
  method: 'ntt' | 'negLazy' | 'square',
  onCpu: (values: bigint[]) => bigint[],
): Contest {
  const data = randomBytes(size, size * F.byteLength);
  const values = F.decode(data);
  return {
    rival: 'noble-curves',
    onGpu: () => F[method](data),
    onCpu: async () => onCpu(values),
    agree: (ours, theirs) => sameItems(F.decode(ours), theirs),
    timeResident: () => timeOnVector(gpu, F, data, (vector) => vector[method]()),
  };
}

export const CONTESTS = {
  async 'bn254-g1-msm'(gpu, size) {
    const [{ G1 }, G] = [await buildBn128(), gpu.curve('bn254.g1', { montgomery: true })];
    const [points, scalars] = [await multiples(G1, size, 2 ** 16), bn254Elements(size, size)];
    return {
      rival: 'ffjavascript',
      onGpu: () => G.msm(points, scalars),
      onCpu: () => G1.multiExpAffine(points, scalars),
      agree: (ours, theirs) => G1.eq(ours, theirs as Uint8Array),
      async timeResident() {
        using bases = await G.upload(points);
        using vector = gpu.field('bn254.fr').upload(scalars);
        return await timeCalls(() => bases.msm(vector));
      },
    };
  },

  async 'bn254-ntt'(gpu, size) {
    const [{ Fr }, F] = [await buildBn128(), gpu.field('bn254.fr', { montgomery: true })];
    const data = bn254Elements(size, size);
    return {
      rival: 'ffjavascript',
      onGpu: () => F.ntt(data),
      onCpu: () => Fr.fft(data),
      agree: sameItems,
      timeResident: () => timeOnVector(gpu, F, data, (vector) => vector.ntt()),
    };
  },

  async 'goldilocks-ntt'(gpu, size) {
    const F = gpu.field('goldilocks');
    const Fp = nobleField(F.modulus);
    return againstNoble(gpu, F, size, 'ntt', FFT(rootsOfUnity(Fp, 7n), Fp).direct);
  },

  async 'bls12_381-neg-lazy'(gpu, size) {
    const F = gpu.field('bls12_381.fp');
    const Fp = nobleField(F.modulus);
    return againstNoble(gpu, F, size, 'negLazy', (values) => values.map((value) => Fp.neg(value)));
  },

  async 'secp256k1-square'(gpu, size) {
    const F = gpu.field('secp256k1.fp');
    const Fp = nobleField(F.modulus);
    return againstNoble(gpu, F, size, 'square', (values) => values.map((value) => Fp.sqr(value)));
  },
} satisfies Record<string, (gpu: Context, size: number) => Promise<Contest>>;

export type Operation = keyof typeof CONTESTS;
