import { createContext } from 'primeshade';

const gpu = await createContext();
// In Montgomery form, as snarkjs keeps them.
const F = gpu.field('bn254.fr', { montgomery: true });

// 10 + 3x, at 1 and −1. A Vector stays on the GPU.
const vector = F.upload(F.encode([10n, 3n])).ntt();
console.log(F.decode(await vector.read())); // [13n, 7n]
vector.dispose();
