// What the suites for createGroth16 share.

import { assert } from 'chai';
import { createGroth16 } from 'primeshade/groth16';
import * as snarkjs from 'snarkjs';
import { ARRAYS_INPUTS, ARRAYS_SIGNALS, json } from '../files.js';
import { wrap } from '../inject.js';
import { gpu } from '../shared-context.js';
import { fixture } from '../support.js';
import { assertVerifies } from './snarkjs.js';

export const [zkey, wasm, busesKey, busesWasm, blsKey, blsWasm, pastKey, pastWitness] = await Promise.all(
  ['bn254-arrays', 'bn254-buses', 'bls12_381-arrays']
    .flatMap((name) => [`${name}.zkey`, `${name}.wasm`])
    .concat('bn254-past.zkey', 'bn254-past.wtns')
    .map(fixture),
);
export const verificationKey = await json('bn254-arrays.json');
export const URLS = ['/served/wasm', '/served/zkey'];

/** A fallback to snarkjs, which lists the arguments of its proofs. */
export function spyFallback() {
  const prove = (...args) => fallback.calls.push(args) && snarkjs.groth16.prove(...args);
  const fallback = Object.assign(async () => ({ groth16: { prove } }), { calls: [] });
  return fallback;
}

/** With this count of cores, the fallback is expected to take minutes. */
export const VERY_SLOW = 1e-9;

/** Only the library's estimate sees the count. snarkjs has started its workers by then. */
export async function withCores(count) {
  await snarkjs.curves.getCurveFromName('bn128');
  Object.defineProperty(navigator, 'hardwareConcurrency', { value: count, configurable: true });
  return { [Symbol.dispose]: () => delete navigator.hardwareConcurrency };
}

export const withoutGpu = () => wrap(GPU.prototype, 'requestAdapter', async () => null);
export const countsOf = ({ stats }) => [stats.gpuProofs, stats.cpuProofs];

export async function assertProves(groth16, circuit = URLS[0], key = URLS[1]) {
  const proved = await groth16.fullProve(ARRAYS_INPUTS, circuit, key);
  assert.deepEqual(proved.publicSignals, ARRAYS_SIGNALS);
  await assertVerifies(zkey, proved);
}

/** With kernels that are ready. */
export async function warm(options) {
  using loader = createGroth16({ context: options?.context ?? gpu });
  await loader.preload(wasm, zkey);
  return createGroth16({ context: gpu, ...options });
}
