// Multiples of each curve's generator, by noble-curves.

import type { Fp2 } from '@noble/curves/abstract/tower.js';
import { type WeierstrassPoint, type WeierstrassPointCons, weierstrass } from '@noble/curves/abstract/weierstrass.js';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import type { Context, CurveName, FieldName } from 'primeshade';
import { bytesOfNumbers, numberAt } from '../../harness/numbers.js';

export type Point = WeierstrassPoint<bigint | Fp2>;

const NOBLE_CURVES = {
  'bn254.g1': bn254.G1.Point,
  'bn254.g2': bn254.G2.Point,
  'bls12_381.g1': bls12_381.G1.Point,
  'bls12_381.g2': bls12_381.G2.Point,
  secp256k1: secp256k1.Point,
};

/** The fields of coordinates and of scalars, b and the cofactor. */
const OTHER_CURVES: Record<Exclude<CurveName, keyof typeof NOBLE_CURVES>, [FieldName, FieldName, bigint, bigint]> = {
  'bls12_377.g1': ['bls12_377.fp', 'bls12_377.fr', 1n, 0x170b5d44300000000000000000000000n],
  pallas: ['pallas.fp', 'pallas.fr', 5n, 1n],
  vesta: ['pallas.fr', 'pallas.fp', 5n, 1n],
  grumpkin: ['bn254.fr', 'bn254.fp', -17n, 1n],
};

export const CURVE_NAMES = Object.keys({ ...NOBLE_CURVES, ...OTHER_CURVES }) as CurveName[];

function nobleCurve(gpu: Context, name: CurveName): unknown {
  if (name in NOBLE_CURVES) return NOBLE_CURVES[name as keyof typeof NOBLE_CURVES];
  const [coordinates, scalars, b, h] = OTHER_CURVES[name as keyof typeof OTHER_CURVES];
  const [p, n, { generator }] = [gpu.field(coordinates).modulus, gpu.field(scalars).modulus, gpu.curve(name)];
  const coordinate = (place: number): bigint => numberAt(generator, place, generator.length / 2);
  return weierstrass({ p, n, h, a: 0n, b: (b + p) % p, Gx: coordinate(0), Gy: coordinate(1) });
}

/** Gives the generator times any number. */
export function multiplier(gpu: Context, name: CurveName): (log: bigint) => Point {
  const { BASE, Fn } = nobleCurve(gpu, name) as WeierstrassPointCons<bigint | Fp2>;
  return (log) => BASE.multiplyUnsafe(Fn.create(log));
}

/** x and then y, each with c0 and c1 in G2. */
export function coordinatesOf(point: Point): bigint[] {
  const { x, y } = point.toAffine();
  return [x, y].flatMap((value) => (typeof value === 'bigint' ? [value] : [value.c0, value.c1]));
}

/** noble-curves has the formats of BLS12-381 and secp256k1, but not that of arkworks. */
export function compressedBn254G2(point: Point): Uint8Array {
  const [x0 = 0n, x1 = 0n, y0 = 0n, y1 = 0n] = coordinatesOf(point);
  const isLarger = 2n * (y1 || y0) > bn254.fields.Fp.ORDER;
  return bytesOfNumbers([x0, isLarger ? x1 | (1n << 255n) : x1], 32);
}
