import { createContext } from 'primeshade';
import { commit } from 'primeshade/stark';

const gpu = await createContext();
const trace = new BigUint64Array(64 * 32).fill(5n);
const tree = await commit(gpu.field('goldilocks'), trace, {
  columns: 32,
  logBlowup: 3,
  hash: 'poseidon2',
});

const [{ row, siblings }] = await tree.open([17]);
console.log([tree.root.length, row[0], siblings.length]); // [32, 5n, 9]
tree.dispose();
