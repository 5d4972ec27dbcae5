// Verifiers on a GPU that fails silently, after its self-tests have passed.

import { assert } from 'chai';
import { together, wrap } from '../browser/inject.js';
import { byTier, rejects } from '../browser/support.js';
import { RANDOM, sharedKzg, ZERO } from './support.js';

/** Makes the readback of each sum or value bring zeros. Shorter ones have the outcomes of checks, and stay. */
function readZeros() {
  return wrap(GPUCommandEncoder.prototype, 'copyBufferToBuffer', function (copy, source, from, target, to, size) {
    if (target.usage & GPUBufferUsage.MAP_READ && size >= 32) this.clearBuffer(target, to, size);
    else copy(source, from, target, to, size);
  });
}

/** Skips the dispatches of one kernel, whose results are then zeros or an earlier call's. `seen` lists those that ran. */
function skipKernel(skipped) {
  const spy = { seen: new Set() };
  let name;
  const noting = wrap(GPUComputePassEncoder.prototype, 'setPipeline', (set, pipeline) => {
    name = pipeline.label;
    set(pipeline);
  });
  const skipping = wrap(GPUComputePassEncoder.prototype, 'dispatchWorkgroups', (dispatch, ...counts) => {
    spy.seen.add(name);
    if (name !== skipped) dispatch(...counts);
  });
  return Object.assign(spy, together(noting, skipping));
}

/** Each verifier, for a blob with some commitment and proofs. */
function verifiersOf(kzg, { blob, cells }) {
  const twice = (value) => [value, value];
  return [
    ({ commitment, cellProofs }) =>
      kzg.verifyCellKzgProofBatch(twice(commitment), [0, 1], cells.slice(0, 2), cellProofs.slice(0, 2)),
    ({ commitment, proof }) => kzg.verifyBlobKzgProof(blob, commitment, proof),
    ({ commitment, cellProofs }) => kzg.verifyCellKzgProofBatch([commitment], [0], [cells[0]], [cellProofs[0]]),
    ({ commitment, proof }) => kzg.verifyBlobKzgProofBatch(twice(blob), twice(commitment), twice(proof)),
    ({ commitment, proof }) => kzg.verifyBlobKzgProofBatch([blob], [commitment], [proof]),
  ];
}

// The zero blob's commitment and proofs are infinity. So they are a false claim about any other blob that zeros would prove.
export default {
  async 'a verifier that reads zeros from the GPU reports a fault'() {
    const kzg = await sharedKzg();
    for (const verify of verifiersOf(kzg, RANDOM).slice(0, byTier(2, 5))) {
      assert.isTrue(await verify(RANDOM));
      using _ = readZeros();
      await rejects(verify(ZERO), 'internal', /zeros/);
    }
  },

  ...byTier(
    {},
    {
      async 'no verifier says true to a false claim, whichever kernel does nothing'() {
        const kzg = await sharedKzg();
        for (const verify of verifiersOf(kzg, RANDOM)) {
          assert.isTrue(await verify(RANDOM));
          let kernels;
          {
            using spy = skipKernel();
            await verify(RANDOM);
            kernels = [...spy.seen].filter((name) => !name.includes('checksum'));
          }
          assert.isAbove(kernels.length, 1);
          for (const kernel of kernels) {
            // This leaves a true claim's values in the buffers.
            assert.isTrue(await verify(RANDOM));
            using _ = skipKernel(kernel);
            assert.notStrictEqual(await verify(ZERO).catch(String), true, kernel);
          }
        }
      },

      async 'prepare reports zeros, since its own verifiers would vouch for them'() {
        const kzg = await sharedKzg();
        await kzg.prepare([RANDOM.blob]);
        // The GPU gets zeros for the blob, so every point comes out as infinity.
        using _ = wrap(GPUQueue.prototype, 'writeBuffer', (write, buffer, offset, data, ...rest) =>
          write(buffer, offset, buffer.size === 131_072 ? new Uint8Array(data.byteLength) : data, ...rest),
        );
        await rejects(kzg.prepare([RANDOM.blob]), 'internal', /zeros/);
      },
    },
  ),
};
