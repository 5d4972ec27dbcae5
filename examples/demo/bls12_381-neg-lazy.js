import { createContext } from 'primeshade';

const gpu = await createContext();
const F = gpu.field('bls12_381.fp');
const a = F.encode([-5n]);

// The lazy result is unreduced, with the same residue.
console.log(F.decode(await F.negLazy(a))); // [5n]
console.log(F.decode(await F.neg(a))); // [5n]
