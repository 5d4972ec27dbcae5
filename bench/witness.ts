// One page's witnesses, from a circuit's bytes to the `.wtns` file.

import { calculateWitness } from 'primeshade/groth16';
import { type Timing, timeCalls, timed, verify } from '../harness/measure.js';
import { sleep, watchThread } from './thread.js';

export interface Witnesses {
  /** The page's first, in milliseconds, with the start of the worker and the circuit's compilation. */
  first: number;
  warm: Timing;
  /** How long the page's thread was held meanwhile. */
  held: string;
  wires: number;
}

const OPEN_BEFORE_MS = 700;
const WARM_UP_MS = 300;
const SAMPLING_MS = 300;
/** The headers of a `.wtns` file, and each value. */
const [HEADER_BYTES, VALUE_BYTES] = [76, 32];

/** `ending` is that of the circuit's file, which may be the optimised one. */
export async function witnesses(circuit: string, ending: string): Promise<Witnesses> {
  const file = (ending: string) => fetch(`/circuits/${circuit}.${ending}`);
  const wasm = new Uint8Array(await (await file(ending)).arrayBuffer());
  const [inputs] = await Promise.all([(await file('input.json')).json(), sleep(OPEN_BEFORE_MS)]);
  const calculate = () => calculateWitness(wasm, inputs);

  const stopWatching = watchThread();
  const [wtns, first] = await timed(calculate);
  const held = await stopWatching();
  for (const start = performance.now(); performance.now() - start < WARM_UP_MS; ) await calculate();
  const warm = await timeCalls(calculate, 1, SAMPLING_MS);

  // snarkjs wrote it, from the original circuit.
  const expected = new Uint8Array(await (await file('wtns')).arrayBuffer());
  verify(wtns.length === expected.length && wtns.every((byte, place) => byte === expected[place]), 'a circuit');
  return { first, warm, held, wires: (wtns.length - HEADER_BYTES) / VALUE_BYTES };
}
