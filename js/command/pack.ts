// `primeshade pack`.

import { statSync } from 'node:fs';
import '../files/files.node.js';
import { PrimeshadeError } from '../errors.js';
import { SourceFile } from '../files/source.js';
import { RawPacker } from '../generated/tools-glue.js';
import { type Job, runJob } from '../task.js';
import { inputStats, sourceAt } from './inputs.js';
import { type Output, writing } from './outputs.js';
import { withProgressBar } from './progress.js';
import { loadTools } from './tools.js';

const invalid = (message: string) => new PrimeshadeError('invalid-input', message);

/** With a key in parts, a forgotten last argument would otherwise replace the last part. */
async function checkReplaceable(path: string): Promise<void> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return;
  const start = await SourceFile.of('pkey', sourceAt(path)).peek(4, new AbortController().signal);
  if (new TextDecoder().decode(start) === 'pkey') return;
  throw invalid(`${path} exists and is not a packed key; expected the file to write as the last argument`);
}

/** Gives the packed key's length. */
async function packInto(output: Output, zkey: SourceFile, job: Job): Promise<number> {
  job.report('check', 0);
  await loadTools();
  const packer = await zkey.read(job, RawPacker.survey);
  let length = 0;
  const write = (bytes: Uint8Array, fraction: number): void => {
    output.write(bytes);
    length += bytes.length;
    job.report('pack', fraction);
  };
  while (!packer.isDone()) await zkey.read(job, (reader) => packer.pass(reader, write));
  return length;
}

export async function pack(paths: string[]): Promise<void> {
  const [parts, target] = [paths.slice(0, -1), paths.at(-1) as string];
  if (parts.length === 0) throw invalid('pack has one argument; expected the key, and then the file to write');
  const pipe = parts.find((path) => !inputStats(path).isFile());
  if (pipe) throw invalid(`${pipe} is a pipe or a device; expected a file, since pack reads it more than once`);
  await checkReplaceable(target);

  const zkey = SourceFile.of('zkey', parts.map(sourceAt));
  let length = 0;
  await writing(parts, [target], async ([output]) => {
    length = await withProgressBar((options) => runJob(options, (job) => packInto(output, zkey, job)));
  });
  const share = length / parts.reduce((sum, path) => sum + inputStats(path).size, 0);
  console.error(`Wrote ${target}: ${length.toLocaleString('en')} bytes, or ${Math.round(100 * share)}% of the input`);
}
