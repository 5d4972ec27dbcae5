// The example of the crate inside a user's own wasm, which has none of the npm package's JavaScript.

import { assert } from 'chai';
import { defineAir, verifyStark } from 'primeshade/plonky3';
import { withoutNewLimits, wrap } from '../inject.js';
import { same } from '../support.js';

const example = await import(`${location.origin}/own-wasm/glue.js`);
await example.default({ module_or_path: '/own-wasm/glue_bg.wasm' });
const multiply = () => example.multiply(BigUint64Array.of(1n, 2n), BigUint64Array.of(3n, 4n));

export default {
  async "it runs in a browser that lacks some of wgpu's limit names"() {
    using _ = withoutNewLimits();
    same(await multiply(), [3n, 10n, 8n]);
  },

  async 'it proves a whole STARK, which the npm package verifies'() {
    const air = defineAir({ field: 'koalabear', columns: 1 }, ({ row, next, isTransition }) => [
      isTransition.mul(next[0].sub(row[0]).sub(1n)),
    ]);
    assert.isTrue(
      await verifyStark(air, await example.prove_count(16), [], { hash: 'blake3', hiding: false, rows: 16 }),
    );
  },

  async 'with no adapter, it gets an error and not a trap'() {
    using _ = wrap(GPU.prototype, 'requestAdapter', async () => null);
    assert.match(await multiply().catch(String), /no usable GPU/);
  },
};
