/// <reference types="node" />

// Lets a source be a path. Only the `node` export condition leads here.

import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { setFileSystem } from './location.js';

setFileSystem({
  locate: (path) => pathToFileURL(path),
  async versionOf(url) {
    const stats = await stat(url, { bigint: true });
    // `cp -p` and archives carry a file's time over, but not its inode or that inode's own time. A pipe has no versions.
    return stats.isFile() ? [stats.size, stats.mtimeNs, stats.ctimeNs, stats.ino].join() : '';
  },
  async *read(url, signal) {
    for await (const chunk of createReadStream(url, { signal, highWaterMark: 2 << 20 }) as AsyncIterable<Buffer>) {
      yield new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.length);
    }
  },
});
