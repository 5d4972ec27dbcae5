// An MSM that is large enough for affine additions.

import { bn254 } from '@noble/curves/bn254.js';
import { editShaders } from '../inject.js';
import { assertVariant, byTier, outcomes, randomNumbers, same, until } from '../support.js';
import { encoder, someMultiples } from './msm.js';

export const AFFINE = 'affine additions on the curve bn254.g1';

/** Makes every probe of the GPU's speed fail. A context then plans as for the slowest GPU, whatever it has. */
export const withoutProbes = () =>
  editShaders((code, name) => (name === 'gpu/probe' ? code.replace('result = outcome;', '') : code));

/** Enough points for rounds of pairs, on a context that had no probes. The plan does not know that the quick tier's scalars are short. */
export async function largeMsm(gpu) {
  const size = 2 ** 14;
  const [bytes, multiples] = [encoder(bn254.G1.Point), someMultiples(size)];
  const values = randomNumbers(1, size, byTier(1, 32));
  same(await gpu.curve('bn254.g1').msm(bytes.points(multiples), bytes.scalars(values)), bytes.sum(multiples, values));
}

/** Takes a context that has compiled nothing yet. `meanwhile` runs after the first MSM, which starts the kernel. */
export async function checkPairs(gpu, meanwhile = () => {}) {
  using _ = withoutProbes();
  await largeMsm(gpu);
  meanwhile();
  await until(() => outcomes(gpu, AFFINE).length > 0);
  assertVariant(gpu, AFFINE, 'float');
  await largeMsm(gpu);
}
