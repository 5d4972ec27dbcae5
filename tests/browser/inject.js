// Faults and spies, made by wrapping the browser's own WebGPU objects. Each lasts until it is disposed.

import { assert } from 'chai';
import { createContext } from 'primeshade';

/** Calls `wrapper(original, ...arguments)` in place of a method. */
export function wrap(prototype, name, wrapper) {
  const original = prototype[name];
  prototype[name] = function (...args) {
    return wrapper.call(this, original.bind(this), ...args);
  };
  return {
    [Symbol.dispose]() {
      prototype[name] = original;
    },
  };
}

/** Ends several wraps with one disposal. */
export function together(...wraps) {
  return {
    [Symbol.dispose]() {
      for (const wrapped of wraps) wrapped[Symbol.dispose]();
    },
  };
}

/**
 * Makes every adapter look like a real GPU, or like a software one, which decides the multiplier. Its vendor decides the
 * profile of its shaders.
 */
export function disguiseAdapter({ software, vendor = globalThis.VENDOR ?? 'test' }) {
  return wrap(GPU.prototype, 'requestAdapter', async (request, options) => {
    const adapter = await request(options);
    const info = { vendor, architecture: 'test', device: '', description: '', isFallbackAdapter: software };
    return Object.defineProperty(adapter, 'info', { value: { ...info, subgroupMinSize: 4, subgroupMaxSize: 128 } });
  });
}

/** With the multiplier that real GPUs use. The native tests have the other. */
export async function contextWithFloats(options) {
  using _ = disguiseAdapter({ software: false });
  return await createContext(options);
}

/**
 * Gives a function that opens contexts on one device, which outlives them. The browser then compiles equal
 * shaders once for all of them, which saves a software adapter minutes.
 */
export function onOneDevice(open) {
  const pipelines = [];
  let device;
  return async (options) => {
    using _ = wrap(GPUAdapter.prototype, 'requestDevice', async (request, descriptor) => {
      device ??= Object.assign(await request(descriptor), {
        destroy() {},
        createComputePipelineAsync(descriptor) {
          pipelines.push(GPUDevice.prototype.createComputePipelineAsync.call(this, descriptor));
          return pipelines.at(-1);
        },
      });
      return device;
    });
    return await open(options);
  };
}

/** Passes each shader's text through `edit`, and keeps the texts. */
export function editShaders(edit = (code) => code) {
  const spy = { sources: [], edits: 0 };
  const wrapped = wrap(GPUDevice.prototype, 'createShaderModule', (create, descriptor) => {
    const code = edit(descriptor.code, descriptor.label);
    spy.sources.push(code);
    spy.edits += code !== descriptor.code;
    return create({ ...descriptor, code });
  });
  return Object.assign(spy, wrapped);
}

/** Keeps the kernels that `isHeld` picks by name from compiling until `release()`, and lists all that are asked for. */
export function holdCompilation(isHeld = () => true) {
  const { promise: released, resolve: release } = Promise.withResolvers();
  const spy = { names: [], pipelines: [], release };
  const wrapped = wrap(GPUDevice.prototype, 'createComputePipelineAsync', async (compile, descriptor) => {
    spy.names.push(descriptor.label);
    if (isHeld(descriptor.label)) await released;
    const pipeline = await compile(descriptor);
    spy.pipelines.push(pipeline);
    return pipeline;
  });
  return Object.assign(spy, together(wrapped, { [Symbol.dispose]: release }));
}

/**
 * Counts the mappings of staging buffers. `waits` is the longest chain of them in which each began after the last ended.
 * It leaves out the probes of the GPU's speed, which come after every few seconds of work.
 */
export function countWaits() {
  const spy = { readbacks: 0, uploads: 0, waits: 0 };
  let isProbing = false;
  const noting = wrap(GPUComputePassEncoder.prototype, 'setPipeline', (set, pipeline) => {
    isProbing ||= pipeline.label === 'gpu/probe';
    set(pipeline);
  });
  const wrapped = wrap(GPUBuffer.prototype, 'mapAsync', async (map, mode, ...range) => {
    if (isProbing) {
      isProbing = false;
      return map(mode, ...range);
    }
    const wait = spy.waits + 1;
    spy[mode === GPUMapMode.READ ? 'readbacks' : 'uploads']++;
    await map(mode, ...range);
    spy.waits = Math.max(spy.waits, wait);
  });
  return Object.assign(spy, together(noting, wrapped));
}

export function captureDevices() {
  const devices = [];
  const wrapped = wrap(GPUAdapter.prototype, 'requestDevice', async (request, descriptor) => {
    devices.push(await request(descriptor));
    return devices.at(-1);
  });
  return Object.assign(devices, wrapped);
}

