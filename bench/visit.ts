// One visit's side in the browser: from the request for a page's script, through the downloads and the witness, to a proof.

import { verify } from '../harness/measure.js';
import { sleep, watchThread } from './thread.js';
import type { Proved, Request, Way } from './ways/way.js';

export interface Plan extends Pick<Request, 'isPacked' | 'isBaseline'> {
  /** The link's URL, and the path there of the way's module. */
  site: string;
  script: string;
  circuit: string;
  isOptimised: boolean;
  hasCache: boolean;
}

export interface Visit {
  milliseconds: number;
  /** How long the page's thread was held. */
  held: string;
  note: string | undefined;
}

const OPEN_BEFORE_MS = 1000;
/** After its proof a page stays open for so long, as a visitor's would, and the browser's caches are written meanwhile. */
const OPEN_AFTER_MS = 500;

async function untilExpanded(cache: Cache, url: string): Promise<void> {
  for (let turn = 0; turn < 300; turn++) {
    if ((await (await (await cache.match(url))?.blob())?.slice(0, 4).text()) === 'ekey') return;
    await sleep(100);
  }
  throw new Error('the cache did not get the expanded key');
}

export async function visit({
  site,
  script,
  circuit,
  hasCache,
  isPacked,
  isOptimised,
  isBaseline,
}: Plan): Promise<Visit> {
  const path = `circuits/${circuit}`;
  const json = async (ending: string) => (await fetch(`${site}${path}.${ending}`)).json();
  const [inputs, verificationKey] = await Promise.all([json('input.json'), json('json'), sleep(OPEN_BEFORE_MS)]);

  const stopWatching = watchThread();
  const start = performance.now();
  const [{ prove }, cache] = await Promise.all([
    import(site + script) as Promise<{ prove: Way }>,
    hasCache ? caches.open('visit') : undefined,
  ]);
  const [wasm, zkey] = [`${site}${path}.${isOptimised ? 'fast.wasm' : 'wasm'}`, `${site}${path}.zkey`];
  const { proof, publicSignals, note }: Proved = await prove({ inputs, wasm, zkey, isPacked, cache, isBaseline });
  const milliseconds = performance.now() - start;
  const held = await stopWatching();

  if (cache && isPacked) await untilExpanded(cache, `${site}${path}.pkey`);
  const [{ groth16 }] = await Promise.all([import('snarkjs'), sleep(OPEN_AFTER_MS)]);
  verify(await groth16.verify(verificationKey, publicSignals, proof), `a visit with ${script}`);
  return { milliseconds, held, note };
}
