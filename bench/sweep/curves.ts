// Curves and their bases, on points whose logarithms are known.

import type { Bases, Context, CurveName, UploadOptions } from 'primeshade';
import { bytesOfNumbers, elementsFrom, numberAt, randomBytes } from '../../harness/numbers.js';
import { logOfSum, STRIDE } from '../../harness/points.js';
import { joined } from '../../scripts/lib/circom-files.js';
import { type Area, awaited, type Case, type Cost, fewIndices, itemAt, sameBytes } from './case.js';
import { AFFINE_ADDITION, DOUBLING, G2_PRODUCT, INVERSION, MIXED_ADDITION, MSM_DEPTH, msm } from './counts.js';
import { CURVE_NAMES, compressedBn254G2, coordinatesOf, multiplier, type Point } from './curve-oracles.js';

/** What a curve needs to have every operation. The counts are products of its coordinates, for each point. */
interface Details {
  scalarField: 'bls12_381.fr' | 'bn254.fr' | 'secp256k1.fr';
  compress(point: Point): Uint8Array;
  squareRoot: number;
  subgroupCheck: number;
}

const byNoble = (point: Point): Uint8Array => point.toBytes(true);

/** A subgroup check by an endomorphism multiplies by 128 bits in BLS12-381's G1, and by 64 in BN254's G2. */
const IN_FULL: Partial<Record<CurveName, Details>> = {
  secp256k1: { scalarField: 'secp256k1.fr', compress: byNoble, squareRoot: 300, subgroupCheck: 0 },
  'bn254.g2': { scalarField: 'bn254.fr', compress: compressedBn254G2, squareRoot: 200, subgroupCheck: 700 },
  'bls12_381.g1': { scalarField: 'bls12_381.fr', compress: byNoble, squareRoot: 460, subgroupCheck: 1000 },
};

const SCALAR_BYTES = 32;
const COLUMNS = 3;
const DOUBLINGS = 256 * DOUBLING;
/** With signed windows of 5 bits. */
const VARIABLE_BASE = DOUBLINGS + 52 * MIXED_ADDITION + INVERSION;
/** With a table for each byte of the scalar. */
const FIXED_BASE = 32 * MIXED_ADDITION + INVERSION;
const CURVE_EQUATION = 3;

const pointLog = (index: number): bigint => BigInt(index + 1) * STRIDE;

function inputsOf(size: number) {
  const [scalars, rows] = [randomBytes(size, size * SCALAR_BYTES), Math.floor(size / COLUMNS)];
  const matrix = scalars.subarray(0, rows * COLUMNS * SCALAR_BYTES);
  const columnLogs = Array.from({ length: COLUMNS }, (_, column) => {
    const entries = Array.from({ length: rows }, (_, row) => itemAt(matrix, row * COLUMNS + column, SCALAR_BYTES));
    return logOfSum(joined(entries), rows);
  });
  const logs = elementsFrom(size, SCALAR_BYTES, pointLog);
  return { size, scalars, logs, sumLog: logOfSum(scalars, size), matrix, rows, columnLogs };
}

