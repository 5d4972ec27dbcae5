import { createContext } from 'primeshade';
import { loadKzg } from 'primeshade/kzg';

const gpu = await createContext();
const kzg = await loadKzg(gpu, 'trusted_setup.txt');

// 4,096 big-endian elements, each below the modulus.
const blob = new Uint8Array(131_072).fill(7);

// `prepared` is also a `kzg` object for viem or ethers.
const prepared = await kzg.prepare([blob]);
const [{ commitment, proof, cellProofs }] = prepared.sidecars;
const isValid = await kzg.verifyBlobKzgProof(blob, commitment, proof);
console.log([isValid, cellProofs.length]); // [true, 128]
