// Calls built modules' functions in a runtime that Playwright cannot drive.

import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { json } from 'node:stream/consumers';
import { PAGES } from './pages.js';
import { serve } from './server.js';
import { ROOT } from './shell.js';

/**
 * Starts `remote-client.js`. Each of its requests brings the outcome of one call, and is answered with the next.
 * @param {import('./runtimes.js').Runtime} runtime
 * @param {NodeJS.ProcessEnv} [moreEnv]
 * @param {number} [port] By default, any that is free.
 */
export async function openRemote({ program, argumentsFor, env, isBrowser }, moreEnv = {}, port = 0) {
  const requests = new EventEmitter();
  const server = await serve(PAGES, {
    port,
    onPost: async (request, response) => requests.emit('request', await json(request), response),
  });
  const child = spawn(program, argumentsFor(server.url), { cwd: ROOT, env: { ...process.env, ...env, ...moreEnv } });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      printed += text;
    });
  }
  const ended = once(child, 'exit').finally(() => {
    // Firefox's helpers outlive it, and hold these open.
    for (const stream of child.stdio) stream?.destroy();
    server.close();
  });
  const failure = (/** @type {unknown[]} */ [code, signal]) => {
    throw new Error(`${program} ended with ${signal ?? code}:\n${printed}`);
  };
  const nextRequest = () => Promise.race([once(requests, 'request'), ended.then(failure)]);
  let [, response] = await nextRequest();

  return {
    /**
     * @param {string} module A source file's path from the project's root, with the ending `.js`.
     * @param {string} name
     * @param {unknown[]} args
     */
    async call(module, name, ...args) {
      response.end(JSON.stringify({ module, name, args }));
      const [{ value, error }, next] = await nextRequest();
      response = next;
      if (error !== undefined) throw new Error(error);
      return value;
    },
    /** Rejects unless a runtime that is no browser then ends well by itself. */
    async close() {
      response.end('null');
      const timer = setTimeout(() => child.kill('SIGKILL'), 30_000);
      if (isBrowser) child.kill();
      const status = await ended.finally(() => clearTimeout(timer));
      if (!isBrowser && status[0] !== 0) failure(status);
    },
  };
}
