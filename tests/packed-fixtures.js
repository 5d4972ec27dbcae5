// Packs the tests' keys and optimises their circuits with the built command, and makes the keys that only packing needs.
// They go in `build/fixtures/`.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildBn128 } from 'ffjavascript';
import { optimize } from '../dist/command/optimize.js';
import { pack } from '../dist/command/pack.js';
import { container, joined, littleEndian, witnessFile, words } from '../scripts/lib/circom-files.js';
import { filesIn, ROOT } from '../scripts/lib/shell.js';
import { sectionsOf } from './sections.js';

const FOLDER = join(ROOT, 'build', 'fixtures');
const read = (name) => new Uint8Array(readFileSync(join(FOLDER, name)));

/**
 * The circuit `past`, with sections of several pieces that are still quick to prove. Unused signals lie between its own, and
 * it has more distinct coefficients than the dictionary holds, in pairs that cancel. Its verification key stays the same.
 */
async function writeSpreadKey() {
  const [STRIDE, PAIRS, PUBLIC] = [2500, 160_000, 2];
  const { r } = await buildBn128(true);
  const key = Object.fromEntries(sectionsOf(read('bn254-past.zkey')));
  const placeOf = (signal) => (signal <= PUBLIC ? signal : (signal - PUBLIC) * STRIDE);
  const signals = placeOf(17) + 1;
  const spread = (items, size, first = 0) => {
    const all = new Uint8Array((signals - first) * size);
    for (let index = 0; index < items.length / size; index++) {
      all.set(items.subarray(index * size, (index + 1) * size), (placeOf(first + index) - first) * size);
    }
    return all;
  };
  key[2].set(words(signals), 72);
  Object.assign(key, { 5: spread(key[5], 64), 6: spread(key[6], 64), 7: spread(key[7], 128) });
  key[8] = spread(key[8], 64, PUBLIC + 1);

  const own = new Uint32Array(key[4].slice(4).buffer);
  for (let start = 0; start < own.length; start += 11) own[start + 2] = placeOf(own[start + 2]);
  const pairs = Array.from({ length: 2 * PAIRS }, (_, index) => {
    const [pair, value] = [index >> 1, BigInt(1 + ((index >> 1) % 150_000))];
    return [
      words(pair % 2, (pair * 7) % 16, placeOf((pair * 5) % 18)),
      littleEndian(index % 2 ? r - value : value, 32),
    ];
  });
  key[4] = joined([words(own.length / 11 + 2 * PAIRS), ...pairs.flat(), new Uint8Array(own.buffer)]);

  const sections = Object.entries(key).map(([number, bytes]) => [Number(number), bytes]);
  writeFileSync(join(FOLDER, 'bn254-spread.zkey'), container('zkey', 1, sections));
  writeFileSync(
    join(FOLDER, 'bn254-spread.wtns'),
    witnessFile(r, spread(sectionsOf(read('bn254-past.wtns'))[1][1], 32)),
  );
}

await writeSpreadKey();
for (const path of filesIn('build/fixtures', '.zkey').filter((path) => !/plonk|fflonk/.test(path))) {
  await pack([path, path.replace(/zkey$/, 'pkey')]);
}
for (const name of ['bn254-arrays', 'semaphore-32'])
  await optimize(`${FOLDER}/${name}.wasm`, `${FOLDER}/${name}.fast.wasm`);
// The docs' examples fetch these.
await pack(['build/circuit.zkey', 'build/circuit.pkey']);
await optimize('build/circuit.wasm', 'build/fast.wasm');
for (const path of filesIn('tests/stored-keys', '.pkey')) {
  writeFileSync(join(FOLDER, `stored-${path.split('/').at(-1)}`), readFileSync(join(ROOT, path)));
}
