import { PrimeshadeError } from './errors.js';
import initialise from './generated/glue.js';
import base64 from './generated/module.js';

let loading: Promise<unknown> | undefined;

/** Compiles the wasm, once. It is inlined as text, which every bundler handles with no configuration. */
export function loadWasm(): Promise<unknown> {
  loading ??= initialise({ module_or_path: Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)) }).catch(
    (cause: unknown) => {
      const cure = "a Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src";
      throw new PrimeshadeError('unsupported', `WebAssembly did not compile; ${cure}`, { cause });
    },
  );
  return loading;
}
