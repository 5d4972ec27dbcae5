// `primeshade doctor`. With no GPU, the error from opening a context says what to install.

import '../node.js';
import { contexts, createContext } from '../context.js';
import { RawProver } from '../generated/glue.js';

export async function doctor(): Promise<void> {
  console.log(`Node ${process.versions.node} on ${process.platform} ${process.arch}`);
  const gpu = await createContext();
  try {
    const { vendor, architecture, software, limits } = gpu.info;
    console.log(`Adapter: ${`${vendor} ${architecture}`.trim() || 'unnamed'}`);
    console.log(`Largest binding: ${Math.floor((limits.maxStorageBufferBindingSize ?? 0) / 2 ** 20)} MiB`);
    if (software) console.log("It is emulated on the CPU, which is correct but slow. Install the GPU's own driver.");

    console.log("Self-tests of a Groth16 proof's kernels on BN254:");
    const warmUps = [false, true].map(async (isPacked) => RawProver.warmUp(contexts.of(gpu), 'bn128', isPacked));
    await Promise.allSettled(warmUps);
    for (const { subject, variant, passed, milliseconds } of gpu.diagnostics) {
      console.log(`  ${passed ? 'passed' : 'FAILED'}  ${subject} (${variant}, ${Math.round(milliseconds)} ms)`);
    }
    // A variant that failed is no fault if its twin passed.
    await Promise.all(warmUps);
    console.log('This machine can prove.');
  } finally {
    gpu.dispose();
  }
}
