// The parts of two untyped peers that the scripts, the benchmark and the demo use.

declare module 'ffjavascript' {
  export interface Group {
    F: { n8: number };
    g: Uint8Array;
    zero: Uint8Array;
    add(a: Uint8Array, b: Uint8Array): Uint8Array;
    eq(a: Uint8Array, b: Uint8Array): boolean;
    timesScalar(point: Uint8Array, scalar: bigint): Uint8Array;
    toAffine(point: Uint8Array): Uint8Array;
    batchToAffine(points: Uint8Array): Promise<Uint8Array>;
    multiExpAffine(points: Uint8Array, scalars: Uint8Array): Promise<Uint8Array>;
  }
  export interface Curve {
    q: bigint;
    r: bigint;
    G1: Group;
    G2: Group;
    Fr: {
      one: Uint8Array;
      w: Uint8Array[];
      fft(values: Uint8Array): Promise<Uint8Array>;
      ifft(values: Uint8Array): Promise<Uint8Array>;
      batchApplyKey(values: Uint8Array, first: Uint8Array, ratio: Uint8Array | undefined): Promise<Uint8Array>;
    };
  }
  export function buildBn128(singleThread?: boolean): Promise<Curve>;
  export function buildBls12381(singleThread?: boolean): Promise<Curve>;
}

declare module 'snarkjs' {
  type File = string | Uint8Array;
  export const groth16: {
    prove(zkey: File, wtns: File): Promise<{ proof: object; publicSignals: string[] }>;
    fullProve(input: object, wasm: File, zkey: File): Promise<{ proof: object; publicSignals: string[] }>;
    verify(key: object, publicSignals: string[], proof: object): Promise<boolean>;
  };
  export const curves: { getCurveFromName(name: string): Promise<unknown> };
  export const zKey: { exportVerificationKey(zkey: File): Promise<object> };
  export const wtns: { calculate(input: object, wasm: File, output: string | { type: string }): Promise<void> };
}
