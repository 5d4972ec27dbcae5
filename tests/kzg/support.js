// The oracle's answers, one loaded setup, and points that must be refused.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { createContext } from 'primeshade';
import { loadKzg } from 'primeshade/kzg';
import { json } from '../browser/files.js';
import { range } from '../browser/support.js';

export const { Fp, Fr } = bls12_381.fields;
export const ANSWERS = await json('kzg.json');
export const [RANDOM, ZERO, CONSTANT] = ANSWERS;
export const ALL_CELLS = range(128);

/** WebGPU's default limits, and the budget that the guide promises. */
export const MODEST = {
  memoryBudget: 256 << 20,
  limits: {
    maxBufferSize: 256 << 20,
    maxStorageBufferBindingSize: 128 << 20,
    maxStorageBuffersPerShaderStage: 8,
    maxComputeWorkgroupStorageSize: 16384,
    maxComputeInvocationsPerWorkgroup: 256,
    maxComputeWorkgroupSizeX: 256,
    maxComputeWorkgroupsPerDimension: 65535,
  },
};

export const served = (name) => new URL(name, globalThis.SERVER ?? location.origin);
export const gpu = await createContext(MODEST);

let loading;
export function sharedKzg() {
  loading ??= loadKzg(gpu, served('trusted_setup.txt'));
  return loading;
}

export const bytes = (text) => hexToBytes(text.slice(2));
export const number = (value, size = 32) => `0x${value.toString(16).padStart(2 * size, '0')}`;
export const pick = (list, indices) => indices.map((index) => list[index]);

/** A result with every array of bytes in hex, as the answers have them. */
export function inHex(value) {
  if (value instanceof Uint8Array) return `0x${bytesToHex(value)}`;
  if (Array.isArray(value)) return value.map(inHex);
  if (typeof value === 'object')
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inHex(part)]));
  throw new Error(`${value} is not bytes`);
}

/** A blob or a cell with one element replaced. */
export function withElement(text, index, value) {
  return text.slice(0, 2 + 64 * index) + number(value).slice(2) + text.slice(2 + 64 * (index + 1));
}

const compressed = (flags, x) => number((BigInt(flags) << 381n) | x, 48);
const firstX = (hasPoint) =>
  BigInt(range(99).find((x) => x > 0 && (Fp.pow(BigInt(x ** 3 + 4), Fp.ORDER / 2n) === 1n) === hasPoint));
const { x } = bls12_381.G1.Point.BASE.toAffine();

/** Each with the cause that its error must name. */
export const BAD_POINTS = [
  [compressed(0b100, firstX(false)), 'has an x that no point on the curve has'],
  [compressed(0b101, firstX(true)), 'is outside the subgroup'],
  // Its order is 3.
  [compressed(0b100, 0n), 'is outside the subgroup'],
  [compressed(0b100, Fp.ORDER), 'has an x of p or more'],
  [compressed(0b000, x), 'has impossible flag bits'],
  [compressed(0b000, 0n), 'has impossible flag bits'],
  [compressed(0b010, 0n), 'has impossible flag bits'],
  [compressed(0b111, 0n), 'has impossible flag bits'],
  [compressed(0b110, 1n), 'has impossible flag bits'],
];

/** A pattern for an error that has this text. */
export const saying = (text) => new RegExp(text.replace(/[[\]().]/g, '\\$&'));
