import { createContext } from 'primeshade';

const gpu = await createContext();
// gpu.info has the adapter and its limits.

// Optional: compile and self-test before first use.
await gpu.field('goldilocks').ready();
const passed = gpu.diagnostics.some((test) => test.passed);
console.log(passed); // true
