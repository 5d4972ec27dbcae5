import { count, flag, invalid, optionsOf } from './arguments.js';
import { type ArrayMaker, copied, type Data, drain, inputBytes, type Like, makerAhead, makerLike } from './arrays.js';
import { encodingFlags } from './encoding.js';
import type { RawBases, RawContext, RawCurve, RawPoints, RawTask } from './generated/glue.js';
import { Handles } from './handles.js';
import { runJob, TASK_KEYS, type TaskOptions } from './task.js';
import { type Vector, vectors } from './vector.js';
import { runInWasm, runTask } from './wasm.js';

/** The curves. */
export type CurveName =
  `${'bn254' | 'bls12_381'}.${'g1' | 'g2'}` | 'bls12_377.g1' | 'secp256k1' | 'pallas' | 'vesta' | 'grumpkin';

/** How a curve's points and scalars are encoded. */
export interface CurveOptions {
  /** The order of the bytes in coordinates and scalars. The default is `'little'`. */
  endian?: 'little' | 'big' | undefined;
  /** Whether coordinates are in Montgomery form. Scalars never are. The default is false. */
  montgomery?: boolean | undefined;
}

/** How uploaded points are given, checked and kept. */
export interface UploadOptions extends TaskOptions {
  /** Whether the points are as {@link Curve.compress} gives them. The default is false. */
  compressed?: boolean | undefined;
  /**
   * Whether to refuse a point outside the subgroup of prime order. The default is true for compressed points, and
   * otherwise false. An MSM over unchecked points checks its result instead.
   */
  checkSubgroup?: boolean | undefined;
  /**
   * Whether to keep multiples of the points that make MSMs faster. They take up to 8 times the points' memory, and at
   * most half of what a `memoryBudget` has left. The default is false.
   */
  precompute?: boolean | undefined;
}

/** How decompressed points are checked. */
export interface DecompressOptions extends TaskOptions {
  /** Whether to refuse a point outside the subgroup of prime order. The default is true. */
  checkSubgroup?: boolean | undefined;
}

/** The shape of a batch of MSMs. */
export interface MsmBatchOptions extends TaskOptions {
  /** The scalars are a row-major matrix with so many columns. The default is 1. */
  columns?: number | undefined;
}

type Options = Parameters<typeof runJob>[0];

/** A long call whose result is read from the GPU straight into a new array. */
function computed<T extends Data>(
  options: Options,
  make: ArrayMaker<T>,
  start: (task: RawTask) => Promise<RawPoints>,
): Promise<T> {
  return runJob(options, async (job) => drain(await runInWasm(job, start), make));
}

/** @internal */
export const SCALAR_BYTES = 32;

const curves = new Handles<RawCurve>('Curve');
const allBases = new Handles<RawBases>('Bases');

/**
 * An elliptic curve with one encoding.
 *
 * A point is affine x and then y. In G2 each is c0 and then c1. Infinity is all zero bytes. A scalar is
 * any 32 bytes, and stands for its residue. An MSM rejects if its result is outside the subgroup of prime order.
 * `decompress` and `upload` can check that each point is inside it.
 */
export class Curve {
  /** @internal */
  constructor(context: RawContext, name: unknown, options: unknown) {
    if (typeof name !== 'string') throw invalid('the curve', name, "a name such as 'bn254.g1'");
    curves.adopt(this, context.curve(name, ...encodingFlags(optionsOf(options, ['endian', 'montgomery']))));
  }

  /** The generator, as one affine point in the curve's encoding. It is a new array each time. */
  get generator(): Uint8Array<ArrayBuffer> {
    return curves.of(this).generator() as Uint8Array<ArrayBuffer>;
  }

  /** An optional warm-up: compiles the kernels of uploads and MSMs, and resolves once they pass their self-test. */
  async ready(): Promise<void> {
    await curves.of(this).ready();
  }

  /** The sum of each point times its scalar, in the class of `points`. */
  async msm<T extends Data>(points: T, scalars: Data, options?: TaskOptions): Promise<Like<T>> {
    const make = makerLike('points', points);
    const sum = await runTask(optionsOf(options, TASK_KEYS), (task) =>
      curves.of(this).msm(inputBytes('points', points), inputBytes('scalars', scalars), task),
    );
    return copied(sum, make);
  }

