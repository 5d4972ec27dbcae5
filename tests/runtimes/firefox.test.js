import { firefox } from '../../scripts/lib/runtimes.js';
import { testIn } from './run-cases.js';

const runtime = firefox();
await testIn('Firefox', runtime, {
  skip: !runtime && 'it could not be installed; set FIREFOX to its path',
  quick: /Goldilocks arithmetic|bytewise|BLAKE3|an MSM|worker|shared|disposed/,
});
