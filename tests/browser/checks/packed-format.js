// A reader of packed keys and a writer of their pieces. They follow docs/reference/packed-keys.md, and use none of the package.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { joined, words } from '../../../scripts/lib/circom-files.js';
import { text } from '../files.js';
import { fromBytes, range, toBytes } from '../support.js';

const CRC_TABLE = range(256).map((byte) => range(8).reduce((crc) => (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0), byte));
const crc32 = (bytes, before = 0) =>
  ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 255] ^ (crc >>> 8), ~before) >>> 0;
const wordAt = (bytes, offset) => new DataView(bytes.buffer, bytes.byteOffset).getUint32(offset, true);
const through = (stream, bytes) => new Response(new Blob([bytes]).stream().pipeThrough(stream)).bytes();

export const inflated = (bytes) => through(new DecompressionStream('deflate-raw'), bytes);
export const deflated = (bytes) => through(new CompressionStream('deflate-raw'), bytes);

/** Each piece's `layout`, which is still deflated, and its `numbers`. */
export function piecesOf(file) {
  assert.deepEqual(file.subarray(0, 8), joined([text('pkey'), words(1)]));
  const pieces = [];
  for (let [start, end, crc] = [8, 0, crc32(file.subarray(0, 8))]; start < file.length; start = end + 4) {
    const middle = start + 8 + wordAt(file, start);
    end = middle + wordAt(file, start + 4);
    crc = crc32(file.subarray(start, end), crc);
    assert.equal(wordAt(file, end), crc);
    pieces.push({ layout: file.slice(start + 8, middle), numbers: file.slice(middle, end) });
  }
  return pieces;
}

/** A file whose checksums are right, whatever its pieces hold. */
export function sealed(pieces) {
  const parts = [joined([text('pkey'), words(1)])];
  let crc = crc32(parts[0]);
  for (const { layout, numbers } of pieces) {
    const piece = joined([words(layout.length, numbers.length), layout, numbers]);
    crc = crc32(piece, crc);
    parts.push(piece, words(crc));
  }
  return joined(parts);
}

function coefficientReader() {
  let [row, dictionary] = [0, []];
  const signals = [0, 0];
  const step = (code) => (code % 2 ? -(code + 1) / 2 : code / 2);
  return (layout, numbers, count) => {
    if (dictionary.length >= 2 ** 18) dictionary = [];
    let [place, used] = [0, 0];
    const next = () => (layout[place] < 128 ? layout[place++] : layout[place++] - 128 + 128 * next());
    const coefficients = range(count).flatMap(() => {
      const [first, second, third] = [next(), next(), next()];
      const matrix = first % 2;
      row += step((first - matrix) / 2);
      if (second > 0) signals[matrix] += step(second - 1);
      if (third === 0) dictionary.push(numbers.subarray(32 * used, 32 * ++used));
      return [words(matrix, row, second && signals[matrix]), dictionary.at(third - 1)];
    });
    assert.deepEqual([place, 32 * used], [layout.length, numbers.length]);
    return joined(coefficients);
  };
}

function pointReader({ fields: { Fp, Fp2 }, G1, G2 }, degree) {
  const [size, F, { b }] = [Fp.BYTES, degree === 1 ? Fp : Fp2, (degree === 1 ? G1 : G2).Point.CURVE()];
  const radix = Fp.create(1n << BigInt(8 * size));
  const storedParts = (value) => (degree === 1 ? [value] : [value.c0, value.c1]).map((part) => Fp.mul(part, radix));
  return (bitmap, numbers, count) => {
    const points = new Uint8Array(2 * degree * size * count);
    for (const [index, place] of range(count)
      .filter((place) => (bitmap[place >> 3] >> (place % 8)) & 1)
      .entries()) {
      const bytes = numbers.slice(index * degree * size, (index + 1) * degree * size);
      const sign = BigInt(bytes.at(-1) >> 7);
      bytes[bytes.length - 1] &= 127;
      const parts = fromBytes(bytes, size).map((part) => Fp.div(part, radix));
      const x = degree === 1 ? parts[0] : Fp2.fromBigTuple(parts);
      const root = F.sqrt(F.add(F.mul(F.sqr(x), x), b));
      const y = [root, F.neg(root)].map(storedParts).find((parts) => parts.find(Boolean) % 2n === sign);
      points.set(joined([bytes, toBytes(y, size)]), 2 * degree * size * place);
    }
    return points;
  };
}

/** The items of the `.zkey`'s sections, by their numbers. Section 2 lacks its moduli. */
export async function unpacked(file) {
  const pieces = piecesOf(file);
  const header = pieces.shift().numbers;
  const [curve, coefficients, signals, publicSignals, rows] = range(5).map((index) => wordAt(header, 4 * index));
  const [inG1, inG2] = [1, 2].map((degree) => pointReader([bn254, bls12_381][curve], degree));
  const sections = { 2: header.subarray(8) };
  for (const [number, count, perPiece, read] of [
    [3, publicSignals + 1, 16_384, (_, numbers) => numbers],
    [4, coefficients, 32_768, coefficientReader()],
    [5, signals, 16_384, inG1],
    [7, signals, 16_384, inG2],
    [8, signals - publicSignals - 1, 16_384, inG1],
    [9, rows, 16_384, inG1],
  ]) {
    const parts = [];
    for (let done = 0; done < count; done += perPiece) {
      const { layout, numbers } = pieces.shift();
      parts.push(read(layout.length ? await inflated(layout) : layout, numbers, Math.min(perPiece, count - done)));
    }
    sections[number] = joined(parts);
  }
  assert.isEmpty(pieces);
  return sections;
}
