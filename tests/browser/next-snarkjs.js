// A model of the interface that snarkjs is to have after 0.7. Its curves are in no global, its MSMs take a reader of
// their bases and run side by side, and its transforms are told that they may use their input up.

import { buildBn128 } from 'ffjavascript';
import { sectionsOf } from '../sections.js';

const POINTS_IN_A_READ = 5;

export async function modelCurve() {
  // A curve with one thread is not cached.
  const curve = await buildBn128(true);
  for (const group of [curve.G1, curve.G2]) {
    const [multiExp, pointBytes] = [group.multiExpAffine, 2 * group.F.n8];
    group.multiExpAffineChunked = async (reader, byteLength, scalars) => {
      let sum = group.zero;
      for (let first = 0; first * pointBytes < byteLength; first += POINTS_IN_A_READ) {
        const length = Math.min(POINTS_IN_A_READ * pointBytes, byteLength - first * pointBytes);
        const bases = await reader(first * pointBytes, length);
        sum = group.add(
          sum,
          await multiExp(bases, scalars.slice(32 * first, 32 * (first + bases.length / pointBytes))),
        );
      }
      return sum;
    };
  }
  return curve;
}

/** The calls of a proof, on any scalars: a transform, and then the five MSMs of a key. */
export async function modelProofSums({ Fr, G1, G2 }, zkey, witness) {
  const sections = new Map(sectionsOf(zkey));
  const sum = async (group, number, scalars) => {
    const bases = sections.get(number);
    const reader = async (offset, length) => bases.slice(offset, offset + length);
    const count = bases.length / (2 * group.F.n8);
    const given = (await scalars).slice(-32 * count);
    return group.toAffine(await group.multiExpAffineChunked(reader, bases.length, given, undefined, 'a sum', {}));
  };
  const rows = Uint8Array.from(
    { length: sections.get(9).length / 2 },
    (_, place) => witness[place % witness.length] & 15,
  );
  const quotient = Fr.ifft(rows, '', '', undefined, 'a transform', true);
  return Promise.all([
    sum(G1, 5, witness),
    sum(G1, 6, witness),
    sum(G2, 7, witness),
    sum(G1, 8, witness),
    sum(G1, 9, quotient),
  ]);
}
