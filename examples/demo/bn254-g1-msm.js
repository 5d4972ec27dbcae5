import { createContext } from 'primeshade';

const gpu = await createContext();
const Fp = gpu.field('bn254.fp');
const Fr = gpu.field('bn254.fr');

// 3·P − 2·P for P = (1, 2). The bases stay on the GPU.
const points = Fp.encode([1n, 2n, 1n, 2n]);
const bases = await gpu.curve('bn254.g1').upload(points);
const sum = await bases.msm(Fr.encode([3n, -2n]));
console.log(Fp.decode(sum)); // [1n, 2n]
bases.dispose();
