// Proofs that end at each of their waits. Plonky3's transcripts would panic if they were dropped unfinished.

import { assert } from 'chai';
import { loadStark } from 'primeshade/plonky3';
import { chain, QUICK, squares, tables } from '../checks/plonky3.js';
import { captureDevices, dropSubmits, onOneDevice, refuseBuffers, together, wrap } from '../inject.js';
import { byTier, range, rejects } from '../support.js';

const OPTIONS = { ...QUICK, hiding: true, hash: 'blake3', maxLogArity: 3, commitProofOfWorkBits: 1 };
const { airs, traces } = squares('koalabear');
/** For each protocol: what to prove, and the stages of its commitments. */
const PROOFS = {
  'one AIR': { ...chain('koalabear', 32), commitments: ['trace', 'quotient'] },
  'a batch': { air: airs, trace: traces, publicValues: [[], []], commitments: ['trace', 'lookups', 'quotient'] },
};
const onSharedDevice = onOneDevice((work) => work());

/** Calls `act` as the readback with this index begins. */
function atReadback(index, act) {
  const spy = { readbacks: 0 };
  const wrapped = wrap(GPUBuffer.prototype, 'mapAsync', (map, ...args) => {
    if (spy.readbacks++ === index) queueMicrotask(act);
    return map(...args);
  });
  return Object.assign(spy, wrapped);
}

/**
 * The readbacks that every proof has: one for each root and each proof of work, and one each for the opened values and
 * the queries. The first proof has more for its self-tests. So does about one in 30, whose search for a proof of work takes
 * a second batch, and a hiding proof cannot be seeded to avoid that.
 */
async function readbacksOf(stark, trace, publicValues) {
  let fewest = Infinity;
  for (const _ of range(5)) {
    using spy = atReadback();
    await stark.prove(trace, publicValues);
    fewest = Math.min(fewest, spy.readbacks);
  }
  assert.isAbove(fewest, 9);
  return range(fewest);
}

/** These lie within the three transcripts. */
const inQuickTier = (index) => byTier([1, 4, 5, 8].includes(index), true);

const casesFor = ({ air, trace, publicValues, commitments }) => ({
  'an abort at any wait or report': () =>
    onSharedDevice(async () => {
      using stark = await loadStark(air, OPTIONS);
      const [indices, reason] = [await readbacksOf(stark, trace, publicValues), new Error('stop')];
      const [before, stages] = [stark.memoryUsed, new Set()];
      await stark.prove(trace, publicValues, { onProgress: ({ stage }) => stages.add(stage) });
      assert.deepEqual([...stages], ['upload', ...commitments, 'open', 'fri', 'queries', 'verify']);
      for (const when of [...indices, ...stages]) {
        const controller = new AbortController();
        using _ = atReadback(when, () => controller.abort(reason));
        const onProgress = ({ stage }) => stage === when && controller.abort(reason);
        assert.equal(
          await stark.prove(trace, publicValues, { signal: controller.signal, onProgress }).catch((error) => error),
          reason,
        );
        assert.isAtMost(stark.memoryUsed, before);
      }
      await stark.prove(trace, publicValues);
    }),

  'a disposal at any wait': () =>
    onSharedDevice(async () => {
      let stark = await loadStark(air, OPTIONS);
      for (const index of (await readbacksOf(stark, trace, publicValues)).filter(inQuickTier)) {
        {
          using _ = atReadback(index, () => stark.dispose());
          await rejects(stark.prove(trace, publicValues), 'disposed');
        }
        await rejects(stark.prove(trace, publicValues), 'disposed', /Stark/);
        stark = await loadStark(air, OPTIONS);
        await stark.prove(trace, publicValues);
      }
      const onProgress = ({ stage }) => stage === 'verify' && stark.dispose();
      await rejects(stark.prove(trace, publicValues, { onProgress }), 'disposed');
    }),

  'work that the system drops is a lost device, and the next proofs open another': () =>
    onSharedDevice(async () => {
      using stark = await loadStark(air, OPTIONS);
      for (const index of (await readbacksOf(stark, trace, publicValues)).filter(inQuickTier).slice(0, 11)) {
        {
          let isDropping = false;
          const start = () => {
            isDropping = true;
          };
          using _ = together(
            atReadback(index, start),
            dropSubmits(() => isDropping),
          );
          await rejects(stark.prove(trace, publicValues), 'device-lost');
        }
        await Promise.all([stark.prove(trace, publicValues), stark.prove(trace, publicValues)]);
      }
    }),

  async 'a device that is destroyed at any wait'() {
    using devices = captureDevices();
    using stark = await loadStark(air, OPTIONS);
    for (const index of await readbacksOf(stark, trace, publicValues)) {
      {
        using _ = atReadback(index, () => devices.at(-1).destroy());
        await rejects(stark.prove(trace, publicValues), 'device-lost');
      }
      await stark.prove(trace, publicValues);
    }
  },
});

const cases = Object.entries(PROOFS).flatMap(([protocol, proof]) =>
  Object.entries(casesFor(proof)).map(([name, work]) => [`${name}, in ${protocol}`, work]),
);

export const FULL_ONLY = ['a disposal at any wait, in a batch', 'a device that is destroyed at any wait, in a batch'];

export default {
  ...Object.fromEntries(cases),

  // A refusal empties the pool, so each of these proofs makes its buffers anew. It also makes the next keep only coefficients.
  'a buffer that is refused at any point is out-of-memory, and the retry gives the same proof': () =>
    onSharedDevice(async () => {
      const options = { ...QUICK, hash: 'blake3' };
      using unharmed = await loadStark(airs, options);
      const expected = await unharmed.prove(traces);
      using stark = await loadStark(airs, options);
      await stark.prove(squares('koalabear', [1024, 32]).traces);
      for (let index = 0; index < 40; index += byTier(3, 1)) {
        let made = 0;
        using _ = refuseBuffers(() => made++ === index);
        await rejects(stark.prove(traces, undefined, { verify: false }), 'out-of-memory');
      }
      assert.deepEqual(await stark.prove(traces), expected);
    }),

  async 'preprocessed columns are committed again on a new device, which a disposal meanwhile frees'() {
    using devices = captureDevices();
    const other = tables();
    using reopened = await loadStark(other.air, QUICK);
    const lose = () => {
      devices.at(-1).destroy();
      return devices.at(-1).lost.then(() => new Promise((resolve) => setTimeout(resolve)));
    };
    await lose();
    await reopened.prove(other.trace);
    await lose();
    const late = reopened.prove(other.trace);
    reopened.dispose();
    await rejects(late, 'disposed');
    assert.equal((await devices.at(-1).lost).reason, 'destroyed');
  },
};
