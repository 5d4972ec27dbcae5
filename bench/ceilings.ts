// What bare WebGPU can do on this adapter, with none of the library's code.

import { type Row, verify } from '../harness/measure.js';
import { randomBytes } from '../harness/numbers.js';
import { timeWarmCalls, timeWarmQueued } from './group.js';

const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x1, 0x4, 0x8, 0x80];

const COPY_KERNEL = `
@group(0) @binding(0) var<storage, read> input: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4u>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    output[id.x] = input[id.x];
}`;

export type BareCopier = Awaited<ReturnType<typeof bareCopier>>;

/** A device of its own, which moves a multiple of 4 KiB up to 128 MiB. */
export async function bareCopier(webgpu: GPU, byteLength: number) {
  const adapter = await webgpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('WebGPU has no adapter');
  const device = await adapter.requestDevice();
  const storage = (): GPUBuffer => device.createBuffer({ size: byteLength, usage: STORAGE | COPY_SRC | COPY_DST });
  const [input, output] = [storage(), storage()];
  const staging = device.createBuffer({ size: byteLength, usage: MAP_READ | COPY_DST });
  const data = randomBytes(1, byteLength);

  const read = async (size: number, buffer = input): Promise<Uint8Array> => {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(MAP_READ, 0, size);
    const bytes = new Uint8Array(staging.getMappedRange(0, size)).slice();
    staging.unmap();
    return bytes;
  };

  const module = device.createShaderModule({ code: COPY_KERNEL });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const entries = [input, output].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindings = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  /** Runs the kernel so many times, and reads the start of its output. */
  const copy = (count: number, size = 4): Promise<Uint8Array> => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    for (let run = 0; run < count; run++) pass.dispatchWorkgroups(byteLength / 16 / 256);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return read(size, output);
  };
  const write = (): void => device.queue.writeBuffer(input, 0, data);
  return { data, write, read, copy, dispose: () => device.destroy() };
}

/** A copy kernel, and one `writeBuffer` with one `mapAsync` into a new array. */
export async function copyRow(byteLength: number): Promise<Row & Required<Pick<Row, 'residentMs' | 'withCopiesMs'>>> {
  const { data, write, read, copy, dispose } = await bareCopier(navigator.gpu, byteLength);
  const roundTrip = (): Promise<Uint8Array> => {
    write();
    return read(byteLength);
  };
  await roundTrip();
  const withCopiesMs = await timeWarmCalls(roundTrip);

  let queued = 0;
  const submit = (): Promise<unknown> => {
    const copied = copy(queued);
    queued = 0;
    return copied;
  };
  const residentMs = await timeWarmQueued(() => queued++, submit);
  verify(
    (await copy(0, byteLength)).every((byte, index) => byte === data[index]),
    'the copy kernel',
  );
  dispose();

  const note = `${((2 * byteLength) / residentMs.median / 1e6).toFixed(0)} GB/s`;
  return {
    backend: 'bare-webgpu',
    operation: 'copy-bytes',
    size: byteLength,
    verified: true,
    residentMs,
    withCopiesMs,
    note,
  };
}
