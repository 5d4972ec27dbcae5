// What a group of benchmarks is, and the measurements that only the benchmark makes.

import { elapsed, type Row, summarise, type Timing, timeCalls, timeQueued } from '../harness/measure.js';

export interface Settings {
  /** Small sizes and few samples, to show on any adapter that the benchmark works. */
  quick: boolean;
  /** Whether to time other libraries too, which a baseline's run need not do again. */
  withPeers: boolean;
}

export type Group = (settings: Settings) => AsyncGenerator<Row>;

/** An idle H100 runs at a sixth of its clock, and needs up to 400 ms of work to reach the whole. */
const WARM_UP_MS = 700;
/** Some kernels and tables are made in the background, and used only once they are there. */
const SETTLING_MS = 3000;
/** Nine short calls could all fall within one disturbance of the host. */
const SAMPLING_MS = 500;
const REST_MS = 1000;

export async function warmUp(call: () => Promise<unknown>, milliseconds = WARM_UP_MS): Promise<void> {
  for (const start = performance.now(); performance.now() - start < milliseconds; ) await call();
}

/** Times whole calls, once they have raised the GPU's clock. */
export async function timeWarmCalls(call: () => Promise<unknown>, runsPerCall = 1): Promise<Timing> {
  await warmUp(call);
  return timeCalls(call, runsPerCall, SAMPLING_MS);
}

/** The same, once the library has had time for what the calls start in the background. */
export async function timeSettledCalls(call: () => Promise<unknown>): Promise<Timing> {
  await warmUp(call, SETTLING_MS);
  return timeCalls(call, 1, SAMPLING_MS);
}

/** The same for work that returns at once. */
export async function timeWarmQueued(queue: () => unknown, wait: () => Promise<unknown>): Promise<Timing> {
  await warmUp(() => {
    for (let run = 0; run < 16; run++) queue();
    return wait();
  });
  return timeQueued(queue, wait);
}

/** The same for calls that each read a value back, so that their waits overlap. */
export function timeWarmOverlapped(call: () => Promise<unknown>): Promise<Timing> {
  const pending: Promise<unknown>[] = [];
  return timeWarmQueued(
    () => pending.push(call()),
    () => Promise.all(pending.splice(0)),
  );
}

/** The median time of a call that finds the GPU idle, as a visitor's does. */
export async function timeAfterRest(call: () => Promise<unknown>): Promise<number> {
  const samples: number[] = [];
  while (samples.length < 3) {
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
    samples.push(await elapsed(call));
  }
  return summarise(samples).median;
}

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
