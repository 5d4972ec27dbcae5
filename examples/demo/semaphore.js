import { createContext } from 'primeshade';
import { loadProver, verify } from 'primeshade/groth16';

// The files are in @zk-kit/semaphore-artifacts.
const depth = 1;
const gpu = await createContext();
const prover = await loadProver(gpu, `semaphore-${depth}.zkey`, {
  wasm: `semaphore-${depth}.wasm`,
});

const { proof, publicSignals } = await prover.fullProve({
  secret: 1234n,
  merkleProofLength: depth,
  merkleProofIndex: 0,
  merkleProofSiblings: Array(depth).fill(5678n),
  message: 1,
  scope: 1,
});
const key = prover.verificationKey;
console.log(await verify(key, publicSignals, proof)); // true
prover.dispose();
