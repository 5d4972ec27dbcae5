// The interface of circom 2's wasm.
//
// Field elements cross through a few words of its memory. It knows an input by the 64-bit FNV-1a hash of its name, and
// computes the whole witness when it is given the last value.

import { messageOf, PrimeshadeError } from '../errors.js';
import { inputNamed, type Signals } from './inputs.js';

/** Only a circuit from `primeshade optimize` has it. */
export const WHOLE_WITNESS_EXPORT = 'getWitnessStart';

interface Exports {
  memory: WebAssembly.Memory;
  getSharedRWMemoryStart(): number;
  getFieldNumLen32(): number;
  getRawPrime(): void;
  getWitnessSize(): number;
  getInputSize(): number;
  /** Not before circom 2.0.4. */
  getInputSignalSize?(high: number, low: number): number;
  /** The same, in an optimised circuit from any version. */
  getInputSignalCount?(high: number, low: number): number;
  init(sanityCheck: number): void;
  setInputSignal(high: number, low: number, index: number): void;
  getWitness(index: number): void;
  getMessageChar(): number;
  /** The address of all the witness's values. */
  [WHOLE_WITNESS_EXPORT]?(): number;
}

export const REQUIRED_EXPORTS = [
  'memory',
  'getSharedRWMemoryStart',
  'getFieldNumLen32',
  'getRawPrime',
  'getWitnessSize',
  'getInputSize',
  'init',
  'setInputSignal',
  'getWitness',
  'getMessageChar',
] satisfies (keyof Exports)[];

export type OnLog = (line: string) => void;

const FAILED_ASSERT = 4;
const OUT_OF_MEMORY = 5;
/** A chain of templates can be long, and its start says the most. */
const MOST_SHOWN_TEMPLATES = 8;

const refusal = (message: string): PrimeshadeError => new PrimeshadeError('invalid-input', message);

/** The inputs' names or lengths are not the circuit's, as when either is from before an update. */
export class OtherInputs extends PrimeshadeError {
  constructor(message: string) {
    super('invalid-input', message);
  }
}

/** It computes one witness, since it would keep that one's secrets and leak memory after a failure. */
export class CircomInstance {
  #wasm!: Exports;
  #onLog: OnLog = () => {};
  readonly #line: string[] = [];
  readonly #errors: string[] = [];

  static async of(module: WebAssembly.Module): Promise<CircomInstance> {
    const instance = new CircomInstance();
    // An older circom logs one value at a time, with no end of line.
    const hasLines = WebAssembly.Module.imports(module).some(({ name }) => name === 'writeBufferMessage');
    const runtime = {
      exceptionHandler: (code: number) => instance.#fail(code),
      printErrorMessage: () => instance.#errors.push(instance.#message()),
      writeBufferMessage: () => instance.#log(instance.#message()),
      // Only circom 2.2.0 imports this, for debugging the compiler itself.
      printDebug() {},
      showSharedRWMemory() {
        instance.#log(String(instance.#sharedValue()));
        if (!hasLines) instance.#log('\n');
      },
    };
    try {
      instance.#wasm = (await WebAssembly.instantiate(module, { runtime })).exports as unknown as Exports;
      if (instance.modulus < 2n || !(instance.signals > 0)) throw new TypeError('it has no field or no signals');
    } catch (cause) {
      const code = cause instanceof RangeError && !instance.#wasm ? 'out-of-memory' : 'invalid-input';
      throw new PrimeshadeError(code, `the circuit's wasm did not start: ${messageOf(cause)}`, { cause });
    }
    return instance;
  }

  /** The count of values in a witness. */
  get signals(): number {
    return this.#wasm.getWitnessSize();
  }

  get isOptimised(): boolean {
    return WHOLE_WITNESS_EXPORT in this.#wasm;
  }

  get modulus(): bigint {
    this.#wasm.getRawPrime();
    return this.#sharedValue();
  }

  /** The `.wtns` file. Afterwards the instance's memory is all zeros. */
  witness(signals: Signals, onLog: OnLog | undefined): Uint8Array<ArrayBuffer> {
    const fromOnLog: unknown[] = [];
    this.#onLog = (line) => {
      try {
        onLog?.(line);
      } catch (error) {
        fromOnLog.push(error);
        throw error;
      }
    };
    try {
      this.#run(signals);
      return this.#witnessFile();
    } catch (cause) {
      if (cause instanceof PrimeshadeError || fromOnLog.includes(cause)) throw cause;
      throw new PrimeshadeError('invalid-input', `the circuit failed on these inputs: ${messageOf(cause)}`, { cause });
    } finally {
      // An error's stack can keep the instance alive.
      new Uint8Array(this.#wasm.memory.buffer).fill(0);
    }
  }

