// The page's own files, in `keys/`.

import { downloadFailure } from '../messages.js';

export async function download(name: string): Promise<Uint8Array<ArrayBuffer>> {
  const refuse = (cause?: string): never => {
    throw downloadFailure(name, cause);
  };
  // The browser asks the server before it uses its copy, or else a wrong file would outlast every new try.
  const response = await fetch(`keys/${name}`, { cache: 'no-cache' }).catch(() => refuse());
  if (!response.ok) refuse(`the server answered ${response.status} ${response.statusText}`.trim());
  const bytes = new Uint8Array(
    await response.arrayBuffer().catch(() => refuse('the connection broke part of the way')),
  );
  const isHtml = /^\s*</.test(new TextDecoder().decode(bytes.subarray(0, 256)));
  return isHtml ? refuse('a web page came in its place, as from a network that wants you to sign in') : bytes;
}

export async function downloadJson<Content>(name: string): Promise<Content> {
  const response = new Response(await download(name));
  return response.json().catch(() => Promise.reject(downloadFailure(name, 'what came is not JSON')));
}
