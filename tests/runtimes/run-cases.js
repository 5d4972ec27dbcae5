import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsSwiftShader } from '../../scripts/lib/chromium.js';
import { openRemote } from '../../scripts/lib/remote.js';
import { SKIP_IF_QUICK } from '../tier.js';

const CASES = 'tests/runtimes/cases.js';

/** Runs the cases in a runtime, which must then end cleanly. The quick tier skips those that `quick` does not match. */
export function testIn(title, runtime, { skip, quick = /./ } = {}) {
  return test(title, { skip }, async (context) => {
    const remote = await openRemote(runtime);
    try {
      await context.test('a software adapter is seen as one', async () => {
        assert.deepEqual(await remote.call(CASES, 'isSoftware'), Array(2).fill(needsSwiftShader()));
      });
      const names = await remote.call(CASES, 'names');
      assert(names.some((name) => quick.test(name)));
      for (const name of names) {
        const options = { timeout: 600_000, skip: !quick.test(name) && SKIP_IF_QUICK };
        await context.test(name, options, () => remote.call(CASES, 'run', name));
      }
    } finally {
      await remote.close();
    }
  });
}
