import { createGroth16 } from 'primeshade/groth16';
import type { Way } from './way.js';

export const prove: Way = async ({ inputs, wasm, zkey, isPacked, cache }) => {
  const packed = (url: string) => url.replace(/zkey$/, 'pkey');
  const groth16 = createGroth16({ fallback: () => import('snarkjs'), cache, ...(isPacked && { packed }) });
  const proved = await groth16.fullProve(inputs, wasm, zkey);
  return { ...proved, note: groth16.stats.gpuProofs > 0 ? 'on the GPU' : 'by the fallback' };
};
