import { wasmForbidden } from './errors.js';
import initialise from './generated/glue.js';
import base64 from './generated/module.js';

let loading: Promise<unknown> | undefined;

/**
 * Compiles the wasm, once. It is inlined as text, which every bundler handles with no configuration. It is gzipped
 * first, since a server's compression finds few repeats in base64.
 */
export function loadWasm(): Promise<unknown> {
  loading ??= initialise({ module_or_path: moduleBytes() }).catch((cause: unknown) => {
    throw wasmForbidden(cause);
  });
  return loading;
}

function moduleBytes(): Promise<ArrayBuffer> {
  return new Response(new Response(gzippedBytes()).body?.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}

function gzippedBytes(): Uint8Array<ArrayBuffer> {
  const { fromBase64 } = Uint8Array as { fromBase64?: (text: string) => Uint8Array<ArrayBuffer> };
  if (fromBase64) return fromBase64(base64);
  // Node before 25 and Chrome before 140 lack it. `Uint8Array.from` with a callback is many times as slow as this.
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return bytes;
}
