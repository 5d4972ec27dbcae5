// A key, and perhaps its circuit, from their sources.

import type { Reader } from '../files/reader.js';
import { SourceFile } from '../files/source.js';
import { Circuit, type CircuitFile } from '../formats/circuit.js';
import { type RawContext, type RawKey, RawProver } from '../generated/glue.js';
import { together } from '../jobs.js';
import type { Job } from '../task.js';
import { runInWasm } from '../wasm.js';

/** The key's share of the progress, beside its circuit or its witness. */
export const KEY_SHARE = 0.85;

export interface Loaded {
  raw: RawProver;
  circuit: Circuit | undefined;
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

/** Loads both at once, and stores neither unless they match. */
export async function loadFiles(
  context: RawContext,
  zkey: SourceFile,
  wasm: CircuitFile | undefined,
  job: Job,
): Promise<Loaded> {
  const { bytes } = zkey;
  const loadKey = (job: Job): Promise<RawProver> =>
    bytes ? uploadKey(context, bytes, job) : zkey.read(job, (reader) => uploadKey(context, reader, job));
  const [raw, circuit] = wasm
    ? await together(job, KEY_SHARE, loadKey, (job) => Circuit.load(wasm, job))
    : [await loadKey(job), undefined];

  const files = [zkey, wasm].filter((file) => file instanceof SourceFile);
  const mismatch = circuit && withKey(raw, (key) => circuit.mismatch(key));
  if (!mismatch) {
    // An abort ends the wait, and the caller then frees the result.
    await Promise.allSettled(files.map((file) => file.keep(job)));
    return { raw, circuit, free: () => raw.free() };
  }
  raw.free();
  // The cache may have one of the two from before an update.
  const cached = files.filter((file) => file.origin === 'cache');
  await Promise.all(cached.map((file) => file.forget()));
  if (cached.length === 0 || !files.every((file) => file.canBeReadAgain)) throw mismatch;
  return loadFiles(context, zkey, wasm, job);
}
