// What the sweep's tables are made of.

import type { Context, Field, Value } from 'primeshade';

/** What differs between a browser and Node. */
export interface Host {
  backend: 'browser' | 'node';
  webgpu: GPU;
  /** These two take a path in `build/`. */
  urlOf(path: string): string;
  read(path: string): Promise<Uint8Array>;
}

/** The least that a good method needs for a call. */
export interface Cost {
  /** Round trips to the GPU. A call with none only queues its work. */
  waits?: number;
  /** Bytes to the GPU, and from it. */
  up?: number;
  down?: number;
  /** Bytes that kernels read, plus those that they write. */
  moved?: number;
  /** Products in the table's field, and the longest chain of them in which each needs the one before. */
  products?: number;
  depth?: number;
  /** Work on the CPU, which is timed. */
  peer?: { name: string; call(): unknown };
}

export interface Case {
  operation: string;
  size: number;
  cost: Cost;
  /** Whether the data is on the GPU before and after. */
  isResident: boolean;
  isRight(): Promise<boolean>;
  /** Makes so many calls, and waits for their work. */
  run(count: number): Promise<unknown>;
  /** Frees what `run` keeps between its batches. */
  finish?(): void;
}

export interface Table {
  /** The field whose multiplier the costs count in. */
  field: Field<Value>;
  /** The cases at each size, from the smallest. */
  cases: Case[][];
}

export type Area = (gpu: Context, quick: boolean, host: Host) => AsyncGenerator<Table>;

const free = (result: unknown): void => (result as { dispose?(): void } | undefined)?.dispose?.();

/** Runs calls one after another, and frees what they give. */
export const inTurn = (call: () => unknown) => async (count: number) => {
  for (let run = 0; run < count; run++) free(await call());
};

/** The case of a call that is awaited, and by default waits for the GPU once. */
export function awaited<Result>(
  operation: string,
  size: number,
  call: () => Result | Promise<Result>,
  accepts: (result: Result) => boolean | Promise<boolean>,
  cost: Cost,
): Case {
  const isRight = async (): Promise<boolean> => {
    const result = await call();
    const isAccepted = await accepts(result);
    free(result);
    return isAccepted;
  };
  return { operation, size, cost: { waits: 1, ...cost }, isResident: false, isRight, run: inTurn(call) };
}

/** The first index, the last, and two between. */
export const fewIndices = (count: number): number[] => [0, 0.38, 0.73, 1].map((at) => Math.floor(at * (count - 1)));

export const sameBytes = (a: Uint8Array, b: Uint8Array): boolean =>
  a.length === b.length && a.every((byte, place) => byte === b[place]);

/** Item `index` of an array whose items have `size` bytes. */
export const itemAt = (bytes: Uint8Array, index: number, size: number): Uint8Array =>
  bytes.subarray(index * size, (index + 1) * size);
