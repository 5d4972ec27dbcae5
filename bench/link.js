// A server of the built pages at the far end of a network link. It gzips every file, and lets browsers keep it.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { PAGES } from '../scripts/lib/pages.js';

const ROUND_TRIP_MS = 20;
/** Responses take turns on the link, with this many bytes to a turn. */
const TURN_BYTES = 16 << 10;
/** A timer that fires late may make up for so much time, and no more. */
const MOST_LAG_MS = 4;
/** @type {Record<string, string>} */
const TYPES = { '.js': 'text/javascript', '.html': 'text/html', '.wasm': 'application/wasm' };

/** @type {Map<string, Promise<Buffer>>} */
const gzippedFiles = new Map();

/**
 * A built file as it goes over the link. A large one takes seconds the first time, so ask for it before any timing.
 * @param {string} path Within `build/`.
 */
export function gzipped(path) {
  const bytes = gzippedFiles.get(path) ?? readFile(join(PAGES, path)).then(promisify(gzip));
  gzippedFiles.set(path, bytes);
  return bytes;
}

/** @param {number} megabits A second, for all responses together. */
export async function openLink(megabits) {
  const link = { url: '', bytesSent: 0, close: () => server.close().closeAllConnections() };
  let busyUntil = 0;

  /** @type {(response: import('node:http').ServerResponse, bytes: Buffer) => Promise<void>} */
  async function send(response, bytes) {
    for (let start = 0; start < bytes.length && !response.destroyed; start += TURN_BYTES) {
      const turn = bytes.subarray(start, start + TURN_BYTES);
      busyUntil =
        Math.max(busyUntil, performance.now() - (start > 0 ? MOST_LAG_MS : 0)) + turn.length / (125 * megabits);
      await sleep(busyUntil - performance.now());
      link.bytesSent += turn.length;
      // A page that stops reading stops the link too, once the system's buffers are full.
      await new Promise((resolve) => response.write(turn, resolve));
    }
    response.end();
  }

  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? '', link.url).pathname.slice(1) || 'index.html';
    const [bytes] = await Promise.all([gzipped(path).catch(() => undefined), sleep(ROUND_TRIP_MS)]);
    if (!bytes) return response.writeHead(404).end();
    response.writeHead(200, {
      'access-control-allow-origin': '*',
      'cache-control': 'max-age=31536000, immutable',
      'content-encoding': 'gzip',
      'content-length': bytes.length,
      'content-type': TYPES[extname(path)] ?? 'application/octet-stream',
    });
    return send(response, bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  link.url = `http://localhost:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/`;
  return link;
}
