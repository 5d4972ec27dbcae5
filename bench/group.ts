// What a group of benchmarks is, and the measurements that only the benchmark makes.

import type { Row } from '../harness/measure.js';

export interface Settings {
  /** Small sizes and few samples, to show on any adapter that the benchmark works. */
  quick: boolean;
}

export type Group = (settings: Settings) => AsyncGenerator<Row>;

/** The most bytes that live buffers held together during a call, by WebGPU's own account. */
export async function peakGpuBytes(call: () => Promise<unknown>): Promise<number> {
  const { createBuffer } = GPUDevice.prototype;
  const { destroy } = GPUBuffer.prototype;
  const live = new Set<GPUBuffer>();
  let [bytes, peak] = [0, 0];
  GPUDevice.prototype.createBuffer = function (descriptor) {
    const buffer = createBuffer.call(this, descriptor);
    live.add(buffer);
    bytes += buffer.size;
    peak = Math.max(peak, bytes);
    return buffer;
  };
  GPUBuffer.prototype.destroy = function () {
    if (live.delete(this)) bytes -= this.size;
    return destroy.call(this);
  };
  try {
    await call();
    return peak;
  } finally {
    GPUDevice.prototype.createBuffer = createBuffer;
    GPUBuffer.prototype.destroy = destroy;
  }
}
