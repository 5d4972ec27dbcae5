// The code that the demo shows beside its panels: the files in `examples/demo`, adapted to each choice in a panel's form.
// The tests run every one of these, as it is shown.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './shell.js';

/**
 * @typedef {object} Example
 * @property {string} panel The id of its section.
 * @property {Record<string, string>} choices It is shown while the form's controls have these values.
 * @property {string} code
 */

/** How any example shows a result: an expression, and then its value in a comment. Tests make an assertion of it. */
export const SHOWN_RESULT = /console\.log\((.*)\); \/\/ (.*)/g;

const RACES = ['bn254-g1-msm', 'bn254-ntt', 'goldilocks-ntt', 'bls12_381-neg-lazy', 'secp256k1-square'];
const HASHES = ['poseidon2', 'blake3'];
const BYTEWISE_CALL = /^console\.log\(.*integers\.(\w+).*\n/gm;

/** @param {string} name */
const read = (name) => readFileSync(join(ROOT, 'examples', 'demo', `${name}.js`), 'utf8').replaceAll('\r\n', '\n');

/** @returns {Example[]} */
export function demoExamples() {
  /** @type {(panel: string, choices: Record<string, string>, code: string) => Example} */
  const example = (panel, choices, code) => ({ panel, choices, code });
  /** @type {(name: string, hash: string) => string} */
  const withHash = (name, hash) => read(name).replace("hash: 'poseidon2'", `hash: '${hash}'`);
  const bytewise = read('bytewise');

  return [
    ...['gpu', 'report', 'circuit', 'kzg'].map((panel) => example(panel, {}, read(panel))),
    ...RACES.map((operation) => example('race', { operation }, read(operation))),
    ...['1', '32'].map((depth) =>
      example('proof', { depth }, read('semaphore').replace('depth = 1', `depth = ${depth}`)),
    ),
    ...HASHES.map((hash) => example('commit', { hash }, withHash('commit', hash))),
    ...HASHES.flatMap((hash) =>
      ['false', 'true'].map((hiding) =>
        example('stark', { hash, hiding }, withHash('stark', hash).replace('hiding: false', `hiding: ${hiding}`)),
      ),
    ),
    ...Object.entries({ ntt: 'goldilocks-ntt', product: 'product', negation: 'bls12_381-neg-lazy' }).map(
      ([operation, name]) => example('try', { operation }, read(name)),
    ),
    ...Array.from(bytewise.matchAll(BYTEWISE_CALL), ([call, operation = '']) =>
      example('try', { operation }, bytewise.replace(BYTEWISE_CALL, '') + call),
    ),
  ];
}
