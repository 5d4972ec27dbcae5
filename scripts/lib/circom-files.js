// Writers of circom's and snarkjs's binary files, for the tests and the benchmark. They run in a browser too.

/**
 * @param {bigint | number} value
 * @param {number} size
 */
export function littleEndian(value, size) {
  const words = new Uint32Array(size / 4);
  for (let place = 0, rest = BigInt(value); rest > 0n; place++, rest >>= 32n) words[place] = Number(rest & 0xffffffffn);
  return new Uint8Array(words.buffer);
}

/** @param {number[]} values */
export const words = (...values) => new Uint8Array(Uint32Array.from(values).buffer);

/** @param {Uint8Array[]} parts */
export function joined(parts) {
  const bytes = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

/**
 * @param {string} kind The file's first four letters.
 * @param {number} version
 * @param {[number, Uint8Array][]} sections
 */
export function container(kind, version, sections) {
  const parts = sections.flatMap(([number, bytes]) => [words(number, bytes.length, 0), bytes]);
  return joined([new TextEncoder().encode(kind), words(version, sections.length), ...parts]);
}

/**
 * @param {bigint} modulus
 * @param {Uint8Array} values Plain and little-endian, 32 bytes each.
 */
export function witnessFile(modulus, values) {
  const header = joined([words(32), littleEndian(modulus, 32), words(values.length / 32)]);
  return container('wtns', 2, [
    [1, header],
    [2, values],
  ]);
}

/**
 * A Groth16 key for BN254, whose α, β, γ and δ are the given points.
 * @param {{ q: bigint, r: bigint }} curve
 * @param {{ signals: number, publicSignals: number, rows: number }} shape
 * @param {Uint8Array[]} fixedPoints α, β in G1, β in G2, γ in G2, δ in G1 and δ in G2.
 * @param {Uint8Array} coefficients
 * @param {Uint8Array[]} points The verifier's, A, B in G1, B in G2, C and H.
 */
export function keyFile({ q, r }, { signals, publicSignals, rows }, fixedPoints, coefficients, [verifier, ...bases]) {
  const moduli = [q, r].flatMap((modulus) => [words(32), littleEndian(modulus, 32)]);
  const header = joined([...moduli, words(signals, publicSignals, rows), ...fixedPoints]);
  const list = joined([words(coefficients.length / 44), coefficients]);
  const sections = [words(1), header, verifier ?? words(), list, ...bases];
  return container(
    'zkey',
    1,
    sections.map((bytes, index) => [index + 1, bytes]),
  );
}
