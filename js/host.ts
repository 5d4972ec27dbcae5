// Where WebGPU comes from, and all that wgpu sees of it.
//
// wgpu looks for globals that Node lacks and that other libraries sniff. So the build makes the
// generated glue import them from here, and this package sets none.

import { PrimeshadeError } from './errors.js';

type ErrorClasses = Pick<typeof globalThis, 'GPUValidationError' | 'GPUInternalError' | 'GPUOutOfMemoryError'>;

/** An implementation of WebGPU. */
export interface Platform {
  gpu: GPU;
  errorClasses: ErrorClasses;
  /** What to try when it has no adapter. */
  advice: string;
}

/** An adapter, and where it came from. */
export interface FoundAdapter {
  adapter: GPUAdapter;
  platform: Platform;
}

/** What the glue takes for the global object. */
export const hostScope = { Window: true, navigator: {} };
export let GPUValidationError: ErrorClasses['GPUValidationError'];
export let GPUInternalError: ErrorClasses['GPUInternalError'];
export let GPUOutOfMemoryError: ErrorClasses['GPUOutOfMemoryError'];

let loadFallback = async (): Promise<Platform> => {
  const cure =
    globalThis.isSecureContext === false
      ? 'serve the page over HTTPS or from localhost'
      : 'use a current Chrome, Edge, Firefox or Safari';
  throw new PrimeshadeError('unsupported', `WebGPU is not available here; ${cure}`);
};

/** Sets where WebGPU comes from when there is no `navigator.gpu`. */
export function setFallbackPlatform(load: () => Promise<Platform>): void {
  loadFallback = load;
}

/** The wasm loads while the browser finds the adapter. If both fail, the error is the adapter's. */
export async function adapterAndWasm(
  load: () => Promise<unknown>,
  powerPreference: GPUPowerPreference,
): Promise<FoundAdapter> {
  const gpu = globalThis.navigator?.gpu;
  const advice =
    'turn on hardware acceleration or update the GPU driver; on Linux, Chrome may need --enable-unsafe-webgpu';
  const platform = gpu ? { gpu, errorClasses: globalThis, advice } : await loadFallback();
  const refusal = (cause?: unknown): never => {
    throw new PrimeshadeError('unsupported', `WebGPU has no adapter; ${platform.advice}`, { cause });
  };
  const request = platform.gpu.requestAdapter({ powerPreference });
  const loading = load();
  loading.catch(() => {});
  const adapter = (await request.catch(refusal)) ?? refusal();
  await loading;
  return { adapter, platform };
}

/** Runs `open`, during which wgpu finds this adapter and no other. */
export function offering<T>({ adapter, platform }: FoundAdapter, open: () => T): T {
  ({ GPUValidationError, GPUInternalError, GPUOutOfMemoryError } = platform.errorClasses);
  // The default memory budget depends on these.
  const { userAgent, maxTouchPoints, deviceMemory }: Partial<Navigator & { deviceMemory: number }> =
    globalThis.navigator ?? {};
  hostScope.navigator = { gpu: { requestAdapter: async () => adapter }, userAgent, maxTouchPoints, deviceMemory };
  try {
    return open();
  } finally {
    hostScope.navigator = {};
  }
}
