import { createContext, type Field, type Vector } from 'primeshade';
import { type BytewiseMethod, bytewiseAnswers } from '../harness/bytewise-answers.js';
import { type Row, verify } from '../harness/measure.js';
import { numberAt, power, randomBytes, sampledIndices } from '../harness/numbers.js';
import { copyRow } from './ceilings.js';
import { type Group, timeWarmCalls, timeWarmQueued } from './group.js';

/** 200 ones: 200 squarings and 200 products, each of which needs the one before. */
const EXPONENT = 2n ** 200n - 1n;
const CHAIN_LENGTH = 400;

interface Operation {
  apply(a: Vector, b: Vector): Vector;
  isRight(result: bigint, a: bigint, b: bigint, F: Field): boolean;
  /** How many times an element's size crosses the memory bus, for an operation that does little else. */
  trips?: number;
}

const OPERATIONS: Record<string, Operation> = {
  add: { apply: (a, b) => a.add(b), isRight: (result, a, b, F) => result === (a + b) % F.modulus, trips: 3 },
  neg: { apply: (a) => a.neg(), isRight: (result, a, _, { modulus: p }) => result === (p - (a % p)) % p, trips: 2 },
  'neg-lazy': { apply: (a) => a.negLazy(), isRight: (result, a, _, F) => (result + a) % F.modulus === 0n, trips: 2 },
  mul: { apply: (a, b) => a.mul(b), isRight: (result, a, b, F) => result === (a * b) % F.modulus },
  inv: { apply: (a) => a.inv(), isRight: (result, a, _, F) => (result * a) % F.modulus === 1n },
  pow: { apply: (a) => a.pow(EXPONENT), isRight: (result, a, _, F) => result === power(a, EXPONENT, F.modulus) },
};

export const elementwise: Group = async function* ({ quick }) {
  const copy = await copyRow(quick ? 2 ** 14 : 2 ** 27);
  yield copy;
  const copyRate = (2 * copy.size) / copy.residentMs.median;

  using gpu = await createContext();
  for (const name of quick ? (['goldilocks'] as const) : (['goldilocks', 'bn254.fr', 'bls12_381.fp'] as const)) {
    const F = gpu.field(name);
    const data = [1, 2].map((seed) => randomBytes(seed, (quick ? 2 ** 8 : 2 ** 22) * F.byteLength));
    for (const [operationName, { apply, isRight, trips }] of Object.entries(OPERATIONS)) {
      const size = quick ? 2 ** 8 : operationName === 'pow' ? 2 ** 20 : 2 ** 22;
      const [a, b] = data.map((bytes) => bytes.subarray(0, size * F.byteLength)) as [Uint8Array, Uint8Array];
      using left = F.upload(a);
      using right = F.upload(b);
      const result = (await apply(left, right).read()) as Uint8Array;
      const operation = `${name.replace(/\.f.$/, '')}-${operationName}`;
      for (const index of sampledIndices(size)) {
        const at = (bytes: Uint8Array): bigint => numberAt(bytes, index, F.byteLength);
        verify(isRight(at(result), at(a), at(b), F), operation);
      }

      const residentMs = await timeWarmQueued(
        () => apply(left, right),
        () => gpu.sync(),
      );
      const row: Row = { backend: 'browser', operation, size, verified: true, residentMs };
      if (trips)
        row.note = `${((100 * trips * a.length) / residentMs.median / copyRate).toFixed(0)}% of the copy kernel's rate`;
      if (operationName === 'pow')
        row.note = `${((CHAIN_LENGTH * size) / residentMs.median / 1e6).toFixed(1)} billion products a second`;
      yield row;
    }
  }
};

export const bytewise: Group = async function* ({ quick }) {
  using gpu = await createContext();
  const B = gpu.bytewise();
  const answers = bytewiseAnswers(gpu.field('secp256k1.fp').modulus);
  for (const method of Object.keys(answers) as BytewiseMethod[]) {
    const size = quick ? 4 : method === 'addChain' ? 2 ** 16 : 2 ** 20;
    const [a, b] = [randomBytes(3, 32 * size), randomBytes(4, 32 * size)];
    const result = await B[method](a, b);
    const operation = `bytewise-${method.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    for (const index of sampledIndices(size)) {
      const at = (bytes: Uint8Array): bigint => numberAt(bytes, index, bytes.length / size, 'big');
      verify(at(result) === answers[method](at(a), at(b)), operation);
    }
    const withCopiesMs = await timeWarmCalls(() => B[method](a, b));
    const note = `${(size / withCopiesMs.median / 1e3).toFixed(1)} million a second, copies included`;
    yield { backend: 'browser', operation, size, verified: true, withCopiesMs, note };
  }
};
