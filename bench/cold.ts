// The time to a first result. Each of these runs in a new browser, with no shader cache.

import { type Context, type CurveName, createContext, type FieldName } from 'primeshade';
import { type Row, summarise, verify } from '../harness/measure.js';
import type { Group } from './group.js';

async function* firstResult(
  operation: string,
  size: number,
  work: (gpu: Context) => Promise<boolean>,
): AsyncGenerator<Row> {
  const start = performance.now();
  using gpu = await createContext();
  const opened = performance.now();
  verify(await work(gpu), operation);
  const withCopiesMs = summarise([performance.now() - start]);
  const note = `one run, of which createContext() took ${Math.round(opened - start)} ms`;
  yield { backend: 'browser', operation, size, verified: true, withCopiesMs, note };
}

/** The transform of a constant polynomial, which is that constant everywhere. */
export function coldTransform(name: FieldName): Group {
  return ({ quick }) => {
    const size = quick ? 16 : 2 ** 16;
    return firstResult(`cold-${name}-ntt`, size, async (gpu) => {
      const F = gpu.field(name);
      const data = new Uint8Array(size * F.byteLength).fill(5, 0, 1);
      return (await F.ntt(data)).every((byte, place) => byte === (place % F.byteLength ? 0 : 5));
    });
  };
}

export function coldProduct(name: FieldName): Group {
  return () =>
    firstResult(`cold-${name}-mul`, 1, async (gpu) => {
      const F = gpu.field(name);
      return F.decode(await F.mul(F.encode([-2n]), F.encode([-3n])))[0] === 6n;
    });
}

/** 3·P − 2·P, for a point P of G1. */
export function coldMsm(family: 'bn254' | 'bls12_381', point: { x: bigint; y: bigint }): Group {
  const name: CurveName = `${family}.g1`;
  return () =>
    firstResult(`cold-${name}-msm`, 2, async (gpu) => {
      const [base, scalar] = [gpu.field(`${family}.fp`), gpu.field(`${family}.fr`)];
      const sum = await gpu
        .curve(name)
        .msm(base.encode([point.x, point.y, point.x, point.y]), scalar.encode([3n, -2n]));
      return String(base.decode(sum)) === String([point.x, point.y]);
    });
}
