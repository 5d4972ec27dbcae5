// The trusted setup, from a file or from its parsed JSON.

import { invalid, tagOf } from '../arguments.js';
import { messageOf, PrimeshadeError } from '../errors.js';
import { MOST_MIB, SourceFile } from '../files/source.js';
import { type RawContext, RawKzg, RawSetup } from '../generated/glue.js';
import { split } from '../jobs.js';
import type { Job } from '../task.js';
import { runInWasm } from '../wasm.js';

/** The consensus specs' JSON, parsed. Each list has compressed points in hex. */
export interface TrustedSetup {
  readonly g1_monomial: readonly string[];
  readonly g1_lagrange: readonly string[];
  readonly g2_monomial: readonly string[];
}

/** The download's part of the progress. */
const FILE_SHARE = 0.2;
/** Twice as many points as any list has, and four times as many digits as any point. */
const [LONGEST_LIST, LONGEST_POINT] = [8192, 768];

/**
 * A setup that has to be read, or else its text or its JSON.
 * @internal
 */
export function setupOf(setup: unknown, cache: Cache | undefined): SourceFile | string | object {
  if (typeof setup === 'string') {
    // No URL or path starts as JSON or HTML does, or has two lines.
    return /^\s*[{<]|\S\s*[\r\n]\s*\S/.test(setup.slice(0, 4096)) ? setup : SourceFile.of('setup', setup, cache);
  }
  if (Object(setup) !== setup) throw invalid('setup', setup, 'a file, its URL or its JSON');
  const given = setup as { type?: unknown; default?: unknown };
  const isParsed =
    ['Object', 'Module'].includes(tagOf(given)) && given.type !== 'mem' && !(Symbol.asyncIterator in given);
  // An import of a JSON file has it as its default.
  return isParsed ? Object(given.default ?? given) : SourceFile.of('setup', setup, cache);
}

/** @internal */
export async function loadSetup(context: RawContext, setup: ReturnType<typeof setupOf>, job: Job): Promise<RawKzg> {
  RawKzg.warmUp(context);
  const load = (contents: string | object, job: Job): Promise<RawKzg> =>
    runInWasm(job, (task) =>
      (typeof contents === 'string' ? fromText(contents) : fromJson(contents)).load(context, task),
    );
  if (!(setup instanceof SourceFile)) return load(setup, job);

  const [reading, loading] = split(job, FILE_SHARE);
  const raw = await setup.readWhole(reading, (bytes) => {
    checkSize(bytes.length);
    reading.report('download', 1);
    // A copy, since a decoder refuses shared memory.
    return load(new TextDecoder().decode(bytes.slice()), loading);
  });
  // An abort ends the wait, and the caller then frees the result.
  await setup.keep(job).catch(() => {});
  return raw;
}

function checkSize(length: number): void {
  if (length < MOST_MIB.setup * 2 ** 20) return;
  throw new PrimeshadeError('too-large', `the setup has ${length} bytes; expected less than ${MOST_MIB.setup} MiB`);
}

function fromText(file: string): RawSetup {
  checkSize(file.length);
  const text = file.trim();
  if (!text.startsWith('{')) return RawSetup.fromText(text);
  let json: object;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    const message = `the setup is JSON that is cut short or damaged: ${messageOf(cause)}`;
    throw new PrimeshadeError('invalid-input', message, { cause });
  }
  return fromJson(json);
}

function fromJson(json: object): RawSetup {
  const isPoint = (point: unknown): boolean => typeof point === 'string' && point.length <= LONGEST_POINT;
  const list = (name: keyof TrustedSetup): string[] => {
    const points = (json as Partial<Record<string, unknown>>)[name] ?? [];
    if (Array.isArray(points) && points.length <= LONGEST_LIST && Array.from(points).every(isPoint)) return points;
    const message = `the setup's ${name} is no list of points; expected an array with the hex of each`;
    throw new PrimeshadeError('invalid-input', message);
  };
  return RawSetup.fromLists(list('g1_lagrange'), list('g2_monomial'), list('g1_monomial'));
}