/** The bases and Vectors last as long as the context. */
async function casesOf(
  gpu: Context,
  name: CurveName,
  times: (log: bigint) => Point,
  inputs: ReturnType<typeof inputsOf>,
): Promise<Case[]> {
  const { size, scalars, logs, sumLog, matrix, rows, columnLogs } = inputs;
  const [G, details, isG2] = [gpu.curve(name), IN_FULL[name], name.endsWith('g2')];
  const [pointBytes, weight] = [G.generator.length, isG2 ? G2_PRODUCT : 1];
  const scalar = (index: number): bigint => numberAt(scalars, index, SCALAR_BYTES);
  const bytesOf = (point: Point): Uint8Array => bytesOfNumbers(coordinatesOf(point), pointBytes / (isG2 ? 4 : 2));
  const holds =
    (logOf: (index: number) => bigint, count = size, encode = bytesOf) =>
    (result: Uint8Array): boolean =>
      fewIndices(count).every((index) =>
        sameBytes(itemAt(result, index, result.length / count), encode(times(logOf(index)))),
      );
  const cost = (up: number, down: number, each: number, depth = each): Cost => ({
    up,
    down,
    products: weight * size * each,
    depth: weight * depth,
  });
  const entry = <Result>(
    operation: string,
    call: () => Promise<Result>,
    isRight: (result: Result) => boolean | Promise<boolean>,
    given: Cost,
  ) => awaited(`${name}-${operation}`, size, call, isRight, given);

  const [all, onePoint] = [size * pointBytes, bytesOf(times(STRIDE))];
  const ofOnePoint = entry(
    'mul-one-point',
    () => G.mul(onePoint, scalars),
    holds((i) => STRIDE * scalar(i)),
    cost(scalars.length, all, FIXED_BASE, DOUBLINGS),
  );
  if (!details) return [ofOnePoint];

  const { scalarField, compress, squareRoot, subgroupCheck } = details;
  const points = await G.mul(G.generator, logs);
  const rotated = joined([points.subarray(pointBytes), points.subarray(0, pointBytes)]);
  const [compressed, bases, precomputed] = await Promise.all([
    G.compress(points),
    G.upload(points),
    G.upload(points, { precompute: true }),
  ]);
  const [vector, oneScalar] = [gpu.field(scalarField).upload(scalars), itemAt(scalars, 0, SCALAR_BYTES)];
  const [isPoints, isSum] = [holds(pointLog), holds(() => sumLog, 1)];
  const upload = (operation: string, bytes: Uint8Array, options: UploadOptions, each: number): Case =>
    entry(
      operation,
      () => G.upload(bytes, options),
      async (made: Bases<Uint8Array>) => isPoints(await made.read()),
      cost(bytes.length, 0, each),
    );
  const sum = (up: number, products = msm(size)): Cost => cost(up, 0, products / size, MSM_DEPTH);
  return [
    ofOnePoint,
    entry(
      'mul',
      () => G.mul(points, scalars),
      holds((i) => pointLog(i) * scalar(i)),
      cost(all + scalars.length, all, VARIABLE_BASE),
    ),
    entry(
      'mul-one-scalar',
      () => G.mul(points, oneScalar),
      holds((i) => pointLog(i) * scalar(0)),
      cost(all, all, VARIABLE_BASE),
    ),
    entry(
      'add',
      () => G.add(points, rotated),
      holds((i) => pointLog(i) + pointLog((i + 1) % size)),
      cost(2 * all, all, AFFINE_ADDITION + 2 * CURVE_EQUATION, INVERSION),
    ),
    entry(
      'compress',
      () => G.compress(points),
      holds(pointLog, size, compress),
      cost(all, compressed.length, CURVE_EQUATION),
    ),
    entry(
      'decompress',
      () => G.decompress(compressed),
      isPoints,
      cost(compressed.length, all, squareRoot + subgroupCheck),
    ),
    entry(
      'decompress-unchecked',
      () => G.decompress(compressed, { checkSubgroup: false }),
      isPoints,
      cost(compressed.length, all, squareRoot),
    ),
    upload('upload', points, {}, CURVE_EQUATION),
    upload('upload-checked', points, { checkSubgroup: true }, CURVE_EQUATION + subgroupCheck),
    upload('upload-compressed', compressed, { compressed: true }, squareRoot + subgroupCheck),
    upload('upload-precompute', points, { precompute: true }, DOUBLINGS),
    entry('bases-read', () => bases.read(), isPoints, cost(0, all, 0)),
    entry('msm', () => G.msm(points, scalars), isSum, sum(all + scalars.length)),
    entry('bases-msm', () => bases.msm(scalars), isSum, sum(scalars.length)),
    { ...entry('bases-msm-vector', () => bases.msm(vector), isSum, sum(0)), isResident: true },
    entry('bases-msm-precomputed', () => precomputed.msm(scalars), isSum, sum(scalars.length)),
    entry(
      'bases-msm-batch',
      () => bases.msmBatch(matrix, { columns: COLUMNS }),
      holds((column) => columnLogs[column] ?? 0n, COLUMNS),
      sum(matrix.length, COLUMNS * msm(rows)),
    ),
  ];
}

export const curves: Area = async function* (gpu, quick) {
  const allInputs = (quick ? [7] : [12, 5003, 2 ** 17]).map(inputsOf);
  // Primes of one width share a multiplier, so one field stands for each.
  for (const field of [gpu.field('bn254.fp'), gpu.field('bls12_381.fp')]) {
    const names = CURVE_NAMES.filter((name) => name.startsWith('bls') === (field.byteLength === 48));
    const oracles = names.map((name) => [name, multiplier(gpu, name)] as const);
    const cases: Case[][] = [];
    for (const inputs of allInputs) {
      cases.push((await Promise.all(oracles.map(([name, times]) => casesOf(gpu, name, times, inputs)))).flat());
    }
    yield { field, cases };
  }
};
