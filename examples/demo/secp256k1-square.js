import { createContext } from 'primeshade';

const gpu = await createContext();
const F = gpu.field('secp256k1.fp');

const squares = await F.square(F.encode([3n, -4n]));
console.log(F.decode(squares)); // [9n, 16n]
