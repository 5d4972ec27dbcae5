// `primeshade optimize`.

import { readFileSync, statSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { messageOf, PrimeshadeError } from '../errors.js';
import { CircomInstance, WHOLE_WITNESS_EXPORT } from '../formats/circom-instance.js';
import { type Signals, signalsOf } from '../formats/inputs.js';
import runtime from '../generated/runtime-module.js';
import { optimizeCircuit } from '../generated/tools-glue.js';
import { inputStats, readJson } from './inputs.js';
import { writing } from './outputs.js';
import { loadTools } from './tools.js';

const MOST_MIB = 512;

function readCircuit(path: string): Buffer<ArrayBuffer> {
  if (inputStats(path).size <= MOST_MIB * 2 ** 20) return readFileSync(path);
  throw new PrimeshadeError('too-large', `${path} has more than ${MOST_MIB} MiB; expected a circuit of less`);
}

/** With the two paths the wrong way round, the original would be lost. So only an optimised circuit is replaced. */
function checkReplaceable(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0 || readCircuit(path).includes(WHOLE_WITNESS_EXPORT)) return;
  const message = `${path} exists and is not an optimised circuit; expected the file to write as the last argument`;
  throw new PrimeshadeError('invalid-input', message);
}

function optimizeInWasm(original: Uint8Array): ReturnType<typeof optimizeCircuit> {
  try {
    return optimizeCircuit(original, gunzipSync(Buffer.from(runtime, 'base64')));
  } catch (cause) {
    if (cause instanceof PrimeshadeError) throw cause;
    // Rust traps when its memory or its stack is full.
    const message = `the optimiser stopped (${messageOf(cause)}); expected a circuit that it can hold in 4 GiB`;
    throw new PrimeshadeError('too-large', message, { cause });
  }
}

/** A circuit's witness and logs for some inputs, and the time from its bytes to those. */
async function timedRun(wasm: Uint8Array<ArrayBuffer>, signals: Signals) {
  const [start, lines] = [performance.now(), [] as string[]];
  const instance = await CircomInstance.of(await WebAssembly.compile(wasm));
  const wtns = instance.witness(signals, (line) => lines.push(line));
  return { wtns, log: lines.join('\n'), time: `${(performance.now() - start).toFixed(1)} ms` };
}

/** Gives a line with both times. Inputs that the original refuses are an error. */
async function compare(original: Uint8Array<ArrayBuffer>, optimised: Uint8Array<ArrayBuffer>, signals: Signals) {
  const differing = (how: string) =>
    new PrimeshadeError('internal', `the optimised circuit ${how}; please report this`);
  const before = await timedRun(original, signals);
  const after = await timedRun(optimised, signals).catch((error) => {
    throw differing(`failed where the original did not (${messageOf(error)})`);
  });
  if (Buffer.compare(before.wtns, after.wtns) !== 0 || before.log !== after.log) throw differing('gave another result');
  return `The witnesses are equal. The original took ${before.time}, and the optimised circuit ${after.time}.`;
}

export async function optimize(source: string, target: string, check?: string): Promise<void> {
  const [original, signals] = [readCircuit(source), check === undefined ? undefined : signalsOf(readJson(check))];
  if (source !== target) checkReplaceable(target);
  await loadTools();
  // These hold the thread, which would keep an interrupt waiting once there is an output to remove. So they run first.
  const { module: optimised, bailOuts, alwaysBailsOut } = optimizeInWasm(original);
  const comparison = signals && (await compare(original, optimised, signals));
  await writing(check === undefined ? [source] : [source, check], [target], async ([output]) =>
    output.write(optimised),
  );

  const [before, after] = [original, optimised].map((bytes) => gzipSync(bytes).length.toLocaleString('en'));
  console.error(`Wrote ${target}: ${after} bytes after gzip, where the original has ${before}`);
  if (bailOuts.length > 0)
    console.error('It keeps the original code, and runs that for inputs that meet one of these:');
  for (const bailOut of bailOuts) console.error(`  ${bailOut}`);
  if (alwaysBailsOut) console.error('Every input does, so this circuit is no faster than the original.');
  if (comparison) console.error(comparison);
}
