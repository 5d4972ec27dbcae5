import { deno, oldDeno } from '../../scripts/lib/runtimes.js';
import { testIn } from './run-cases.js';

await testIn('Deno 2.8', deno());
await testIn(
  'Deno 2.5',
  oldDeno(),
  process.env.PRIMESHADE_FULL ? {} : { only: /arithmetic|transforms|BLAKE3|disposed/ },
);
