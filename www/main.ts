import { setUpCommit } from './panels/commit.js';
import { showGpu } from './panels/gpu.js';
import { setUpProof } from './panels/proof.js';
import { setUpRace } from './panels/race.js';
import { setUpTry } from './panels/try.js';

setUpRace();
setUpProof();
setUpCommit();
setUpTry();
await showGpu();
