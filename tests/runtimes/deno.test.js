import { deno, oldDeno } from '../../scripts/lib/runtimes.js';
import { testIn } from './run-cases.js';

await testIn('Deno 2.8', deno(), { quick: /Goldilocks|BLAKE3|too long|worker|shared|disposed/ });
await testIn('Deno 2.5', oldDeno(), { quick: /bytewise|disposed/ });
