// Inputs, and the BigInt arithmetic that checks results.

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

/** 1, c, c², … as little-endian elements of `size` bytes, a multiple of 8. */
export function geometricSeries(ratio: bigint, count: number, size: number, modulus: bigint): Uint8Array<ArrayBuffer> {
  const words = new BigUint64Array((count * size) / 8);
  for (let place = 0, term = 1n; place < words.length; term = (term * ratio) % modulus) {
    for (let rest = term, end = place + size / 8; place < end; rest >>= 64n) words[place++] = rest;
  }
  return new Uint8Array(words.buffer);
}

/** Little-endian, and below the modulus of `bn254.fr`, as ffjavascript and a witness need. */
export function bn254Elements(seed: number, count: number): Uint8Array {
  return randomBytes(seed, 32 * count).map((byte, place) => (place % 32 === 31 ? byte & 0x2f : byte));
}
