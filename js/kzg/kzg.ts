import { oneOfNames, optionsOf } from '../arguments.js';
import { type Context, contexts, endOf } from '../context.js';
import { PrimeshadeError } from '../errors.js';
import { checkCache } from '../files/cache.js';
import { type Source, SourceFile } from '../files/source.js';
import { KzgCall, type RawKzg } from '../generated/glue.js';
import { Handles } from '../handles.js';
import { until } from '../jobs.js';
import { type Job, runJob, TASK_KEYS, type TaskOptions } from '../task.js';
import { runTask } from '../wasm.js';
import { type Bytes, CELLS, type CellIndices, cellIndices, cut, item, joinedItems, SIZES } from './arguments.js';
import { type PreparedBlobs, preparedBlobs } from './prepared.js';
import { type Ceremony, loadSetup, setupOf, type TrustedSetup } from './setup.js';

/** How a setup is loaded. */
export interface KzgOptions extends TaskOptions {
  /** A cache of your own, from `caches.open`. A setup with a URL is read from there, and put there once it has loaded. */
  cache?: Cache | undefined;
  /**
   * Whose setup is accepted. The default is `'ethereum'`, the one from Ethereum's KZG ceremony. `'any'` is for tests, since
   * whoever made a setup can forge any proof under it.
   */
  ceremony?: Ceremony | undefined;
}

/** A blob's extension to twice its length, and what proves each part of it. */
export interface CellsAndProofs {
  /** 128 cells of 2,048 bytes. The first 64 are the blob. */
  cells: Uint8Array<ArrayBuffer>[];
  /** 48 bytes for each cell. */
  proofs: Uint8Array<ArrayBuffer>[];
}

/** Until it settles, a call holds up to six times its arguments in wasm memory. Running out of that would end the module. */
const MOST_UNSETTLED_BLOBS = 1024;
let unsettledBlobs = 0;

const NOTHING: Uint8Array = new Uint8Array();
const setups = new Handles<RawKzg>('Kzg');

/**
 * Ethereum's KZG commitments, with c-kzg's names, arguments and bytes. Malformed input rejects with `invalid-input`, and a
 * false claim that is well formed gives `false`.
 */
export class Kzg {
  /** @internal */
  constructor(raw: RawKzg) {
    setups.adopt(this, raw);
  }

  /** The commitment to a blob, which is 4,096 big-endian elements of 32 bytes. */
  async blobToKzgCommitment(blob: Bytes): Promise<Uint8Array<ArrayBuffer>> {
    return call(this, KzgCall.Commitment, [item('blob', blob)]);
  }

  /** The value y of the blob's polynomial at z, and its proof. */
  async computeKzgProof(
    blob: Bytes,
    z: Bytes,
  ): Promise<{ proof: Uint8Array<ArrayBuffer>; y: Uint8Array<ArrayBuffer> }> {
    const bytes = await call(this, KzgCall.Proof, [item('blob', blob), item('z', z)]);
    return { proof: bytes.slice(0, SIZES.proof), y: bytes.slice(SIZES.proof) };
  }

  /** The proof that a commitment is this blob's. It does not check that it is. */
  async computeBlobKzgProof(blob: Bytes, commitment: Bytes): Promise<Uint8Array<ArrayBuffer>> {
    return call(this, KzgCall.BlobProof, [item('blob', blob), item('commitment', commitment)]);
  }

  /** The blob's 128 cells. */
  async computeCells(blob: Bytes): Promise<Uint8Array<ArrayBuffer>[]> {
    return cut('cell', await call(this, KzgCall.Cells, [item('blob', blob)]));
  }

  /** The blob's cells, and their proofs. The first such call also makes tables on the GPU. */
  async computeCellsAndKzgProofs(blob: Bytes): Promise<CellsAndProofs> {
    return cellsAndProofs(await call(this, KzgCall.CellsAndProofs, [item('blob', blob)]));
  }

  /** All the cells and their proofs, from at least 64 cells of one blob, in ascending order of index. */
  async recoverCellsAndKzgProofs(indices: CellIndices, cells: readonly Bytes[]): Promise<CellsAndProofs> {
    return cellsAndProofs(await call(this, KzgCall.Recover, [joinedItems('cell', cells)], cellIndices(indices)));
  }

  /** Whether the proof shows that the committed polynomial has the value y at z. */
  async verifyKzgProof(commitment: Bytes, z: Bytes, y: Bytes, proof: Bytes): Promise<boolean> {
    return verifyAtOnce(this, commitment, z, y, proof);
  }

