// The GPU's own time for each submit, from timestamps around its compute passes.

import { together, wrap } from './inject.js';

/** The most that WebGPU allows in a set. A pass takes two. */
const QUERIES = 4096;

/**
 * Watches the next device that opens. `take()` gives the milliseconds of each submit since it was last called. It leaves out
 * the first with each kernel, during which a software adapter compiles that kernel.
 */
export function timeSubmits() {
  let [device, querySet, submits] = [undefined, undefined, []];
  let [passCount, firstPass, compiles] = [0, 0, false];
  const pipelines = new Set();
  const opening = wrap(GPUAdapter.prototype, 'requestDevice', async (request, descriptor) => {
    device = await request({ ...descriptor, requiredFeatures: ['timestamp-query'] });
    querySet = device.createQuerySet({ type: 'timestamp', count: QUERIES });
    return device;
  });
  const stamping = wrap(GPUCommandEncoder.prototype, 'beginComputePass', (begin, descriptor) => {
    const first = 2 * passCount++;
    const timestampWrites = { querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 };
    return begin({ ...descriptor, timestampWrites });
  });
  const noting = wrap(GPUComputePassEncoder.prototype, 'setPipeline', (set, pipeline) => {
    compiles ||= !pipelines.has(pipeline);
    pipelines.add(pipeline);
    set(pipeline);
  });
  const submitting = wrap(GPUQueue.prototype, 'submit', (submit, commandBuffers) => {
    if (passCount > firstPass && !compiles) submits.push([firstPass, passCount]);
    [firstPass, compiles] = [passCount, false];
    submit(commandBuffers);
  });

  async function take() {
    const [size, count, taken] = [8 * QUERIES, 2 * passCount, submits];
    [passCount, firstPass, submits] = [0, 0, []];
    const resolved = device.createBuffer({ size, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
    const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, staging, 0, size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    const nanoseconds = new BigUint64Array(staging.getMappedRange());
    return taken.map(([first, end]) => Number(nanoseconds[2 * end - 1] - nanoseconds[2 * first]) / 1e6);
  }
  return Object.assign({ take }, together(opening, stamping, noting, submitting));
}
