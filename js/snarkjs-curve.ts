// What snarkjs's curve objects look like, and their methods' twins on the GPU.
//
// Coordinates and transform data are little-endian and in Montgomery form. MSM scalars are plain.

import { invalid, tagOf } from './arguments.js';
import type { Context } from './context.js';
import { SCALAR_BYTES } from './curve.js';
import { PrimeshadeError } from './errors.js';
import type { Family, Kernels, Router } from './snarkjs-router.js';

/** snarkjs's array for data that may pass a gibibyte, in pages of that size. */
interface BigBuffer {
  buffers: Uint8Array[];
  byteLength: number;
}

type Bytes = Uint8Array | BigBuffer;
type Method = (...args: unknown[]) => Promise<Bytes>;
/** Gives a part of a key's section. */
type Reader = (offset: number, length: number) => Promise<Bytes>;

interface Group {
  F: { n8: number };
  multiExpAffine: Method;
  /** After snarkjs 0.7. It takes a Reader of the bases, their size in bytes, and the scalars. */
  multiExpAffineChunked?: Method;
  toJacobian(affine: Uint8Array): Uint8Array;
}

export interface SnarkjsCurve {
  name: string;
  Fr: { w: Uint8Array[]; s: number; toObject(element: unknown): bigint; fft: Method; ifft: Method };
  G1: Group;
  G2: Group;
}

/** A method's twin on the GPU. */
interface Twin {
  kernels: Kernels;
  /** A call's count of elements or points. An array of separate elements has no byteLength, so it gives NaN. */
  size(args: unknown[]): number;
  /** `copy` replaces an argument by a copy of it, which it also gives. */
  prepare(copy: (place: number, name: string) => Uint8Array, args: unknown[]): (gpu: Context) => Promise<Bytes>;
}

const MOST_BYTES = 2 ** 30;
const READ_BYTES = 2 ** 24;
const FAMILIES = new Map<unknown, Family>([
  ['bn128', 'bn254'],
  ['bls12381', 'bls12_381'],
]);

/** Undefined for anything but one of snarkjs's curves. */
export function familyOf(curve: unknown): Family | undefined {
  const { name, Fr, G1, G2 } = (curve ?? {}) as Partial<SnarkjsCurve>;
  return Fr && G1 && G2 ? FAMILIES.get(name) : undefined;
}

/** Replaces a curve's MSMs and FFTs, and gives a way to put them back. */
export function patchCurve(curve: SnarkjsCurve, family: Family, router: Router): () => void {
  const undoing: (() => void)[] = [];
  let isPatched = true;
  function replace<Name extends string>(owner: { [name in Name]?: Method }, name: Name, twin: Twin): void {
    const original = owner[name];
    if (!original) return;
    const patched: Method = (...args) => {
      const onCpu = (): Promise<Bytes> => original.apply(owner, args);
      if (!isPatched) return onCpu();
      const copy = (place: number, input: string): Uint8Array => {
        args[place] = new Uint8Array(onlyPage(input, args[place]));
        return args[place] as Uint8Array;
      };
      const prepare = () => twin.prepare(copy, args);
      return router.route({ family, kernels: twin.kernels, size: twin.size(args), prepare, onCpu });
    };
    owner[name] = patched;
    undoing.push(() => {
      // Someone else's patch on top of this one stays, and calls through it.
      if (owner[name] === patched) owner[name] = original;
    });
  }

  replace(curve.Fr, 'fft', transformTwin(curve, family, 'ntt'));
  replace(curve.Fr, 'ifft', transformTwin(curve, family, 'intt'));
  for (const [group, kernels] of [
    [curve.G1, 'g1'],
    [curve.G2, 'g2'],
  ] as const) {
    const { whole, chunked } = msmTwins(group, family, kernels);
    replace(group, 'multiExpAffine', whole);
    replace(group, 'multiExpAffineChunked', chunked);
  }
  return () => {
    isPatched = false;
    for (const undo of undoing) undo();
  };
}

function transformTwin({ Fr }: SnarkjsCurve, family: Family, method: 'ntt' | 'intt'): Twin {
  return {
    kernels: 'fr',
    size: ([data]) => (data as Bytes)?.byteLength / SCALAR_BYTES,
    prepare(copy) {
      const data = copy(0, 'data');
      // The result of one page is a plain array, whatever the input was, and PLONK relies on that.
      return (gpu) => gpu.field(`${family}.fr`, { root: Fr.toObject(Fr.w[Fr.s]) })[method](data);
    },
  };
}

function msmTwins(group: Group, family: Family, kernels: 'g1' | 'g2'): { whole: Twin; chunked: Twin } {
  const pointBytes = 2 * group.F.n8;
  const msm = async (gpu: Context, bases: Uint8Array, scalars: Uint8Array): Promise<Bytes> => {
    const G = gpu.curve(`${family}.${kernels}`, { montgomery: true });
    return group.toJacobian(await G.msm(bases, widened(scalars, bases.length / pointBytes)));
  };
  return {
    whole: {
      kernels,
      size: ([bases]) => (bases as Bytes)?.byteLength / pointBytes,
      prepare(copy) {
        const [bases, scalars] = [copy(0, 'bases'), copy(1, 'scalars')];
        return (gpu) => msm(gpu, bases, scalars);
      },
    },
    chunked: {
      kernels,
      size: ([, byteLength]) => (byteLength as number) / pointBytes,
      prepare(copy, [reader, byteLength]) {
        const scalars = copy(2, 'scalars');
        return async (gpu) => msm(gpu, await readBases(reader as Reader, byteLength as number), scalars);
      },
    },
  };
}

function onlyPage(name: string, data: unknown): Uint8Array {
  const pages = (data as BigBuffer | undefined)?.buffers ?? [data as Uint8Array];
  const page = pages.length > 0 ? pages[0] : new Uint8Array();
  if (pages.length > 1) throw new PrimeshadeError('too-large', `${name} is split into pages; expected 1 GiB at most`);
  if (tagOf(page) !== 'Uint8Array') throw invalid(name, data, 'a Uint8Array');
  return page as Uint8Array;
}

async function readBases(reader: Reader, byteLength: number): Promise<Uint8Array> {
  if (byteLength > MOST_BYTES) {
    throw new PrimeshadeError('too-large', `bases has ${byteLength} bytes; expected 1 GiB at most`);
  }
  const bases = new Uint8Array(byteLength);
  for (let offset = 0; offset < byteLength; offset += READ_BYTES) {
    const length = Math.min(READ_BYTES, byteLength - offset);
    const part = onlyPage('a part of bases', await reader(offset, length));
    // The missing bytes would be zeros, and so points at infinity.
    if (part.length !== length) throw invalid('the length of a part of bases', part.length, String(length));
    bases.set(part, offset);
  }
  return bases;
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