  /** Whether the proof shows that the commitment is this blob's. */
  async verifyBlobKzgProof(blob: Bytes, commitment: Bytes, proof: Bytes): Promise<boolean> {
    const claim = [item('blob', blob), item('commitment', commitment), item('proof', proof)];
    return isTrue(await call(this, KzgCall.VerifyBlob, claim));
  }

  /** Whether every blob passes `verifyBlobKzgProof`. */
  async verifyBlobKzgProofBatch(
    blobs: readonly Bytes[],
    commitments: readonly Bytes[],
    proofs: readonly Bytes[],
  ): Promise<boolean> {
    const claims = [joinedItems('blob', blobs), joinedItems('commitment', commitments), joinedItems('proof', proofs)];
    return isTrue(await call(this, KzgCall.VerifyBlobs, claims));
  }

  /** Whether each proof shows that its cell is at its index in the blob of its commitment. */
  async verifyCellKzgProofBatch(
    commitments: readonly Bytes[],
    indices: CellIndices,
    cells: readonly Bytes[],
    proofs: readonly Bytes[],
  ): Promise<boolean> {
    const claims = [joinedItems('cell', cells), joinedItems('commitment', commitments), joinedItems('proof', proofs)];
    return isTrue(await call(this, KzgCall.VerifyCells, claims, cellIndices(indices)));
  }

  /** All that a transaction needs of its blobs, in one batch. The result is a wallet library's `kzg` for those blobs. */
  async prepare(blobs: readonly Bytes[], options?: TaskOptions): Promise<PreparedBlobs> {
    const bytes = await call(
      this,
      KzgCall.Prepare,
      [joinedItems('blob', blobs)],
      NOTHING,
      optionsOf(options, TASK_KEYS),
    );
    return preparedBlobs(bytes, (...claim) => verifyAtOnce(this, ...claim));
  }

  /** Frees the setup's memory on the GPU, once the calls in progress have ended. */
  dispose(): void {
    setups.release(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Takes the arrays as `KzgCall` lists them. The wasm copies them before this returns. */
async function call(
  kzg: Kzg,
  which: KzgCall,
  [data = NOTHING, first = NOTHING, second = NOTHING]: Uint8Array[],
  indices = NOTHING,
  options = {},
): Promise<Uint8Array<ArrayBuffer>> {
  const raw = setups.of(kzg);
  const blobs = Math.max(1, Math.round((data.length + first.length + second.length) / SIZES.blob));
  if (unsettledBlobs + blobs > MOST_UNSETTLED_BLOBS) {
    const message = `calls that have not settled hold ${unsettledBlobs} blobs; expected at most ${MOST_UNSETTLED_BLOBS} with this one's, so await some first`;
    throw new PrimeshadeError('too-large', message);
  }
  unsettledBlobs += blobs;
  try {
    return await runTask(options, (task) => raw.call(which, indices, data, first, second, task));
  } finally {
    unsettledBlobs -= blobs;
  }
}

function verifyAtOnce(kzg: Kzg, commitment: Bytes, z: Bytes, y: Bytes, proof: Bytes): boolean {
  return setups.of(kzg).verifyProof(item('commitment', commitment), item('z', z), item('y', y), item('proof', proof));
}

function cellsAndProofs(bytes: Uint8Array): CellsAndProofs {
  const end = CELLS * SIZES.cell;
  return { cells: cut('cell', bytes.subarray(0, end)), proofs: cut('proof', bytes.subarray(end)) };
}

const isTrue = ([byte]: Uint8Array): boolean => byte === 1;

/**
 * Reads Ethereum's trusted setup: c-kzg's text file, or the consensus specs' JSON, parsed or not. It refuses any other
 * setup, and keeps the points on the GPU.
 */
export async function loadKzg(gpu: Context, setup: Source | TrustedSetup, options?: KzgOptions): Promise<Kzg> {
  const context = contexts.of(gpu, 'gpu');
  const given = optionsOf(options, ['cache', 'ceremony', ...TASK_KEYS]);
  const [file, cache] = [setupOf(setup), checkCache(given.cache)];
  const ceremony = oneOfNames('ceremony', given.ceremony ?? 'ethereum', ['ethereum', 'any']);
  const load = (job: Job) => until(endOf(gpu), job, (job) => loadSetup(context, file, { cache, ceremony }, job));
  try {
    return new Kzg(await runJob(given, load));
  } finally {
    if (file instanceof SourceFile) file.cancel();
  }
}
