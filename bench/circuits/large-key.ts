// Writes the keys and witnesses of the `groth16-download` group, unless they are there. Takes `quick` or `full`.

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { buildBn128 } from 'ffjavascript';
import { syntheticFiles } from '../../harness/synthetic-key.js';
import { downloadedKey } from './downloaded-key.js';

for (const { rows, path } of [downloadedKey(true), downloadedKey(process.argv[2] === 'quick')]) {
  if (existsSync(`build${path}.wtns`)) continue;
  console.error(`Making a synthetic key of ${rows} rows, once`);
  const { zkey, wtns } = await syntheticFiles(await buildBn128(), rows);
  mkdirSync('build/circuits', { recursive: true });
  writeFileSync(`build${path}.zkey`, zkey);
  writeFileSync(`build${path}.wtns`, wtns);
}
// ffjavascript's worker threads would keep the process alive.
process.exit();
