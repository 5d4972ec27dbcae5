// Faults and spies, made by wrapping the browser's own WebGPU objects. Each lasts until it is disposed.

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

/** Makes every adapter look like a real GPU, or like a software one, which decides the multiplier. */
export function disguiseAdapter({ software }) {
  return wrap(GPU.prototype, 'requestAdapter', async (request, options) => {
    const adapter = await request(options);
    const info = { vendor: 'test', architecture: 'test', device: '', description: '', isFallbackAdapter: software };
    return Object.defineProperty(adapter, 'info', { value: { ...info, subgroupMinSize: 4, subgroupMaxSize: 128 } });
  });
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

export function captureDevices() {
  const devices = [];
  const wrapped = wrap(GPUAdapter.prototype, 'requestDevice', async (request, descriptor) => {
    devices.push(await request(descriptor));
    return devices.at(-1);
  });
  return Object.assign(devices, wrapped);
}

/** Counts the bytes in buffers that have been made and not destroyed. */
export function watchBuffers() {
  const live = new Set();
  const watch = { bytes: 0, peak: 0, largest: 0, made: 0 };
  const making = wrap(GPUDevice.prototype, 'createBuffer', (create, descriptor) => {
    const buffer = create(descriptor);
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
  watch[Symbol.dispose] = () => {
    making[Symbol.dispose]();
    destroying[Symbol.dispose]();
  };
  return watch;
}

/** Refuses buffers above a size as a full GPU does: with an invalid buffer and an out-of-memory error. */
export function refuseBuffersAbove(size) {
  const scopes = [];
  const wraps = [
    wrap(GPUDevice.prototype, 'pushErrorScope', (push, filter) => {
      scopes.push({ filter });
      push(filter);
    }),
    wrap(GPUDevice.prototype, 'popErrorScope', (pop) => {
      const { error } = scopes.pop();
      return pop().then((real) => error ?? real);
    }),
    wrap(GPUDevice.prototype, 'createBuffer', function (create, descriptor) {
      if (descriptor.size <= size) return create(descriptor);
      scopes.findLast(({ filter }) => filter === 'out-of-memory').error = new GPUOutOfMemoryError('refused');
      this.pushErrorScope('validation');
      const invalid = create({ ...descriptor, usage: 0 });
      this.popErrorScope();
      return invalid;
    }),
  ];
  return {
    [Symbol.dispose]() {
      for (const wrapped of wraps) wrapped[Symbol.dispose]();
    },
  };
}
