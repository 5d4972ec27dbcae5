// Published circuits against their originals, and proofs from the optimised ones.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { groth16 } from 'snarkjs';
import { INPUTS } from '../../bench/circuits/inputs.js';
import { ROOT } from '../../scripts/lib/shell.js';
import { SKIP_IF_QUICK } from '../tier.js';
import { assertAgree, compiled, edgeValues, optimised, PRIMES } from './compare.js';
import { seededRandom } from './random-circuit.js';

const EDGES = edgeValues(PRIMES.bn128);
const FLAGS = { flags: ['-l', 'node_modules'] };
const text = (path) => readFileSync(`${ROOT}/${path}`, 'utf8');
const fixture = (name) => optimised(name, `build/fixtures/${name}.wasm`);

after(() => globalThis.curve_bn128?.terminate());

/** Runs the inputs, and then copies in which one value after another is an edge value or a random one. */
async function assertAgreeAround(circuit, inputs, runs) {
  assert.equal(await assertAgree(circuit, inputs), undefined);
  const random = seededRandom(circuit.name);
  for (let run = 0; run < runs; run++) {
    const name = random.pick(Object.keys(inputs));
    const values = [inputs[name]].flat(9);
    values[random.below(values.length)] = run % 3 === 2 ? random.bits(1 + random.below(253)) : random.pick(EDGES);
    await assertAgree(circuit, { ...inputs, [name]: values });
  }
}

function assertSmallAndWhole({ fast, bailOuts }) {
  const runtime = new Proxy({}, { get: () => () => {} });
  const wires = new WebAssembly.Instance(new WebAssembly.Module(fast), { runtime }).exports.getWitnessSize();
  assert.deepEqual(bailOuts, []);
  assert(gzipSync(fast).length <= 150_000 + 4 * wires, `${gzipSync(fast).length} bytes for ${wires} wires`);
}

test("Semaphore's circuit, with which unmodified snarkjs then proves", async () => {
  const [circuit, path] = [await fixture('semaphore-32'), 'build/fixtures/semaphore-32'];
  const inputs = JSON.parse(text(`${path}.input.json`));
  assertSmallAndWhole(circuit);
  await assertAgreeAround(circuit, inputs, 20);
  const { proof, publicSignals } = await groth16.fullProve(inputs, circuit.fast, `${ROOT}/${path}.zkey`);
  assert(await groth16.verify(JSON.parse(text(`${path}.json`)), publicSignals, proof));
});

test("Privacy Pools' withdrawal", async () => {
  const circuit = await optimised(
    'withdraw',
    'node_modules/@fatsolutions/privacy-pools-core-circuits/artifacts/withdraw.wasm',
  );
  assertSmallAndWhole(circuit);
  await assertAgreeAround(circuit, await INPUTS.withdraw(), 12);
});

test('arrays, buses and logs, in both fields and from old compilers', async () => {
  const arrays = { secret: 3, matrix: [20, 7, 11, 1], bit: 1, divisor: 6 };
  const buses = { lines: [1, 2, 3, 4, 5, 6, 1, 2, 4, 4, 5, 7], grid: [8, 9, 10, 11], origin: [12, 13] };
  for (const name of ['bls12_381-arrays', 'old-arrays']) await assertAgreeAround(await fixture(name), arrays, 30);
  await assertAgreeAround(await fixture('bn254-buses'), buses, 10);
});

test('a circuit that imports printDebug, as those of circom 2.2.0 do', async () => {
  // npm has no build of that version. So this renames an import that the circuit never calls, and shortens their section.
  const wasm = readFileSync(`${ROOT}/build/circuit.wasm`, 'latin1');
  const renamed = wasm.replace('\x12writeBufferMessage', '\x0aprintDebug').replace('\x02\x72\x04', '\x02\x6a\x04');
  writeFileSync(`${ROOT}/build/debug.wasm`, renamed, 'latin1');
  const circuit = await optimised('debug', 'build/debug.wasm');
  const imports = ({ original, fast }) =>
    [original, fast].map((bytes) => WebAssembly.Module.imports(new WebAssembly.Module(bytes)));
  assert.deepEqual(...imports(circuit));
  await assertAgreeAround(circuit, { a: 3, b: 11 }, 3);
});

test("ZK Email's long division, with divisors of every length, and circomlib's square root", async () => {
  const source = `pragma circom 2.1.6;
    include "@zk-email/circuits/lib/fp.circom";
    include "circomlib/circuits/pointbits.circom";
    template Main() {
      signal input a[3], b[3], modulus[3];
      signal output product[3] <== FpMul(121, 3)(a, b, modulus);
      signal output root <-- sqrt(a[0] * b[1]);
    }
    component main = Main();`;
  const [circuit, random] = [await compiled('division', source, FLAGS), seededRandom('division')];
  assertSmallAndWhole(circuit);
  const number = (limbs, bits) => [0, 1, 2].map((limb) => (limb < limbs ? random.bits(bits) : 0n));
  for (const limbs of [0, 1, 2, 3]) {
    const inputs = { a: number(limbs, 100), b: number(limbs, 100), modulus: number(limbs, 121) };
    if (limbs === 3) await assertAgreeAround(circuit, inputs, 30);
    else await assertAgree(circuit, inputs);
  }
});

for (const name of ['sha256', 'rsa', 'eddsa', 'pedersen', 'smt', 'keccak', 'regex', 'email']) {
  test(`the benchmark's circuit ${name}`, { skip: name !== 'eddsa' && SKIP_IF_QUICK }, async () => {
    const circuit = await compiled(name, text(`bench/circuits/${name}.circom`), FLAGS);
    assertSmallAndWhole(circuit);
    await assertAgreeAround(circuit, await INPUTS[name](), 6);
  });
}
