// A real HTTP server whose files and headers a test can change, and which lists its answers.

import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * A file is `{ body, headers }`, or a function that takes the response. A conditional request gets 304 if its validator
 * is among the headers. `answers` gets a line such as `key 200` for each request.
 */
export async function fileServer(context, files) {
  const answers = [];
  const server = createServer((request, response) => {
    const name = request.url.slice(1);
    const file = files[name];
    if (typeof file === 'function') return file(response, answers.push(`${name} handled`));
    const { body, headers = {} } = file ?? {};
    const isUnchanged = (condition, validator) =>
      headers[validator] && request.headers[condition] === headers[validator];
    const hasIt = isUnchanged('if-none-match', 'etag') || isUnchanged('if-modified-since', 'last-modified');
    const status = request.method === 'OPTIONS' ? 405 : file ? (hasIt ? 304 : 200) : 404;
    answers.push(`${name} ${status}`);
    response.writeHead(status, headers).end(status === 200 ? body : undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  context.after(close);
  return { url: `http://127.0.0.1:${server.address().port}/`, files, close, takeAnswers: () => answers.splice(0) };
}

/** A file with a tag for its content, and any other headers. */
export const tagged = (body, headers = {}) => ({ body, headers: { etag: `"${body}"`, ...headers } });
