// What snarkjs's curve objects look like, and their methods' twins on the GPU.
//
// Coordinates and transform data are little-endian and in Montgomery form. MSM scalars are plain.

import { invalid, tagOf } from './arguments.js';
import type { Context } from './context.js';
import { PrimeshadeError } from './errors.js';

/** snarkjs's array for data that may pass a gibibyte, in pages of that size. */
interface BigBuffer {
  buffers: Uint8Array[];
  byteLength: number;
}

type Bytes = Uint8Array | BigBuffer;
type Method = (...args: unknown[]) => Promise<Bytes>;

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

/**
 * Decides where a call of so many elements runs. Callers may change their inputs as soon as the call returns, so
 * this must try one of the two before it waits. `onGpu` copies the inputs or throws, and `onCpu` then has the copies.
 */
export type Operations = (
  size: number,
  onGpu: (gpu: Context) => Promise<Bytes>,
  onCpu: () => Promise<Bytes>,
) => Promise<Bytes>;

const SCALAR_BYTES = 32;

/** Replaces a curve's MSMs and FFTs, and gives a way to put them back. */
export function patchCurve(curve: SnarkjsCurve, family: 'bn254' | 'bls12_381', operations: Operations): () => void {
  const undoing: (() => void)[] = [];
  let isPatched = true;
  function replace<Name extends string, Input extends string>(
    owner: Record<Name, Method>,
    name: Name,
    inputs: readonly Input[],
    itemBytes: number,
    onGpu: (gpu: Context, copies: Record<Input, Uint8Array>) => Promise<Bytes>,
  ): void {
    const original = owner[name];
    const patched: Method = (...args) => {
      const onCpu = (): Promise<Bytes> => original.apply(owner, args);
      if (!isPatched) return onCpu();
      const onCopies = (gpu: Context): Promise<Bytes> => {
        const copies = inputs.map((input, place) => [input, copyOf(input, args[place])] as const);
        args.splice(0, copies.length, ...copies.map(([, copy]) => copy));
        return onGpu(gpu, Object.fromEntries(copies) as Record<Input, Uint8Array>);
      };
      // An array of separate elements has no byteLength, so its size is NaN and it stays on the CPU.
      return operations((args[0] as Bytes)?.byteLength / itemBytes, onCopies, onCpu);
    };
    owner[name] = patched;
    undoing.push(() => {
      // Someone else's patch on top of this one stays, and calls through it.
      if (owner[name] === patched) owner[name] = original;
    });
  }

  const { Fr } = curve;
  for (const [name, method] of [
    ['fft', 'ntt'],
    ['ifft', 'intt'],
  ] as const) {
    replace(Fr, name, ['data'], SCALAR_BYTES, async (gpu, { data }) => {
      // A prover's MSMs follow its FFTs, so their kernels may as well compile meanwhile.
      gpu
        .curve(`${family}.g1`)
        .ready()
        .catch(() => {});
      // The result of one page is a plain array, whatever the input was, and PLONK relies on that.
      const vector = gpu.field(`${family}.fr`, { root: Fr.toObject(Fr.w[Fr.s]) }).upload(data);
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
    const pointBytes = 2 * group.F.n8;
    replace(group, 'multiExpAffine', ['bases', 'scalars'], pointBytes, async (gpu, { bases, scalars }) => {
      const G = gpu.curve(`${family}.${name}`, { montgomery: true });
      return group.toJacobian(await G.msm(bases, widened(scalars, bases.length / pointBytes)));
    });
  }
  return () => {
    isPatched = false;
    for (const undo of undoing) undo();
  };
}

function copyOf(name: string, data: unknown): Uint8Array {
  const pages = (data as BigBuffer | undefined)?.buffers ?? [data as Uint8Array];
  const page = pages.length > 0 ? pages[0] : new Uint8Array();
  if (pages.length > 1) throw new PrimeshadeError('too-large', `${name} is split into pages; expected 1 GiB at most`);
  if (tagOf(page) !== 'Uint8Array') throw invalid(name, data, 'a Uint8Array');
  return new Uint8Array(page as Uint8Array);
}

/** snarkjs takes scalars of any one length, and the GPU takes those of 32 bytes. */
function widened(scalars: Uint8Array, count: number): Uint8Array {
  if (scalars.length === count * SCALAR_BYTES) return scalars;
  const size = scalars.length / count;
  if (!Number.isInteger(count) || !Number.isInteger(size) || size > SCALAR_BYTES) {
    const expected = `expected at most ${SCALAR_BYTES} for each, and as many for all`;
    throw new PrimeshadeError('invalid-input', `${count} points have ${scalars.length} bytes of scalars; ${expected}`);
  }
  const wide = new Uint8Array(count * SCALAR_BYTES);
  for (let index = 0; index < count; index++) {
    wide.set(scalars.subarray(index * size, (index + 1) * size), index * SCALAR_BYTES);
  }
  return wide;
}
