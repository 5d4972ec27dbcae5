// Where a string or a URL leads: to a server, or to a file on this machine.

import { invalid } from '../arguments.js';
import { type Chunks, named, unreadable } from './chunks.js';

/** How a runtime with a file system reads it. */
export interface FileSystem {
  /** The `file:` URL of a path. */
  locate(path: string): URL;
  /** A text that changes whenever the file does. */
  versionOf(url: URL): Promise<string>;
  read(url: URL, signal: AbortSignal): AsyncIterable<Uint8Array>;
}

/** One reading of a part of a file, from a place whose contents can change. */
export interface Reading {
  chunks(name: string, signal: AbortSignal): Chunks;
  /** Whether the place still has the bytes that were read. It never rejects. */
  isCurrent(signal: AbortSignal): Promise<boolean>;
}

let fileSystem: FileSystem | undefined;

export function setFileSystem(given: FileSystem): void {
  fileSystem = given;
}

/** The URL that a string stands for: as `fetch` reads it, or as a path where there are files. */
export function locate(name: string, text: string): URL {
  const trimmed = text.trim();
  try {
    if (!trimmed) throw new TypeError();
    const isPath = !/^(https?|file|blob|data):/i.test(trimmed);
    if (!isPath) return new URL(trimmed);
    return fileSystem ? fileSystem.locate(text) : new URL(new Request(trimmed).url);
  } catch {
    throw invalid(name, text, fileSystem ? 'a URL or a path' : 'a URL');
  }
}

/** Gives nothing unless the URL names a file on this machine. */
export function localReading(url: URL): Reading | undefined {
  const files = fileSystem;
  if (!files || url.protocol !== 'file:') return undefined;
  let version: string | undefined;
  return {
    async *chunks(name, signal) {
      try {
        version = await files.versionOf(url);
        yield* files.read(url, signal);
      } catch (cause) {
        throw unreadable(named(name, url.href), cause);
      }
    },
    isCurrent: async () => (await files.versionOf(url).catch(() => null)) === version,
  };
}
