// What snarkjs's curve objects look like, and their methods' twins on the GPU.
//
// Coordinates and transform data are little-endian and in Montgomery form. MSM scalars are plain.

import type { Context } from './context.js';
import { PrimeshadeError } from './errors.js';

/** snarkjs's array for data that may pass a gibibyte, in pages of that size. */
interface BigBuffer {
  buffers: Uint8Array[];
  byteLength: number;
}

type Bytes = Uint8Array | BigBuffer;
type Method = (data: Bytes, ...rest: unknown[]) => Promise<Bytes>;

interface Group {
  F: { n8: number };
  multiExpAffine: Method;
  toJacobian(affine: Uint8Array): Uint8Array;
}

export interface SnarkjsCurve {
  Fr: { w: Uint8Array[]; s: number; toObject(element: unknown): bigint; fft: Method; ifft: Method };
  G1: Group;
  G2: Group;
}

/** Decides where a call of so many elements runs. */
export type Operations = (
  size: number,
  onGpu: (gpu: Context) => Promise<Bytes>,
  onCpu: () => Promise<Bytes>,
) => Promise<Bytes>;

const SCALAR_BYTES = 32;

/** Replaces a curve's MSMs and FFTs, and gives a way to put them back. */
export function patchCurve(curve: SnarkjsCurve, family: 'bn254' | 'bls12_381', operations: Operations): () => void {
  const undoing: (() => void)[] = [];
  function replace<Name extends string>(
    owner: Record<Name, Method>,
    name: Name,
    itemBytes: number,
    onGpu: (gpu: Context, data: Bytes, second: unknown) => Promise<Bytes>,
  ): void {
    const original = owner[name];
    // An array of separate elements has no byteLength, so its size is NaN and it stays on the CPU.
    owner[name] = (data, ...rest) =>
      operations(
        data?.byteLength / itemBytes,
        (gpu) => onGpu(gpu, data, rest[0]),
        () => original.call(owner, data, ...rest),
      );
    undoing.push(() => {
      owner[name] = original;
    });
  }

  const { Fr } = curve;
  for (const [name, method] of [
    ['fft', 'ntt'],
    ['ifft', 'intt'],
  ] as const) {
    replace(Fr, name, SCALAR_BYTES, async (gpu, data) => {
      // A prover's MSMs follow its FFTs, so their kernels may as well compile meanwhile.
      gpu
        .curve(`${family}.g1`)
        .ready()
        .catch(() => {});
      // The result of one page is a plain array, whatever the input was, and PLONK relies on that.
      const vector = gpu.field(`${family}.fr`, { root: Fr.toObject(Fr.w[Fr.s]) }).upload(onePage(data));
      try {
        return await vector[method]().read(new Uint8Array(data.byteLength));
      } finally {
        vector.dispose();
      }
    });
  }
  for (const [group, name] of [
    [curve.G1, 'g1'],
    [curve.G2, 'g2'],
  ] as const) {
    replace(group, 'multiExpAffine', 2 * group.F.n8, async (gpu, bases, scalars) => {
      const G = gpu.curve(`${family}.${name}`, { montgomery: true });
      return group.toJacobian(await G.msm(onePage(bases), onePage(scalars as Bytes)));
    });
  }
  return () => {
    for (const undo of undoing) undo();
  };
}

function onePage(data: Bytes): Uint8Array {
  if (!('buffers' in data)) return data;
  if (data.buffers.length > 1)
    throw new PrimeshadeError('too-large', 'the data is split into pages; expected 1 GiB at most');
  return data.buffers[0] ?? new Uint8Array();
}
