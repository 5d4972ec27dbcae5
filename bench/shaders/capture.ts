// Records the shaders that the package gives to one maker's adapter. This side runs in Deno, as a page would.

import { createContext } from 'primeshade';
import { CONTEXT_OPTIONS, JOBS, type Job } from './jobs.js';

export interface Shader {
  job: string;
  /** Its file under `shaders/`, with a number after it if the job has it more than once. */
  kernel: string;
  code: string;
  isTypical: boolean;
}

export interface Capture {
  shaders: Shader[];
  failures: { job: string; reason: string }[];
}

/** A job has made all its shaders once it has made none for this long. */
const QUIET_MS = 200;
/** A job that has ended, and has made no shader this long afterwards, will make none. */
const PATIENCE_MS = 5000;

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Replaces a method until the result is disposed. */
function replace<Prototype, Name extends keyof Prototype>(prototype: Prototype, name: Name, method: Prototype[Name]) {
  const original = prototype[name];
  prototype[name] = method;
  return {
    [Symbol.dispose]() {
      prototype[name] = original;
    },
  };
}

function disguiseAdapter(vendor: string, architecture: string): Disposable {
  const { requestAdapter } = GPU.prototype;
  const value = { vendor, architecture, device: '', description: '', isFallbackAdapter: false };
  return replace(GPU.prototype, 'requestAdapter', async function (this: GPU, options) {
    const adapter = await requestAdapter.call(this, options);
    return adapter && Object.defineProperty(adapter, 'info', { value });
  });
}

/** A call starts to compile all its kernels at once. So they can be recorded with none compiled, which is much quicker. */
async function modulesOf({ start, lateKernel }: Job): Promise<GPUShaderModuleDescriptor[]> {
  const modules: GPUShaderModuleDescriptor[] = [];
  const isWanted = ({ label }: GPUObjectDescriptorBase) => lateKernel === undefined || label === lateKernel;
  let [isHolding, endedAt] = [false, Number.POSITIVE_INFINITY];
  const { createShaderModule, createComputePipelineAsync } = GPUDevice.prototype;
  using _recording = replace(GPUDevice.prototype, 'createShaderModule', function (this: GPUDevice, module) {
    if (isWanted(module)) modules.push(module);
    return createShaderModule.call(this, module);
  });
  using _holding = replace(GPUDevice.prototype, 'createComputePipelineAsync', function (this: GPUDevice, pipeline) {
    // Opening a context compiles the checksum, so holding that would not show that the job has begun.
    if (!isWanted(pipeline) || pipeline.label === 'gpu/checksum')
      return createComputePipelineAsync.call(this, pipeline);
    isHolding = true;
    return new Promise<never>(() => {});
  });
  using gpu = await createContext(CONTEXT_OPTIONS);
  let failure: unknown;
  start(gpu).then(
    () => {
      endedAt = performance.now();
    },
    (error) => {
      failure = error;
    },
  );
  for (let seen = -1; !isHolding || seen < modules.length; ) {
    seen = modules.length;
    await sleep(QUIET_MS);
    if (failure) throw failure;
    if (!isHolding && performance.now() > endedAt + PATIENCE_MS) throw new Error('it compiled none of its kernels');
  }
  return modules;
}

export async function capture(vendor: string, architecture: string): Promise<Capture> {
  using _ = disguiseAdapter(vendor, architecture);
  const { shaders, failures }: Capture = { shaders: [], failures: [] };
  for (const [job, details] of Object.entries(JOBS)) {
    try {
      const counts = new Map<string, number>();
      for (const { label = '', code } of await modulesOf(details)) {
        const count = (counts.get(label) ?? 0) + 1;
        counts.set(label, count);
        shaders.push({ job, kernel: count > 1 ? `${label} ${count}` : label, code, isTypical: !!details.isTypical });
      }
    } catch (error) {
      failures.push({ job, reason: String(error) });
    }
  }
  return { shaders, failures };
}
