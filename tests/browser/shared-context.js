// One context for the suites that use curves, which take a software adapter long to compile.

import { createContext } from 'primeshade';
import { disguiseAdapter } from './inject.js';

/** With the multiplier that real GPUs use. The native tests have the other. */
export async function contextWithFloats(options) {
  using _ = disguiseAdapter({ software: false });
  return await createContext(options);
}

export const gpu = await contextWithFloats();
