import { createContext } from 'primeshade';

const gpu = await createContext();
const F = gpu.field('goldilocks');

// 10 + 3x, at 1 and −1.
const values = await F.ntt(BigUint64Array.of(10n, 3n));
console.log([...values]); // [13n, 7n]
