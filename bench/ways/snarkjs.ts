import { groth16, wtns } from 'snarkjs';
import type { Way } from './way.js';

const download = async (url: string) => new Uint8Array(await (await fetch(url)).arrayBuffer());

/** snarkjs would fetch the key only after the witness. This fetches both files at once, which is its best case. */
export const prove: Way = async ({ inputs, wasm, zkey }) => {
  const [circuit, key, witness] = [download(wasm), download(zkey), { type: 'mem', data: new Uint8Array() }];
  await wtns.calculate(inputs, await circuit, witness);
  return groth16.prove(await key, witness.data);
};
