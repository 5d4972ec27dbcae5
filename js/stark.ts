/// <reference lib="esnext.disposable" preserve="true" />

import { checkResultCount, count, integerHex, invalid, oneOf, optionsOf, tagOf } from './arguments.js';
import { type ArrayMaker, type Data, inputBytes, type Like, makerLike, newBuffer } from './arrays.js';
import { type Field, fields } from './field.js';
import { RawCommit, type RawTree } from './generated/glue.js';
import { Handles } from './handles.js';
import { TASK_KEYS, type TaskOptions } from './task.js';
import type { Value } from './values.js';
import { makerOf, readOnlyVectors, Vector, vectors } from './vector.js';
import { runTask } from './wasm.js';

/** The shape, extension and hash of a commitment. */
export interface CommitOptions extends TaskOptions {
  /** The columns of the row-major matrix. The default is 1. */
  columns?: number | undefined;
  /** The committed matrix has 2^logBlowup times as many rows. */
  logBlowup: number;
  /** The coset of the extension: a plain value that is not zero. The default is the field's generator: 7, 31 or 3. */
  shift?: bigint | undefined;
  /** The default is `'poseidon2'`. */
  hash?: 'poseidon2' | 'blake3' | undefined;
}

/** One row, and what proves that it is in the tree. */
export interface Opening {
  /** Plain, canonical values, whatever the field's encoding. An extension's are its elements' coefficients. */
  row: BigUint64Array<ArrayBuffer>;
  /** Digests of 32 bytes, from the leaf up. */
  siblings: Uint8Array<ArrayBuffer>[];
}

const DIGEST_BYTES = 32;
const MOST_OPENINGS = 2 ** 18;
const MOST_SIBLINGS = 2 ** 22;
const trees = new Handles<RawTree>('Tree');

/** A committed matrix and its Merkle tree, on the GPU. */
class Tree<T extends Data = Data, V extends Value = bigint> {
  /** The commitment, in 32 bytes. */
  readonly root: Uint8Array<ArrayBuffer>;
  /** The extended matrix, with its rows bit-reversed. It is the tree's own; `clone()` gives one to change. */
  readonly evaluations: Vector<T, V>;
  readonly #rows: number;
  readonly #rowLength: number;

  /** @internal */
  constructor(raw: RawTree, columns: number, degree: number, make: ArrayMaker<T>) {
    trees.adopt(this, raw);
    this.root = raw.root() as Uint8Array<ArrayBuffer>;
    this.evaluations = new Vector(raw.evaluations(), make);
    readOnlyVectors.add(this.evaluations);
    this.#rows = this.evaluations.length / columns;
    this.#rowLength = columns * degree;
  }

  /** The rows at these indices of `evaluations`, with their paths. */
  async open(indices: readonly number[] | Uint32Array): Promise<Opening[]> {
    if (!Array.isArray(indices) && tagOf(indices) !== 'Uint32Array')
      throw invalid('indices', indices, 'an array of rows');
    const raw = trees.of(this);
    const rows = this.#rows;
    const [rowBytes, depth] = [8 * this.#rowLength, Math.log2(rows)];
    checkResultCount('openings', indices.length, MOST_OPENINGS);
    checkResultCount('siblings', indices.length * depth, MOST_SIBLINGS);
    const checked = Uint32Array.from({ length: indices.length }, (_, place) =>
      count(`indices[${place}]`, indices[place], 0, rows - 1),
    );
    const bytes = new Uint8Array(newBuffer(checked.length * (rowBytes + DIGEST_BYTES * depth)));
    await raw.open(checked, bytes);
    return Array.from(checked, (_, place) => {
      const path = place * (rowBytes + DIGEST_BYTES * depth) + rowBytes;
      const sibling = (level: number) => bytes.slice(path + DIGEST_BYTES * level, path + DIGEST_BYTES * (level + 1));
      return {
        row: new BigUint64Array(bytes.buffer.slice(path - rowBytes, path)),
        siblings: Array.from({ length: depth }, (_, level) => sibling(level)),
      };
    });
  }

  /** Frees the tree and its evaluations. */
  dispose(): void {
    trees.release(this);
    vectors.release(this.evaluations);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

export type { Tree };

/**
 * Extends each column of a matrix, hashes the rows and builds their Merkle tree, as Plonky3 0.8 does. The field is
 * Goldilocks, BabyBear or KoalaBear, or the extension of one. Only the root comes back. An input Vector stays as it was.
 */
export async function commit<T extends Data, V extends Value = bigint>(
  field: Field<V>,
  matrix: T | Vector<T, V>,
  options: CommitOptions,
): Promise<Tree<Like<T>, V>> {
  const given = optionsOf(options, ['columns', 'logBlowup', 'shift', 'hash', ...TASK_KEYS]);
  const { columns: width = 1, logBlowup, shift, hash = 'poseidon2' } = given;
  const rawField = fields.of(field, 'field');
  const columns = count('columns', width, 1, 2 ** 32 - 1);
  const isBlake3 = oneOf('hash', hash, ['poseidon2', 'blake3']) === 'blake3';
  const isVector = vectors.owns(matrix);
  const make = isVector ? makerOf(matrix as Vector<T, V>) : makerLike('matrix', matrix as T);
  const raw = await runTask(given, (task) => {
    const call = new RawCommit(
      rawField,
      columns,
      count('logBlowup', logBlowup, 0),
      shift === undefined ? undefined : integerHex('shift', shift),
      isBlake3,
    );
    return isVector
      ? call.ofVector(vectors.of(matrix, 'matrix'), task)
      : call.ofArray(inputBytes('matrix', matrix), task);
  });
  return new Tree(raw, columns, field.degree, make as ArrayMaker<Like<T>>);
}
