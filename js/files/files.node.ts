/// <reference types="node" />

// Lets a source be a path. Only the `node` export condition leads here.

import { createReadStream } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { setFileSystem } from './download.js';

setFileSystem({
  locate: (path) => pathToFileURL(path),
  async *read(url, signal) {
    for await (const chunk of createReadStream(url, { signal, highWaterMark: 2 << 20 }) as AsyncIterable<Buffer>) {
      yield new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.length);
    }
  },
});
