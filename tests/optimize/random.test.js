// Random circuits against their originals. `SEEDS=100-200` runs others.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { IS_FULL } from '../tier.js';
import { assertAgree, compiled, edgeValues, PRIMES } from './compare.js';
import { randomCircuit, randomInputs, seededRandom } from './random-circuit.js';

const [first, end] = process.env.SEEDS?.split('-').map(Number) ?? [0, IS_FULL ? 48 : 12];
/** The first calls its host's handler at once on a failure. The second computes a logged expression in one cell. */
const OLD_COMPILERS = ['circom-2.0.3', 'circom-2.1.0'];
const RUNS = 20;
const counts = { witnesses: 0, failures: 0, fullyOptimised: 0 };

for (let seed = first; seed < end; seed++) {
  const [isWild, isOld, prime] = [seed % 3 === 2, seed % 4 === 3, seed % 4 === 1 ? 'bls12381' : 'bn128'];
  test(`random circuit ${seed}`, async () => {
    const options = isOld
      ? { compiler: OLD_COMPILERS[(seed >> 2) % 2] }
      : { flags: ['--prime', prime, `--O${seed % 3}`] };
    const circuit = await compiled(`random-${seed}`, randomCircuit(seed, { isWild, isOld }), options);
    counts.fullyOptimised += circuit.bailOuts.length === 0;
    const random = seededRandom(`inputs ${seed}`);
    for (let run = 0; run < RUNS; run++) {
      const failure = await assertAgree(circuit, randomInputs(random, edgeValues(PRIMES[prime])));
      counts[failure ? 'failures' : 'witnesses']++;
    }
  });
}

test('those runs gave witnesses and failures, and many had no original code to fall back on', (t) => {
  t.diagnostic(JSON.stringify(counts));
  assert(counts.witnesses > counts.failures && counts.failures > 0 && counts.fullyOptimised >= (end - first) / 3);
});
