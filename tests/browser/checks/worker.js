// That witnesses are computed in a worker, which is the only way to end one that loops for ever.

import { assert } from 'chai';
import { calculateWitness } from 'primeshade/groth16';
import { fixture, fromBytes } from '../support.js';

/** Deno and Bun cannot interrupt wasm, and Bun waits for it before it exits. So there the circuit ends after some seconds. */
const ENDLESS_INPUT = { x: 'Deno' in globalThis || 'Bun' in globalThis ? -(2 ** 28) : 2 };

/** Aborts an endless witness once it has logged its line and its progress has risen three times. That ends its worker. */
export async function checkEndless() {
  const [wasm, aborting, fractions, lines] = [await fixture('endless.wasm'), new AbortController(), new Set(), []];
  const onProgress = ({ stage, fraction }) => {
    if (stage === 'witness' && lines.length > 0 && fractions.add(fraction).size > 3) aborting.abort('stop');
  };
  const options = { signal: aborting.signal, onProgress, onLog: (line) => lines.push(line) };
  assert.equal(await calculateWitness(wasm, ENDLESS_INPUT, options).catch((reason) => reason), 'stop');
  assert.deepEqual(lines, ['counting']);
  assert.isBelow(Math.max(...fractions), 1);
}

export async function checkEnding() {
  const wtns = await calculateWitness(await fixture('endless.wasm'), { x: 1 });
  assert.deepEqual(fromBytes(wtns.subarray(76), 32), [1n, 1n]);
}