/** Counts the bytes in buffers that have been made and not destroyed, of those whose descriptor `isWatched` picks. */
export function watchBuffers(isWatched = () => true) {
  const live = new Set();
  const watch = { live, bytes: 0, peak: 0, largest: 0, made: 0 };
  const making = wrap(GPUDevice.prototype, 'createBuffer', (create, descriptor) => {
    const buffer = create(descriptor);
    if (!isWatched(descriptor)) return buffer;
    live.add(buffer);
    watch.made++;
    watch.bytes += buffer.size;
    watch.peak = Math.max(watch.peak, watch.bytes);
    watch.largest = Math.max(watch.largest, buffer.size);
    return buffer;
  });
  const destroying = wrap(GPUBuffer.prototype, 'destroy', function (destroy) {
    if (live.delete(this)) watch.bytes -= this.size;
    destroy();
  });
  return Object.assign(watch, together(making, destroying));
}

/** Refuses the buffers whose size `isRefused` picks, as a full GPU does: with an invalid buffer and an out-of-memory error. */
export function refuseBuffers(isRefused) {
  const scopes = [];
  return together(
    wrap(GPUDevice.prototype, 'pushErrorScope', (push, filter) => {
      scopes.push({ filter });
      push(filter);
    }),
    wrap(GPUDevice.prototype, 'popErrorScope', (pop) => {
      const { error } = scopes.pop();
      return pop().then((real) => error ?? real);
    }),
    wrap(GPUDevice.prototype, 'createBuffer', function (create, descriptor) {
      if (!isRefused(descriptor.size)) return create(descriptor);
      scopes.findLast(({ filter }) => filter === 'out-of-memory').error = new GPUOutOfMemoryError('refused');
      this.pushErrorScope('validation');
      const invalid = create({ ...descriptor, usage: 0 });
      this.popErrorScope();
      return invalid;
    }),
  );
}

/** Drops the submits that `isDropped` picks, with no error, as Metal can. It takes their count so far, from 0. */
export function dropSubmits(isDropped) {
  const spy = { count: 0, dropped: 0 };
  const wrapped = wrap(GPUQueue.prototype, 'submit', (submit, commandBuffers) => {
    if (commandBuffers.length > 0 && isDropped(spy.count++)) spy.dropped++;
    else submit(commandBuffers);
  });
  return Object.assign(spy, wrapped);
}

/** Makes every `destroy` and `unmap` throw after its work, as Deno's do on a refused buffer or a lost device. */
export function throwOnRelease() {
  const spy = { thrown: new Set() };
  const throwing = (type, method) =>
    wrap(type.prototype, method, (release) => {
      release();
      spy.thrown.add(`${type.name}.${method}`);
      throw new DOMException('it is invalid', 'OperationError');
    });
  const wraps = [throwing(GPUDevice, 'destroy'), throwing(GPUBuffer, 'destroy'), throwing(GPUBuffer, 'unmap')];
  return Object.assign(spy, together(...wraps));
}

/** Makes the browser refuse the names of the per-stage storage limits, as Safari 26 and Chrome before 146 do. */
export function withoutNewLimits() {
  const isNew = (name) => /^maxStorage(Buffers|Textures)In(Vertex|Fragment)Stage$/.test(name);
  return together(
    wrap(GPU.prototype, 'requestAdapter', async (request, options) => {
      const adapter = await request(options);
      const limits = {};
      for (const name in adapter.limits) if (!isNew(name)) limits[name] = adapter.limits[name];
      return Object.defineProperty(adapter, 'limits', { value: limits });
    }),
    wrap(GPUAdapter.prototype, 'requestDevice', async (request, descriptor) => {
      if (Object.keys(descriptor.requiredLimits).some(isNew)) throw new DOMException('unknown limit', 'OperationError');
      return request(descriptor);
    }),
  );
}

/** Checks each buffer, binding and dispatch against lowered limits, and fails on disposal. A browser would not. */
export function enforceLimits(limits) {
  const highest = {};
  const note = (name, value) => {
    highest[name] = Math.max(highest[name] ?? 0, value);
  };
  const noting = (prototype, method, inspect) =>
    wrap(prototype, method, (original, ...args) => {
      inspect(...args);
      return original(...args);
    });
  const check = () => {
    assert.isNotEmpty(highest);
    for (const [name, value] of Object.entries(highest)) assert.isAtMost(value, limits[name] ?? value, name);
  };
  return together(
    noting(GPUDevice.prototype, 'createBuffer', ({ size }) => note('maxBufferSize', size)),
    noting(GPUDevice.prototype, 'createBindGroup', ({ entries }) => {
      const storage = entries.filter(({ resource }) => resource.buffer.usage & GPUBufferUsage.STORAGE);
      note('maxStorageBuffersPerShaderStage', storage.length);
      for (const { resource } of storage) note('maxStorageBufferBindingSize', resource.size ?? resource.buffer.size);
    }),
    noting(GPUDevice.prototype, 'createShaderModule', ({ code }) => {
      const threads = Number(/@workgroup_size\((\d+)\)/.exec(code)[1]);
      for (const name of ['maxComputeWorkgroupSizeX', 'maxComputeInvocationsPerWorkgroup']) note(name, threads);
    }),
    noting(GPUComputePassEncoder.prototype, 'dispatchWorkgroups', (count) =>
      note('maxComputeWorkgroupsPerDimension', count),
    ),
    { [Symbol.dispose]: check },
  );
}
