import { once } from 'node:events';
import { createServer } from 'node:http';
import sirv from 'sirv';

/**
 * Serves a folder's files on localhost.
 * @param {string} folder
 * @param {{ port?: number, headers?: Record<string, string>, onPost?: import('node:http').RequestListener }} [options]
 */
export async function serve(folder, { port = 0, headers = {}, onPost } = {}) {
  const files = sirv(folder, { dev: true });
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    if (onPost && request.method === 'POST') onPost(request, response);
    else files(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  const close = () => server.close().closeAllConnections();
  return { url: `http://localhost:${address.port}/`, close };
}
