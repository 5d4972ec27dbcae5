import { randomNumbers, same } from '../support.js';
import { encoder, someMultiples } from './msm.js';

/** Sums and products of points against noble-curves, and a way there and back through compression. */
export async function checkPoints(gpu, name, Point, options) {
  const [G, bytes, r] = [gpu.curve(name, options), encoder(Point, options), Point.Fn.ORDER];
  same(G.generator, bytes.points([1n]), 'the generator');
  const [a, b] = [
    [5n, 5n, 0n, 7n, 0n, ...someMultiples(3)],
    [5n, -5n, 3n, 0n, 0n, 1n, 2n, 3n],
  ];
  const points = bytes.points(a);
  same(await G.add(points, bytes.points(b)), bytes.points(a.map((log, index) => log + b[index])), 'the sums');
  const scalars = [r - 1n, 2n ** 256n - 1n, 9n, r, 1n, 0n, ...randomNumbers(1, 2, 32)];
  const products = a.map((log, index) => log * scalars[index]);
  same(await G.mul(points, bytes.scalars(scalars)), bytes.points(products), 'the products');
  const multiples = scalars.map((scalar) => 5n * scalar);
  same(await G.mul(bytes.points([5n]), bytes.scalars(scalars)), bytes.points(multiples), 'the multiples of one point');
  const compressed = await G.compress(points);
  same(await G.decompress(compressed), points, 'the decompressed points');
  return { logs: a, compressed };
}
