// Semaphore's published files, and a made-up member of a made-up group.

import type { CircuitInputs, VerificationKey } from 'primeshade/groth16';
import { download, downloadJson } from './downloads.js';

export interface Semaphore {
  zkey: Uint8Array<ArrayBuffer>;
  wasm: Uint8Array<ArrayBuffer>;
  verificationKey: VerificationKey;
  member: CircuitInputs;
}

/** Of 248 bits, which is below the order that Semaphore's secrets must be below. */
const randomValue = (): bigint =>
  crypto.getRandomValues(new Uint8Array(31)).reduce((value, byte) => value * 256n + BigInt(byte), 0n);

export async function downloadSemaphore(depth: number): Promise<Semaphore> {
  const [zkey, wasm, verificationKey] = await Promise.all([
    download(`semaphore-${depth}.zkey`),
    download(`semaphore-${depth}.wasm`),
    downloadJson<VerificationKey>(`semaphore-${depth}.json`),
  ]);
  const member = {
    secret: randomValue(),
    merkleProofLength: depth,
    merkleProofIndex: randomValue() % 2n ** BigInt(depth),
    merkleProofSiblings: Array.from({ length: depth }, randomValue),
    message: 1,
    scope: 1,
  };
  return { zkey, wasm, verificationKey, member };
}
