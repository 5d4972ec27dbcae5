import { runSuites } from './run-suites.js';

await runSuites({ sharing: false });
