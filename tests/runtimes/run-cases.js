import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSwiftShader } from '../../scripts/lib/chromium.js';
import { openRemote } from '../../scripts/lib/remote.js';

const CASES = 'tests/runtimes/cases.js';

/** Runs the cases whose names match in a runtime, which must then end cleanly. */
export function testIn(title, runtime, { skip, only = /./ } = {}) {
  return test(title, { skip }, async (context) => {
    const remote = await openRemote(runtime);
    try {
      await context.test('a software adapter is seen as one', async () => {
        assert.deepEqual(await remote.call(CASES, 'isSoftware'), Array(2).fill(needsSwiftShader()));
      });
      const names = (await remote.call(CASES, 'names')).filter((name) => only.test(name));
      assert(names.length > 0);
      for (const name of names) await context.test(name, { timeout: 600_000 }, () => remote.call(CASES, 'run', name));
    } finally {
      await remote.close();
    }
  });
}
