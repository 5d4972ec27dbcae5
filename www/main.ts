import { ignoreStrayDrops } from './drops.js';
import { setUpCircuit } from './panels/circuit.js';
import { setUpCommit } from './panels/commit.js';
import { setUpGpu } from './panels/gpu.js';
import { setUpKzg } from './panels/kzg.js';
import { setUpProof } from './panels/proof.js';
import { setUpRace } from './panels/race.js';
import { setUpReport } from './panels/report.js';
import { setUpStark } from './panels/stark.js';
import { setUpTry } from './panels/try.js';

ignoreStrayDrops();
// A report on a device with no WebGPU is worth having too.
setUpReport();
setUpGpu([setUpCircuit(), setUpProof(), setUpKzg(), setUpStark(), setUpCommit(), setUpRace(), setUpTry()]);
