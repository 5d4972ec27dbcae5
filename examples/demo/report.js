import { createContext } from 'primeshade';

const gpu = await createContext();
await gpu.field('goldilocks').ntt(new BigUint64Array(1024));

// Each self-test so far, with its time to compile.
const { info, diagnostics } = gpu;
const report = JSON.stringify({ ...info, diagnostics });
console.log(report.includes('"passed":true')); // true
