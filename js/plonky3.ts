/// <reference lib="esnext.disposable" preserve="true" />

export type { Data } from './arrays.js';
export { type ErrorCode, PrimeshadeError } from './errors.js';
export { type AirShape, type AirVariables, defineAir } from './plonky3/air.js';
export type { Expression } from './plonky3/expression.js';
export type { Buses, Interaction } from './plonky3/lookup.js';
export type { Air, PublicValues, StarkOptions } from './plonky3/scheme.js';
export { type BatchStark, type LoadStarkOptions, loadStark, type ProveOptions, type Stark } from './plonky3/stark.js';
export {
  type BatchVerifier,
  type LoadVerifierOptions,
  loadVerifier,
  type Verifier,
  type VerifyOptions,
  type VerifyStarkOptions,
  verifyStark,
} from './plonky3/verifier.js';
