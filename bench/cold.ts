// The time to a first result. Each of these runs in a new browser, with no shader cache.

import { createContext, type FieldName } from 'primeshade';
import { elapsed, type Group, type Row, summarise, verify } from './measure.js';

export async function* firstResult(operation: string, size: number, work: () => Promise<boolean>): AsyncGenerator<Row> {
  const withCopiesMs = summarise([await elapsed(async () => verify(await work(), operation))]);
  yield { backend: 'browser', operation, size, verified: true, withCopiesMs, note: 'from createContext(), one run' };
}

/** The transform of a constant polynomial, which is that constant everywhere. */
export function coldTransform(name: FieldName): Group {
  return ({ quick }) => {
    const size = quick ? 16 : 2 ** 16;
    return firstResult(`cold-${name}-ntt`, size, async () => {
      const F = (await createContext()).field(name);
      const data = new Uint8Array(size * F.byteLength).fill(5, 0, 1);
      return (await F.ntt(data)).every((byte, place) => byte === (place % F.byteLength ? 0 : 5));
    });
  };
}

export function coldProduct(name: FieldName): Group {
  return () =>
    firstResult(`cold-${name}-mul`, 1, async () => {
      const F = (await createContext()).field(name);
      return F.decode(await F.mul(F.encode([-2n]), F.encode([-3n])))[0] === 6n;
    });
}
