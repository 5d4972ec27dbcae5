// The files that the command reads.

import { readFileSync, type Stats, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { messageOf, PrimeshadeError } from '../errors.js';
import { isInteger, isSafeNumber, parseJson } from './libraries.js';

const MOST_JSON_MIB = 256;

function refusal(path: string, cause: string): PrimeshadeError {
  return new PrimeshadeError('invalid-input', `${path} ${cause}`);
}

/** Fails at once unless there is something to read at the path. */
export function inputStats(path: string): Stats {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw refusal(path, 'does not exist');
  if (stats.isDirectory()) throw refusal(path, 'is a folder; expected a file');
  return stats;
}

/** A file as a source. An argument is always a path, even if it looks like a URL. */
export function sourceAt(path: string): URL {
  inputStats(path);
  return pathToFileURL(path);
}

/**
 * `JSON.parse` rounds a number past 2^53. Here such an integer becomes the string of its digits, which every reader of
 * numbers takes. Any other number that would be rounded becomes a string too, which those readers refuse.
 */
function numberOf(text: string): number | string {
  const isExact = isInteger(text) ? Number.isSafeInteger(Number(text)) : isSafeNumber(text);
  return isExact ? Number(text) : text;
}

/** What the caller does with the value checks its form, and its depth. */
export function readJson<T>(path: string): T {
  if (inputStats(path).size > MOST_JSON_MIB * 2 ** 20) {
    throw new PrimeshadeError('too-large', `${path} has more than ${MOST_JSON_MIB} MiB; expected a JSON file of less`);
  }
  const bytes = readFileSync(path);
  try {
    return parseJson(new TextDecoder('utf-8', { fatal: true }).decode(bytes), undefined, numberOf) as T;
  } catch (error) {
    const cause = error instanceof RangeError ? 'it is nested too deeply' : messageOf(error).replace(/\p{C}/gu, '?');
    throw refusal(path, `could not be read (${cause}); expected JSON in UTF-8`);
  }
}
