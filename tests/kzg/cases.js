// Every test of `primeshade/kzg`, for any runtime.

const cases = {};

export async function names(isFull) {
  // The modules read this as they load.
  globalThis.FULL_TIER = isFull;
  Object.assign(cases, (await import('./answers.js')).default);
  Object.assign(cases, (await import('./bad-input.js')).default);
  Object.assign(cases, (await import('./faults.js')).default);
  Object.assign(cases, (await import('./prepared.js')).default);
  Object.assign(cases, (await import('./setups.js')).default);
  Object.assign(cases, (await import('./submits.js')).default);
  Object.assign(cases, (await import('../../build/doc-examples/kzg.js')).default);
  return Object.keys(cases);
}

export const run = (name) => cases[name]();
