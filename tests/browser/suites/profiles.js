// The shaders that NVIDIA's, Apple's, Intel's and Arm's GPUs get. The other suites run on an adapter of no known maker, which
// gets those for AMD's and Qualcomm's.

import { assert } from 'chai';
import { createContext } from 'primeshade';
import { checkPairs } from '../checks/pairs.js';
import { FAMILIES } from '../families.js';
import { disguiseAdapter, editShaders, onOneDevice } from '../inject.js';
import { stillWorks } from '../support.js';

const contextOf = onOneDevice(async (vendor) => {
  using _ = disguiseAdapter({ vendor, software: false });
  return await createContext();
});

async function onNvidia(check) {
  using gpu = await contextOf('nvidia');
  await check(gpu);
  assert.isEmpty(gpu.diagnostics.filter(({ passed }) => !passed));
}

const checks = Object.entries({ ...FAMILIES, 'affine additions': checkPairs });

export default {
  ...Object.fromEntries(checks.map(([name, check]) => [name, () => onNvidia(check)])),

  async "the adapter's maker chooses the profile"() {
    const isNarrow = { nvidia: 0, apple: 0, intel: 0, arm: 0, amd: 1, qualcomm: 1, '': 1 };
    for (const [vendor, value] of Object.entries(isNarrow)) {
      using shaders = editShaders();
      using gpu = await contextOf(vendor);
      await stillWorks(gpu);
      assert.include(shaders.sources.join(), `const NARROW = ${value};`, vendor);
      assert.notInclude(shaders.sources.join(), `const NARROW = ${1 - value};`, vendor);
    }
  },
};
