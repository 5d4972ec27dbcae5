import { defineAir, loadStark, verifyStark } from 'primeshade/plonky3';

// Each row (x, y) leads to (x³ + y, x). The last x is public.
const air = defineAir(
  { field: 'koalabear', columns: 2, publicValues: 1 },
  ({ row: [x, y], next, publicValues: [end], ...where }) => [
    where.isFirstRow.mul(x.sub(1n)),
    where.isTransition.mul(next[0].sub(x.mul(x).mul(x).add(y))),
    where.isTransition.mul(next[1].sub(x)),
    where.isLastRow.mul(x.sub(end)),
  ],
);

const [rows, p] = [256, 2n ** 31n - 2n ** 24n + 1n];
const trace = new Uint32Array(2 * rows);
for (let row = 0, x = 1n, y = 7n; row < rows; row++) {
  trace.set([Number(x), Number(y)], 2 * row);
  [x, y] = [(x ** 3n + y) % p, x];
}
const end = BigInt(trace[2 * rows - 2]);

const options = { hash: 'poseidon2', hiding: false };
const stark = await loadStark(air, options);
const proof = await stark.prove(trace, [end]);
console.log(await verifyStark(air, proof, [end], { ...options, rows })); // true
stark.dispose();
