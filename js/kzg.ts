/// <reference lib="esnext.disposable" preserve="true" />

export type { Source } from './files/source.js';
export type { Bytes, CellIndices } from './kzg/arguments.js';
export { type CellsAndProofs, type Kzg, type KzgOptions, loadKzg } from './kzg/kzg.js';
export type { PreparedBlobs, Sidecar } from './kzg/prepared.js';
export type { TrustedSetup } from './kzg/setup.js';
