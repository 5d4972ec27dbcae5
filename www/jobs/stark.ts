// A whole STARK of the chain (x, y) → (x³ + y, x). This entry point has its own wasm, and opens its own device.

import type { Diagnostic } from 'primeshade';
import { defineAir, loadStark, verifyStark } from 'primeshade/plonky3';
import { timeCalls, timed, verify } from '../../harness/measure.js';
import type { OnUpdate } from '../messages.js';
import type { Times } from './times.js';

const P = 2n ** 31n - 2n ** 24n + 1n;

interface Outcome extends Times {
  air: string;
  /** The public value. */
  end: bigint;
  proof: Uint8Array<ArrayBuffer>;
  verifyMs: number;
  diagnostics: Diagnostic[];
}

const chainAir = (): string =>
  defineAir({ field: 'koalabear', columns: 2, publicValues: 1 }, ({ row, next, publicValues, ...where }) => {
    const [x, y, nextX, nextY, end] = [...row, ...next, ...publicValues];
    if (!(x && y && nextX && nextY && end)) throw new Error('the AIR lacks a variable');
    return [
      where.isFirstRow.mul(x.sub(1n)),
      where.isTransition.mul(nextX.sub(x.mul(x).mul(x).add(y))),
      where.isTransition.mul(nextY.sub(x)),
      where.isLastRow.mul(x.sub(end)),
    ];
  });

function chainTrace(rows: number): Uint32Array {
  const trace = new Uint32Array(2 * rows);
  for (let row = 0, x = 1n, y = 7n; row < rows; row++, [x, y] = [(x ** 3n + y) % P, x]) {
    trace.set([Number(x), Number(y)], 2 * row);
  }
  return trace;
}

export async function run(
  { rows, ...options }: { rows: number; hash: 'poseidon2' | 'blake3'; hiding: boolean },
  report: OnUpdate,
): Promise<Outcome> {
  report({ text: 'Making the trace…', fraction: 0 });
  const [air, trace] = [chainAir(), chainTrace(rows)];
  const end = BigInt(trace.at(-2) ?? 0);

  report({ text: 'Compiling the kernels, and proving…', fraction: 0.1 });
  const [loaded, loadMs] = await timed(() => loadStark(air, options));
  using stark = loaded;
  const prove = () => stark.prove(trace, [end], { verify: false });
  const [proof, proveMs] = await timed(prove);

  report({ text: 'Verifying, and timing…', fraction: 0.7 });
  const holdsFor = (last: bigint) => verifyStark(air, proof, [last], { ...options, rows });
  const [isValid, verifyMs] = await timed(() => holdsFor(end));
  verify(isValid && !(await holdsFor((end + 1n) % P)), 'the GPU');
  const laterMs = await timeCalls(prove);
  return { air, end, proof, firstMs: loadMs + proveMs, laterMs, verifyMs, diagnostics: stark.diagnostics };
}
