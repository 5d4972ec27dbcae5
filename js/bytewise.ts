import { invalid } from './arguments.js';
import { drain, inputBytes, makerLike } from './arrays.js';
import type { RawBytewise } from './generated/glue.js';
import { Handles } from './handles.js';

type Results = Promise<Uint8Array<ArrayBuffer>>;

const handles = new Handles<RawBytewise>('Bytewise');

/**
 * Arithmetic in radix 2^8 on big-endian numbers that are packed one after another, with modulus m and
 * R = 2^(8·byteLength). The modular operations refuse an operand that is not below m.
 *
 * This is the textbook form, for comparison with other implementations of it. A `Field` is much faster.
 */
export class Bytewise {
  /** The bytes of one number: the modulus's size, rounded up to whole bytes. */
  readonly byteLength: number;

  /** @internal */
  constructor(raw: RawBytewise) {
    handles.adopt(this, raw);
    this.byteLength = raw.byteLength();
  }

  /** a + b mod R. */
  add(a: Uint8Array, b: Uint8Array): Results {
    return compute(this, 1, a, b);
  }

  /** a − b mod R. */
  sub(a: Uint8Array, b: Uint8Array): Results {
    return compute(this, 2, a, b);
  }

  /** a + b mod m. */
  addMod(a: Uint8Array, b: Uint8Array): Results {
    return compute(this, 3, a, b);
  }

  /** a − b mod m. */
  subMod(a: Uint8Array, b: Uint8Array): Results {
    return compute(this, 4, a, b);
  }

  /** a·b in full, twice as long, computed by rows. */
  mulOperandScanning(a: Uint8Array, b: Uint8Array): Results {
    return compute(this, 5, a, b);
  }

  /** a·b in full, twice as long, computed by columns. */
  mulProductScanning(a: Uint8Array, b: Uint8Array): Results {
    return compute(this, 6, a, b);
  }

  /** a·b/R mod m. */
  montgomeryMul(a: Uint8Array, b: Uint8Array): Results {
    return compute(this, 7, a, b);
  }

  /** r = a + b, and then 1,000 times r += a, r += b, r += r, all mod m. */
  addChain(a: Uint8Array, b: Uint8Array): Results {
    return compute(this, 8, a, b);
  }
}

async function compute(bytewise: Bytewise, opcode: number, a: Uint8Array, b: Uint8Array): Results {
  return drain(handles.of(bytewise).computing(opcode, numbers('a', a), numbers('b', b)), makerLike('a', a));
}

/** Wider classes are refused, as their words are little-endian and the numbers are not. */
function numbers(name: string, data: Uint8Array): Uint8Array {
  if (!ArrayBuffer.isView(data) || data[Symbol.toStringTag] !== 'Uint8Array') {
    throw invalid(name, data, 'a Uint8Array of big-endian numbers');
  }
  return inputBytes(name, data);
}