  #run(signals: Signals): void {
    const [wasm, { modulus }] = [this.#wasm, this];
    const named = Array.from(signals, ([name, values]) => ({ name, values, hash: hashOf(name) }));
    const sizeOf = wasm.getInputSignalSize ?? wasm.getInputSignalCount ?? this.#sizesFromTable();
    let given = 0;
    for (const { name, values, hash } of named) {
      const size = Math.max(0, sizeOf(...hash));
      given += values.length;
      if (size === values.length) continue;
      if (size === 0)
        throw new OtherInputs(`${inputNamed(name)} is unknown; expected one of the circuit's input signals`);
      throw new OtherInputs(`${inputNamed(name)} has ${values.length} values; expected ${size}`);
    }
    if (given !== wasm.getInputSize()) {
      // The wasm has only the names' hashes.
      throw new OtherInputs(
        `an input signal is missing: the count of values is ${given}; expected ${wasm.getInputSize()}`,
      );
    }

    wasm.init(0);
    const shared = this.#sharedWords();
    for (const { values, hash } of named) {
      const [high, low] = hash;
      values.forEach((value, index) => {
        let rest = value >= 0n && value < modulus ? value : ((value % modulus) + modulus) % modulus;
        shared.fill(0);
        for (let place = 0; rest > 0n; place++, rest >>= 32n) shared[place] = Number(rest & 0xffffffffn);
        wasm.setInputSignal(high, low, index);
      });
    }
  }

  /**
   * circom 2.0.3 lets a value past a signal's end overwrite the next signal, so sizes must come from its table of
   * inputs. That follows the shared words and 8 more bytes, and has 256 rows of a hash and a position.
   */
  #sizesFromTable(): (high: number, low: number) => number {
    const shared = this.#sharedWords();
    const table = new Uint32Array(shared.buffer, shared.byteOffset + shared.byteLength + 8, 3 * 256);
    const rows = Array.from({ length: 256 }, (_, row) => table.subarray(3 * row, 3 * row + 3))
      .map(([low, high, position = 0]) => ({ low, high, position }))
      .filter(({ low, high }) => low || high)
      .sort((a, b) => a.position - b.position);
    const end = (rows[0]?.position ?? 0) + this.#wasm.getInputSize();
    const sizes = rows.map(({ position }, row) => (rows[row + 1]?.position ?? end) - position);
    return (high, low) => sizes[rows.findIndex((row) => row.high === high && row.low === low)] ?? 0;
  }

  /** Version 2 of the format: a section with the field and the count, and one with the plain values. */
  #witnessFile(): Uint8Array<ArrayBuffer> {
    const [wasm, shared, count] = [this.#wasm, this.#sharedWords(), this.signals];
    const size = shared.byteLength;
    wasm.getRawPrime();
    // Its first word spells "wtns", and each section's length has two words.
    const header = [0x736e7477, 2, 2, 1, size + 8, 0, size, ...shared, count, 2, count * size, 0];
    const file = new Uint32Array(header.length + count * shared.length);
    file.set(header);
    const start = wasm[WHOLE_WITNESS_EXPORT]?.();
    if (start !== undefined) {
      file.set(new Uint32Array(wasm.memory.buffer, start >>> 0, count * shared.length), header.length);
    } else {
      for (let signal = 0, place = header.length; signal < count; signal++) {
        wasm.getWitness(signal);
        for (let word = 0; word < shared.length; word++) file[place++] = shared[word] as number;
      }
    }
    return new Uint8Array(file.buffer);
  }

  /** Valid until the memory grows, which it does only while the circuit runs. */
  #sharedWords(): Uint32Array {
    return new Uint32Array(
      this.#wasm.memory.buffer,
      this.#wasm.getSharedRWMemoryStart(),
      this.#wasm.getFieldNumLen32(),
    );
  }

  #sharedValue(): bigint {
    return this.#sharedWords().reduceRight((value, word) => (value << 32n) | BigInt(word), 0n);
  }

  #message(): string {
    const bytes: number[] = [];
    for (let byte = this.#wasm.getMessageChar(); byte !== 0; byte = this.#wasm.getMessageChar()) bytes.push(byte);
    return new TextDecoder().decode(Uint8Array.from(bytes));
  }

  #log(item: string): void {
    if (item !== '\n') this.#line.push(item);
    else this.#onLog(this.#line.splice(0).join(' '));
  }

  #fail(code: number): never {
    const places = [...this.#errors, this.#message()].filter(Boolean).slice(0, MOST_SHOWN_TEMPLATES).join('; ');
    if (code === OUT_OF_MEMORY) throw new PrimeshadeError('out-of-memory', "the circuit's wasm ran out of memory");
    const what =
      code === FAILED_ASSERT ? 'the inputs fail an assert or a constraint' : `the circuit gave error ${code}`;
    throw refusal(places ? `${what}: ${places}` : what);
  }
}

/** The high and the low word. */
function hashOf(name: string): [number, number] {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(name)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return [Number(hash >> 32n), Number(hash & 0xffffffffn)];
}
