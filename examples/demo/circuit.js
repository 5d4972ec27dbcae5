import { createContext } from 'primeshade';
import { loadProver, solidityCalldata } from 'primeshade/groth16';

// Each file may be a URL, a File or its bytes.
const gpu = await createContext();
const prover = await loadProver(gpu, 'circuit.zkey', {
  wasm: 'circuit.wasm',
});

// Large values are strings or bigints. The proof is verified.
const inputs = { a: 3, b: '11' };
const { proof, publicSignals } = await prover.fullProve(inputs);
const calldata = solidityCalldata(proof, publicSignals);
console.log(calldata[3]); // [33n]
prover.dispose();
