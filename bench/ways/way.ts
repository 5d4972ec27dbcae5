// A way to make a proof in a page. Each is bundled alone and minified, as a site's own script would be.

import type { CircuitInputs } from 'primeshade/groth16';

export interface Request {
  inputs: CircuitInputs;
  /** The files' URLs. */
  wasm: string;
  zkey: string;
  isPacked: boolean;
  cache: Cache | undefined;
  /** Whether the package is an older build, which takes no promise of a context. */
  isBaseline: boolean;
}

export interface Proved {
  proof: object;
  publicSignals: string[];
  /** Anything worth saying about how it was made. */
  note?: string;
}

export type Way = (request: Request) => Promise<Proved>;
