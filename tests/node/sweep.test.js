// The benchmark's sweep in Node, at its quick sizes.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inNode } from '../../bench/in-node.js';
import { SKIP_IF_QUICK } from '../tier.js';

// The area `starks` needs the benchmark's own wasm, and `kzg` takes a software adapter minutes.
for (const area of ['bytewise', 'fields', 'curves', 'groth16']) {
  test(`the sweep of ${area} gives each row its gap`, { skip: area !== 'bytewise' && SKIP_IF_QUICK }, async () => {
    const { value: rows } = await inNode({ module: 'bench/sweep/node.js', name: 'run', args: [area, true] });
    assert.ok(rows.length > 0);
    for (const { backend, operation, verified, residentMs, withCopiesMs, yardstickMs, gap } of rows) {
      const { median } = residentMs ?? withCopiesMs;
      assert.ok(backend === 'node' && verified && Math.abs((gap * yardstickMs) / median - 1) < 0.01, operation);
    }
  });
}
