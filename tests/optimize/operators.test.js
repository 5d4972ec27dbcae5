// Every operator of circom on each pair of edge values, as inputs and as constants.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAgree, compiled, edgeValues, PRIMES } from './compare.js';

const BINARY = '+ - * / ** << >> & | ^ < > <= >= == != && ||'.split(' ');
const EXPRESSIONS = [
  ...BINARY.map((operator) => `a ${operator} b`),
  ...['\\', '%'].map((operator) => `b == 0 ? 0 : a ${operator} b`),
  ...[
    '-a',
    '~a',
    '!a',
    '(a >> b) & 1',
    'a ? b : 7',
    'a * b + a',
    'b - 3 * a',
    'a * (a - 1)',
    '(b & 1) * ((b & 1) - 1)',
  ],
  // Both operands are one cell, which circom's power gets wrong.
  ...BINARY.map((operator) => `a ${operator} a`),
];

/**
 * Each pair is tried as two inputs, as two constants, and as one of each. A variable that is assigned under a condition is unknown
 * to circom's compiler, so it leaves the constants' results to the wasm.
 */
const sourceFor = (values) => `
  pragma circom 2.0.0;
  function all(a, b) {
    var results[${EXPRESSIONS.length}];
    ${EXPRESSIONS.map((expression, place) => `results[${place}] = ${expression};`).join('\n')}
    return results;
  }
  template Operators(n, count) {
    signal input values[n];
    signal output results[n][n][4][count];
    var constants[n] = [${values}];
    var each[4][count], a, b;
    for (var i = 0; i < n; i++) for (var j = 0; j < n; j++) {
      if (values[0] == 1) { a = constants[i]; b = constants[j]; } else { b = constants[j]; a = constants[i]; }
      each[0] = all(values[i], values[j]);
      each[1] = all(values[i], b);
      each[2] = all(a, values[j]);
      each[3] = all(a, b);
      for (var way = 0; way < 4; way++) for (var k = 0; k < count; k++) results[i][j][way][k] <-- each[way][k];
    }
  }
  component main = Operators(${values.length}, ${EXPRESSIONS.length});`;

test('circom 2.1.0 computes a logged expression in one cell, and each operator that is right so needs no original code', async () => {
  const logged = '+ - * & | ^ < > <= >= == != && ||'
    .split(' ')
    .flatMap((operator) => [`(a + 0) ${operator} b`, `a ${operator} (b * b)`, `(a - b) ${operator} (a * b)`]);
  const logs = [...logged, '-(a * b)', '~(a * b)', '!(a * b)'].map((expression) => `log(${expression});`);
  const source = `pragma circom 2.0.0; template Logs() { signal input a; signal input b; ${logs.join(' ')} } component main = Logs();`;
  const [circuit, values] = [await compiled('logs', source, { compiler: 'circom-2.1.0' }), edgeValues(PRIMES.bn128)];
  assert.deepEqual(circuit.bailOuts, []);
  for (const a of values)
    for (const b of [0n, 3n, 2n ** 31n, values.at(-1), 5n ** 100n]) await assertAgree(circuit, { a, b });
});

for (const [prime, r] of Object.entries(PRIMES)) {
  test(`every operator on ${prime}`, async () => {
    const values = edgeValues(r);
    const circuit = await compiled(`operators-${prime}`, sourceFor(values), { flags: ['--prime', prime, '--O0'] });
    assert.deepEqual(circuit.bailOuts, []);
    assert.equal(await assertAgree(circuit, { values }), undefined);
    // Shifts by each whole word, and by the lengths of the primes, either way.
    const counts = [63n, 64n, 128n, 192n, 255n, 256n].flatMap((count) => [count, r - count]);
    const others = [...counts, r - 253n, r - 254n, 2n ** 253n + 1n, r - 2n ** 64n, 7n ** 88n, 2n ** 62n - 1n];
    assert.equal(await assertAgree(circuit, { values: others }), undefined);
  });
}
