// The time to a first result. Each of these runs in a new browser, with no shader cache.

import { type Context, createContext, type FieldName } from 'primeshade';
import { type Row, summarise, verify } from '../harness/measure.js';
import type { Group } from './group.js';

/** From `createContext()` to the result of `work`, whose inputs are made before. `check` comes after, and throws if it is wrong. */
export async function firstResult<Result>(
  operation: string,
  size: number,
  work: (gpu: Context) => Promise<Result>,
  check: (result: Result, gpu: Context) => void | Promise<void>,
): Promise<Row> {
  const start = performance.now();
  using gpu = await createContext();
  const note = `createContext() took ${Math.round(performance.now() - start)} ms of it`;
  const result = await work(gpu);
  const withCopiesMs = summarise([performance.now() - start]);
  await check(result, gpu);
  return { backend: 'browser', operation: `cold-${operation}`, size, verified: true, withCopiesMs, note };
}

export const coldProduct = (name: FieldName): Group =>
  async function* () {
    const multiply = async (gpu: Context): Promise<bigint[]> => {
      const F = gpu.field(name);
      return F.decode(await F.mul(F.encode([-2n]), F.encode([-3n])));
    };
    yield firstResult(`${name}-mul`, 1, multiply, ([product]) => verify(product === 6n, 'mul'));
  };
