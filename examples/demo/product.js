import { createContext } from 'primeshade';

const gpu = await createContext();
const F = gpu.field('goldilocks');

// (1 + 2x)·(3 + 4x), with zeros for the product's length.
const a = F.upload(F.encode([1n, 2n, 0n, 0n]));
const b = F.upload(F.encode([3n, 4n, 0n, 0n]));
const product = await a.ntt().mul(b.ntt()).intt().read();
console.log(F.decode(product)); // [3n, 10n, 8n, 0n]
for (const vector of [a, b]) vector.dispose();
