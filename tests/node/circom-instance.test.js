// A module that has the exports of a circuit, but does not behave as one.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { CircomInstance } from '../../dist/formats/circom-instance.js';
import { signalsOf } from '../../dist/formats/inputs.js';
import { ROOT } from '../../scripts/lib/shell.js';

const NAMES = [
  'getFieldNumLen32',
  'getSharedRWMemoryStart',
  'getWitnessSize',
  'getInputSize',
  'getRawPrime',
  'getVersion',
];
const module = await WebAssembly.compile(readFileSync(`${ROOT}/build/fixtures/bn254-arrays.wasm`));
const signals = signalsOf({ secret: 3, matrix: [20, 7, 11, 1], bit: 1, divisor: 6 });

test('a circuit whose exports are mixed up gives typed errors', async (t) => {
  const [{ instantiate }, codes] = [WebAssembly, new Set()];
  for (const [first, second] of NAMES.flatMap((first) => NAMES.map((second) => [first, second]))) {
    t.mock.method(WebAssembly, 'instantiate', async (...args) => {
      const { exports } = await instantiate(...args);
      return { exports: { ...exports, [first]: exports[second] } };
    });
    const running = CircomInstance.of(module).then((instance) => instance.witness(signals));
    await running.catch((error) => codes.add(error.code ?? error.stack));
  }
  assert.deepEqual([...codes], ['invalid-input']);
});
