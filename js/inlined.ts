import { wasmForbidden } from './errors.js';

/**
 * Gives a function that compiles a wasm module, once. The module is inlined as text, which every bundler handles with no
 * configuration. It is gzipped first, since a server's compression finds few repeats in base64.
 */
export function loaderOf(
  base64: string,
  initialise: (options: { module_or_path: Promise<ArrayBuffer> }) => Promise<unknown>,
): () => Promise<unknown> {
  let loading: Promise<unknown> | undefined;
  return () => {
    loading ??= initialise({ module_or_path: inflated(decoded(base64)) }).catch((cause: unknown) => {
      throw wasmForbidden(cause);
    });
    return loading;
  };
}

function inflated(gzipped: Uint8Array<ArrayBuffer>): Promise<ArrayBuffer> {
  return new Response(new Response(gzipped).body?.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}

function decoded(base64: string): Uint8Array<ArrayBuffer> {
  const { fromBase64 } = Uint8Array as { fromBase64?: (text: string) => Uint8Array<ArrayBuffer> };
  if (fromBase64) return fromBase64(base64);
  // Node before 25 and Chrome before 140 lack it. `Uint8Array.from` with a callback is many times as slow as this.
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return bytes;
}
