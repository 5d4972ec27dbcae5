// Inputs, and the BigInt arithmetic that checks results.

export const GOLDILOCKS = 2n ** 64n - 2n ** 32n + 1n;

export function power(base: bigint, exponent: bigint, modulus: bigint): bigint {
  let result = 1n;
  for (const bit of exponent.toString(2)) result = (result * result * (bit === '1' ? base : 1n)) % modulus;
  return result;
}

/** Seeded bytes (xorshift). The length is a multiple of 4. */
export function randomBytes(seed: number, length: number): Uint8Array<ArrayBuffer> {
  const words = new Uint32Array(length / 4);
  for (let index = 0, state = Math.imul(seed + 1, 0x9e3779b1) | 1; index < words.length; index++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    words[index] = state;
  }
  return new Uint8Array(words.buffer);
}

export function numberAt(bytes: Uint8Array, index: number, size: number, endian = 'little'): bigint {
  const digits = bytes.slice(index * size, (index + 1) * size);
  return (endian === 'big' ? digits : digits.reverse()).reduce((sum, digit) => sum * 256n + BigInt(digit), 0n);
}

/** The first and last indices, and 254 scattered ones. */
export function sampledIndices(count: number): number[] {
  return [count - 1, ...Array.from({ length: 255 }, (_, step) => (step * 2654435761) % count)];
}

/** An index below `count`, a power of two from 2, with its bits reversed. */
export function reversedIndex(index: number, count: number): bigint {
  return BigInt(`0b${[...(index + count).toString(2).slice(1)].reverse().join('')}`);
}

/** Little-endian elements of `size` bytes, which is 4 or a multiple of 8. */
export function bytesOfNumbers(numbers: ArrayLike<bigint>, size: number): Uint8Array<ArrayBuffer> {
  return elementsFrom(numbers.length, size, (index) => numbers[index] ?? 0n);
}

/** The same for numbers that are made one by one, in order. */
export function elementsFrom(count: number, size: number, make: (index: number) => bigint): Uint8Array<ArrayBuffer> {
  const view = new DataView(new ArrayBuffer(count * size));
  for (let index = 0; index < count; index++) {
    let rest = make(index);
    if (size === 4) view.setUint32(4 * index, Number(rest), true);
    else
      for (let place = 0; place < size; place += 8, rest >>= 64n) view.setBigUint64(index * size + place, rest, true);
  }
  return new Uint8Array(view.buffer);
}

/** 1, c, c², … as such elements. */
export function geometricSeries(ratio: bigint, count: number, size: number, modulus: bigint): Uint8Array<ArrayBuffer> {
  let term = 1n;
  return elementsFrom(count, size, (index) => {
    if (index > 0) term = (term * ratio) % modulus;
    return term;
  });
}

/** Little-endian, and below the modulus of `bn254.fr`, as ffjavascript and a witness need. */
export function bn254Elements(seed: number, count: number): Uint8Array {
  return randomBytes(seed, 32 * count).map((byte, place) => (place % 32 === 31 ? byte & 0x2f : byte));
}

/** 4,096 big-endian elements, each below the modulus of `bls12_381.fr`. */
export function randomBlob(seed: number): Uint8Array {
  return randomBytes(seed, 32 * 4096).map((byte, place) => (place % 32 ? byte : byte % 0x73));
}
