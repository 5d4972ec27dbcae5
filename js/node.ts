// Gives Node its WebGPU, from the optional `webgpu` package. Only the `node` export condition leads here.

import { PrimeshadeError } from './errors.js';
import { type Platform, setFallbackPlatform } from './host.js';

/**
 * Kept for good, which does not keep the process alive. Dawn crashes if its instance is collected while
 * a callback is due, and one may be even after a device is destroyed.
 */
let instance: GPU | undefined;

setFallbackPlatform(async () => {
  // A variable, so that a server bundle builds without the package.
  const name = 'webgpu';
  const dawn: typeof import('webgpu') = await import(/* webpackIgnore: true */ /* @vite-ignore */ name).catch(
    (cause: unknown) => {
      const message = 'Node has no WebGPU of its own, and the webgpu package did not load; run `npm install webgpu`';
      throw new PrimeshadeError('unsupported', message, { cause });
    },
  );
  instance ??= dawn.create([]);
  return {
    gpu: instance,
    errorClasses: dawn.globals as Platform['errorClasses'],
    advice: "install the GPU's driver and, on Linux, the Vulkan loader (libvulkan1)",
  };
});
