import { createContext } from 'primeshade';
import { calculateWitness, loadProver } from 'primeshade/groth16';
import type { Way } from './way.js';

/** The witness is computed while the key loads. */
export const prove: Way = async ({ inputs, wasm, zkey, isPacked, cache, isBaseline }) => {
  const [start, opening, key] = [performance.now(), createContext(), isPacked ? zkey.replace(/zkey$/, 'pkey') : zkey];
  const ends: string[] = [];
  const noted = <T>(name: string, work: Promise<T>) =>
    work.finally(() => ends.push(`${name} by ${Math.round(performance.now() - start)}`));
  const [, prover, wtns] = await Promise.all([
    noted('context', opening),
    noted(
      'key',
      isBaseline ? opening.then((gpu) => loadProver(gpu, key, { cache })) : loadProver(opening, key, { cache }),
    ),
    noted('witness', calculateWitness(wasm, inputs, { cache })),
  ]);
  return { ...(await noted('proof', prover.prove(wtns))), note: ends.join(', ') };
};
