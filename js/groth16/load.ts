// A key, and perhaps its circuit, from their sources.

import { abortable } from '../abort.js';
import type { Copy } from '../files/copy.js';
import type { Reader } from '../files/reader.js';
import type { SourceFile } from '../files/source.js';
import type { Attempt } from '../files/store.js';
import { Suspicion } from '../files/suspicion.js';
import type { CircuitFile } from '../formats/circuit.js';
import { type RawContext, type RawKey, RawProver } from '../generated/glue.js';
import { together } from '../jobs.js';
import type { Job } from '../task.js';
import { runInWasm } from '../wasm.js';
import { type LoadedCircuit, loadCircuit } from './witness.js';

/** The key's share of the progress, beside its circuit or its witness. */
export const KEY_SHARE = 0.85;
/** Enough of a key for its header, in the usual order of sections. */
export const HEADER_BYTES = 4096;

/** What a Prover holds. */
export interface ProverFiles {
  raw: RawProver;
  keyCopy: Copy;
  circuit: LoadedCircuit | undefined;
  free(): void;
}

export function uploadKey(context: RawContext, zkey: Uint8Array | Reader, job: Job): Promise<RawProver> {
  return runInWasm(job, (task) =>
    zkey instanceof Uint8Array ? RawProver.load(context, zkey, task) : RawProver.loadStream(context, zkey, task),
  );
}

export function withKey<T>(raw: RawProver, use: (key: RawKey) => T): T {
  const key = raw.key();
  try {
    return use(key);
  } finally {
    key.free();
  }
}

/** Loads both at once, and checks that they match. Neither download waits for the device. */
export async function loadFiles(
  opening: Promise<RawContext>,
  [zkey, wasm]: [SourceFile, CircuitFile | undefined],
  files: Attempt,
  job: Job,
): Promise<ProverFiles> {
  const upload = async (file: SourceFile, job: Job): Promise<RawProver> => {
    const { bytes } = file;
    if (bytes) return uploadKey(await abortable(job.signal, opening), bytes, job);
    const report = () => job.report('download', 0);
    return file.read(job, async (reader) => uploadKey(await reader.readAheadDuring(opening, report), reader, job));
  };
  const loadKey = async (job: Job) => {
    const { value: raw, copy } = await files.load(zkey, job, upload);
    return { raw, keyCopy: copy, free: () => raw.free() };
  };
  if (!wasm) return { ...(await loadKey(job)), circuit: undefined };

  const [key, circuit] = await together(job, KEY_SHARE, loadKey, (job) => loadCircuit(files, wasm, job));
  const mismatch = circuit.value.mismatch(withKey(key.raw, (header) => header.shape()));
  if (!mismatch) return { ...key, circuit };
  key.free();
  // One of the two may be from before an update.
  throw new Suspicion(mismatch, 'outdated', files.copies);
}
