// Compiles the WGSL file that it is given. Dawn translates it as Chromium would, and the Vulkan driver does the rest.
// `compile.js` starts this program, and reads the two lines that it prints around the driver's own output.

import { readFileSync } from 'node:fs';
import { create } from 'webgpu';

const SIZES = /** @type {const} */ ([
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupStorageSize',
  'maxStorageBuffersPerShaderStage',
]);

const code = readFileSync(process.argv[2] ?? '', 'utf8');
// Dawn crashes if its instance is collected, which an export prevents.
export const instance = create(['backend=vulkan']);
const adapter = await instance.requestAdapter();
if (!adapter) throw new Error('the driver has no adapter');
const requiredLimits = Object.fromEntries(SIZES.map((name) => [name, adapter.limits[name]]));
const device = await adapter.requestDevice({ requiredLimits });

console.error('Compiling');
const start = process.cpuUsage();
await device.createComputePipelineAsync({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
const { user, system } = process.cpuUsage(start);
console.error(`Compiled in ${Math.round((user + system) / 1000)} ms`);
process.exit();
