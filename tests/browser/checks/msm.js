import { randomNumbers, range, same, toBytes } from '../support.js';

/** Bytes for points, given as multiples of the generator, and for scalars. */
export function encoder(Point, { endian, montgomery } = {}) {
  const { ORDER: p, BYTES: size } = Point.Fp.Fp ?? Point.Fp;
  const known = new Map();
  const point = (multiple) => {
    const log = Point.Fn.create(multiple);
    const { x, y } = (log ? Point.BASE.multiply(log) : Point.ZERO).toAffine();
    const parts = [x, y].flatMap((value) => (typeof value === 'bigint' ? [value] : [value.c0, value.c1]));
    return toBytes(
      parts.map((part) => (montgomery ? (part << BigInt(8 * size)) % p : part)),
      size,
      endian,
    );
  };
  const cached = (multiple) => known.get(multiple) ?? known.set(multiple, point(multiple)).get(multiple);
  return {
    points: (multiples) => Uint8Array.from(multiples.flatMap((multiple) => [...cached(multiple)])),
    scalars: (values) => toBytes(values, 32, endian),
    sum: (multiples, values) => point(values.reduce((sum, value, index) => sum + value * multiples[index], 0n)),
  };
}

export const someMultiples = (count) => range(count).map((index) => BigInt(1 + ((index * index) % 211)) * 0x9e3779b9n);

/** A sum with random scalars, against one multiplication by noble-curves. */
export async function checkMsm(gpu, name, Point, size, options) {
  const [bytes, multiples, values] = [encoder(Point, options), someMultiples(size), randomNumbers(size, size, 32)];
  const sum = await gpu.curve(name, options).msm(bytes.points(multiples), bytes.scalars(values));
  same(sum, bytes.sum(multiples, values), `the sum of ${size} points`);
}
