// A compiled circuit.

import { abortable } from '../abort.js';
import { tagOf } from '../arguments.js';
import { messageOf, PrimeshadeError, wasmForbidden } from '../errors.js';
import { SourceFile } from '../files/source.js';
import type { KeyShape } from '../generated/glue.js';
import type { Job } from '../task.js';
import { computeWitness, prepareWorker } from '../witness/pool.js';
import { CircomInstance, type OnLog, REQUIRED_EXPORTS } from './circom-instance.js';
import type { Signals } from './inputs.js';

export type CircuitFile = SourceFile | WebAssembly.Module;

/** In milliseconds. */
const PROGRESS_INTERVAL = 50;
const [WIRES_PER_MS, OPTIMISED_WIRES_PER_MS] = [1000, 20_000];

const refusal = (cause: string): PrimeshadeError => new PrimeshadeError('invalid-input', `the .wasm file ${cause}`);

export function circuitFile(wasm: unknown): CircuitFile {
  return tagOf(wasm) === 'WebAssembly.Module' ? (wasm as WebAssembly.Module) : SourceFile.of('wasm', wasm);
}

export class Circuit {
  readonly #module: WebAssembly.Module;
  readonly #shape: { modulus: bigint; signals: number };
  /** A guess at a witness's time, in milliseconds. */
  readonly #expectedTime: number;

  private constructor(module: WebAssembly.Module, { modulus, signals, isOptimised }: CircomInstance) {
    this.#module = module;
    this.#shape = { modulus, signals };
    this.#expectedTime = PROGRESS_INTERVAL + signals / (isOptimised ? OPTIMISED_WIRES_PER_MS : WIRES_PER_MS);
  }

  static async load(file: CircuitFile, job: Job): Promise<Circuit> {
    prepareWorker();
    const start = async (module: WebAssembly.Module) => new Circuit(module, await CircomInstance.of(checked(module)));
    const circuit = await (file instanceof SourceFile
      ? abortable(job.signal, file.readWhole(job).then(compile).then(start))
      : start(file));
    job.report('compile', 1);
    return circuit;
  }

  /** The error to give if a key is for another circuit, as far as their shapes can tell. */
  mismatch({ curve, modulus: keysModulus, signals: keysSignals }: KeyShape): PrimeshadeError | undefined {
    const { modulus, signals } = this.#shape;
    if (modulus !== BigInt(keysModulus)) return refusal(`is for another curve; expected the key's, ${curve}`);
    if (signals === keysSignals) return undefined;
    return refusal(`has ${signals} signals, so it does not match the key; expected ${keysSignals}`);
  }

  async witness(signals: Signals, onLog: OnLog | undefined, job: Job): Promise<Uint8Array<ArrayBuffer>> {
    job.report('witness', 0);
    // A circuit does not tell how far it has come, so the progress follows the clock. It is a half at the expected time.
    const start = performance.now();
    const tick = () => job.report('witness', 1 / (1 + this.#expectedTime / (performance.now() - start)));
    const timer = setInterval(tick, PROGRESS_INTERVAL);
    const wtns = await computeWitness(this.#module, signals, onLog, job.signal).finally(() => clearInterval(timer));
    job.report('witness', 1);
    return wtns;
  }
}

async function compile(bytes: Uint8Array): Promise<WebAssembly.Module> {
  const start = new TextDecoder().decode(bytes.slice(0, 64)).trim();
  if (!start.startsWith('\0asm')) {
    if (bytes.length === 0) throw refusal('is empty; expected its bytes');
    const what = start.startsWith('<') ? 'looks like an HTML page, as after a failed download' : undefined;
    throw refusal(`${what ?? `starts with ${JSON.stringify(start.slice(0, 4))}`}; expected a WebAssembly module`);
  }
  const source = (tagOf(bytes.buffer) === 'SharedArrayBuffer' ? bytes.slice() : bytes) as BufferSource;
  try {
    return await WebAssembly.compile(source);
  } catch (cause) {
    throw WebAssembly.validate(source) ? wasmForbidden(cause) : refusal(`is cut short or damaged: ${messageOf(cause)}`);
  }
}

function checked(module: WebAssembly.Module): WebAssembly.Module {
  const names = WebAssembly.Module.exports(module).map(({ name }) => name);
  if (REQUIRED_EXPORTS.every((name) => names.includes(name))) return module;
  const imports = WebAssembly.Module.imports(module).map(({ module, name }) => `${module}.${name}`);
  const isCircom1 = imports.includes('env.memory') && !names.includes('getVersion');
  throw refusal(`${isCircom1 ? 'looks like one from circom 1' : 'is no circuit'}; expected one from circom 2's --wasm`);
}
