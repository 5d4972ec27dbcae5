import { bitReversed, evaluate, GOLDILOCKS as p, power, randomNumbers, same } from '../support.js';

/** Two of order 2^32. The first is the default. */
export const ROOTS = [1753635133440165772n, 7277203076849721926n];

/** `ntt`, `intt` and `lde`, against their definitions. */
export async function checkGoldilocks(context, logRows, { root, logBlowup = 1, ...options }) {
  const F = context.field('goldilocks', { root });
  const { columns = 1, shift } = options;
  const rootOf = (log) => power(root ?? ROOTS[0], 2n ** BigInt(32 - log), p);
  const arrange = (matrix, order) =>
    BigUint64Array.from(order === 'bit-reversed' ? bitReversed(matrix, columns) : matrix);
  const [input, output] = ['inputOrder', 'outputOrder'].map((side) => (matrix) => arrange(matrix, options[side]));

  const coefficients = randomNumbers(logRows, columns << logRows, 8);
  const values = evaluate(coefficients, { p, root: rootOf(logRows), shift, columns });
  same(await F.ntt(input(coefficients), options), output(values), 'ntt');
  same(await F.intt(input(values), options), output(coefficients.map((value) => value % p)), 'intt');
  const trace = evaluate(coefficients, { p, root: rootOf(logRows), columns });
  const points = 2 ** (logRows + logBlowup);
  const extended = evaluate(coefficients, { p, root: rootOf(logRows + logBlowup), shift, columns, points });
  same(await F.lde(input(trace), { logBlowup, ...options }), output(extended), 'lde');
}