  /** a + b, point by point. */
  async add<T extends Data>(a: T, b: Data, options?: TaskOptions): Promise<Like<T>> {
    return computed(optionsOf(options, TASK_KEYS), makerLike('a', a), (task) =>
      curves.of(this).add(inputBytes('a', a), inputBytes('b', b), task),
    );
  }

  /** Each point times its scalar. A single point, or a single scalar, stands for all. */
  async mul<T extends Data>(points: T, scalars: Data, options?: TaskOptions): Promise<Like<T>> {
    const [given, like] = [optionsOf(options, TASK_KEYS), makerLike('points', points)];
    const [left, right] = [inputBytes('points', points), inputBytes('scalars', scalars)];
    // One point has a product for each scalar.
    const products = left.length === curves.of(this).pointBytes() ? right.length / SCALAR_BYTES : 1;
    const make = makerAhead(like, left.length * products);
    return computed(given, make, (task) => curves.of(this).mul(left, right, task)).finally(make.stop);
  }

  /** Each point in its ecosystem's compressed format, whatever the curve's options. */
  async compress(points: Data, options?: TaskOptions): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = inputBytes('points', points);
    return computed(optionsOf(options, TASK_KEYS), makerLike('points', bytes), (task) =>
      curves.of(this).compress(bytes, task),
    );
  }

  /** The points that `compress` gives these bytes for. Any other bytes are refused. */
  async decompress<T extends Data>(bytes: T, options?: DecompressOptions): Promise<Like<T>> {
    const given = optionsOf(options, ['checkSubgroup', ...TASK_KEYS]);
    const { checkSubgroup = true } = given;
    return computed(given, makerLike('bytes', bytes), (task) =>
      curves.of(this).decompress(inputBytes('bytes', bytes), flag('checkSubgroup', checkSubgroup), task),
    );
  }

  /** Copies points to the GPU for any number of MSMs, and checks that each is on the curve. */
  async upload<T extends Data>(points: T, options?: UploadOptions): Promise<Bases<Like<T>>> {
    const make = makerLike('points', points);
    const given = optionsOf(options, ['compressed', 'checkSubgroup', 'precompute', ...TASK_KEYS]);
    const { compressed = false, checkSubgroup = compressed, precompute = false } = given;
    const flags = [
      flag('compressed', compressed),
      flag('checkSubgroup', checkSubgroup),
      flag('precompute', precompute),
    ] as const;
    const raw = await runTask(given, (task) => curves.of(this).upload(inputBytes('points', points), ...flags, task));
    return new Bases(raw, make);
  }
}

/** Checked points that stay on the GPU. `T` is the class of array that was uploaded. */
export class Bases<T extends Data = Data> {
  /** The count of points. */
  readonly length: number;
  readonly #make: ArrayMaker<T>;

  /** @internal */
  constructor(raw: RawBases, make: ArrayMaker<T>) {
    allBases.adopt(this, raw);
    this.length = raw.length();
    this.#make = make;
  }

  /**
   * The sum of each of the first points times its scalar. There may be fewer scalars than points. A
   * Vector of the scalar field gives its values, whatever its encoding.
   */
  async msm(scalars: Data | Vector, options?: TaskOptions): Promise<T> {
    return copied(await sums(this, scalars, 1, optionsOf(options, TASK_KEYS)), this.#make);
  }

  /** `msm` for each column of a row-major matrix, in the same dispatches. Gives one point for each. */
  async msmBatch(scalars: Data | Vector, options?: MsmBatchOptions): Promise<T> {
    const given = optionsOf(options, ['columns', ...TASK_KEYS]);
    const columns = given.columns === undefined ? 1 : count('columns', given.columns, 1);
    return copied(await sums(this, scalars, columns, given), this.#make);
  }

  /** The points, in the curve's encoding. */
  async read(options?: TaskOptions): Promise<T> {
    const raw = allBases.of(this);
    return computed(optionsOf(options, TASK_KEYS), this.#make, (task) => raw.read(task));
  }

  /** Frees the points' memory, once any MSMs in progress have finished. */
  dispose(): void {
    allBases.release(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

function sums(bases: Bases, scalars: Data | Vector, columns: number, options: Options): Promise<Uint8Array> {
  return runTask(options, (task) =>
    vectors.owns(scalars)
      ? allBases.of(bases).msmVector(vectors.of(scalars, 'scalars'), columns, task)
      : allBases.of(bases).msm(inputBytes('scalars', scalars), columns, task),
  );
}
