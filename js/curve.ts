import { invalid, optionsOf } from './arguments.js';
import { type ArrayMaker, copied, type Data, inputBytes, type Like, makerLike } from './arrays.js';
import { encodingFlags } from './encoding.js';
import type { RawBases, RawContext, RawCurve } from './generated/glue.js';
import { Handles } from './handles.js';
import { runTask, TASK_KEYS, type TaskOptions } from './task.js';
import { type Vector, vectors } from './vector.js';

/** The curves. */
export type CurveName = `${'bn254' | 'bls12_381'}.${'g1' | 'g2'}` | 'secp256k1';

/** How a curve's points and scalars are encoded. */
export interface CurveOptions {
  /** The order of the bytes in coordinates and scalars. The default is `'little'`. */
  endian?: 'little' | 'big' | undefined;
  /** Whether coordinates are in Montgomery form. Scalars never are. The default is false. */
  montgomery?: boolean | undefined;
}

const curves = new Handles<RawCurve>('Curve');
const allBases = new Handles<RawBases>('Bases');

/**
 * An elliptic curve with one encoding.
 *
 * A point is affine x and then y. In G2 each is c0 and then c1. Infinity is all zero bytes. A scalar is
 * any 32 bytes, and stands for its residue. Points must be in the subgroup of prime order; that is not checked.
 */
export class Curve {
  /** @internal */
  constructor(context: RawContext, name: unknown, options: unknown) {
    if (typeof name !== 'string') throw invalid('the curve', name, "a name such as 'bn254.g1'");
    curves.adopt(this, context.curve(name, ...encodingFlags(optionsOf(options, ['endian', 'montgomery']))));
  }

  /** An optional warm-up: compiles the curve's kernels, and resolves once they pass their self-test. */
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

  /** Copies points to the GPU for any number of MSMs, and checks that each is on the curve. */
  async upload<T extends Data>(points: T, options?: TaskOptions): Promise<Bases<Like<T>>> {
    const make = makerLike('points', points);
    const raw = await runTask(optionsOf(options, TASK_KEYS), (task) =>
      curves.of(this).upload(inputBytes('points', points), task),
    );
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
    const sum = await runTask(optionsOf(options, TASK_KEYS), (task) =>
      vectors.owns(scalars)
        ? allBases.of(this).msmVector(vectors.of(scalars, 'scalars'), task)
        : allBases.of(this).msm(inputBytes('scalars', scalars), task),
    );
    return copied(sum, this.#make);
  }

  /** Frees the points' memory, once any MSMs in progress have finished. */
  dispose(): void {
    allBases.release(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
