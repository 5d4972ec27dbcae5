import { bun } from '../../scripts/lib/runtimes.js';
import { testIn } from './run-cases.js';

const skip = !process.env.PRIMESHADE_FULL && 'it is in `npm run test:full`';
await testIn('Bun', skip || bun(), { skip });
