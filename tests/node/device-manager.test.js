// The device manager, with fake devices.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DeviceManager } from '../../dist/device-manager.js';

function fakeDevice() {
  const device = { disposals: 0, dispose: () => device.disposals++ };
  device.lost = new Promise((resolve) => {
    device.lose = () => resolve('lost') ?? nextTurn();
  });
  return device;
}

/** A manager of its own devices. Opening fails for as long as `hasAdapter` is false. */
function managed(options) {
  const state = { opened: [], failures: [], hasAdapter: true };
  const open = async () =>
    state.hasAdapter ? state.opened[state.opened.push(fakeDevice()) - 1] : Promise.reject('no adapter');
  state.manager = new DeviceManager(open(), {
    reopen: open,
    onFailure: (error) => state.failures.push(error),
    ...options,
  });
  return state;
}

test('kernels compile once for each device, and are not ready on the next', async () => {
  const [{ manager, opened, failures }, compiledOn] = [managed(), []];
  const warmUp = () => manager.warmUp('proofs', async (device) => compiledOn.push(opened.indexOf(device)));
  const overlapping = [warmUp(), warmUp()];
  assert.equal(manager.isReady('proofs'), false);
  assert.deepEqual(
    [await Promise.all(overlapping), await warmUp(), manager.isReady('proofs')],
    [[true, true], true, true],
  );

  await opened[0].lose();
  assert.deepEqual(
    [manager.isReady('proofs'), manager.current, opened.length, failures],
    [false, undefined, 1, ['lost']],
  );
  assert.deepEqual([await warmUp(), compiledOn, opened[0].disposals], [true, [0, 1], 1]);
});

test('kernels that are already there are ready at once, and a failure to compile may pass', async () => {
  const failures = [];
  const manager = new DeviceManager(fakeDevice(), { onFailure: (error) => failures.push(error) });
  void manager.warmUp('there', () => undefined);
  assert.equal(manager.isReady('there'), true);
  assert.equal(await manager.warmUp('other', () => Promise.reject('no memory')), false);
  assert.deepEqual([await manager.warmUp('other', async () => {}), failures], [true, ['no memory']]);
});

test('a compilation that ends after its device was lost makes nothing ready', async () => {
  const { manager, opened } = managed();
  assert.equal(await manager.warmUp('proofs', (device) => device.lose().then(() => manager.open())), false);
  assert.deepEqual([manager.current, manager.isReady('proofs')], [opened[1], false]);
});

test('a lost device is replaced three times in ten minutes, and a failed attempt counts', async (context) => {
  let now = 0;
  context.mock.method(Date, 'now', () => now);
  const state = managed();
  const { manager, opened } = state;
  await (await manager.open()).lose();
  state.hasAdapter = false;
  assert.equal(await manager.open().catch(String), 'no adapter');
  state.hasAdapter = true;
  for (const count of [2, 3]) {
    const [first, second] = await Promise.all([manager.open(), manager.open()]);
    assert(first === second && opened.length === count);
    await first.lose();
  }
  assert.deepEqual([await manager.open().catch(String), opened.length], ['lost', 3]);
  now += 10 * 60_000;
  assert.equal(await manager.open(), opened[3]);
});

test("a first device that does not open is not asked for again, and nor is the caller's own", async () => {
  const absent = new DeviceManager(Promise.reject('no adapter'), { reopen: () => assert.fail('it asked again') });
  for (const _ of [0, 1]) assert.equal(await absent.open().catch(String), 'no adapter');

  const device = fakeDevice();
  const manager = new DeviceManager(device);
  await device.lose();
  assert.equal(await manager.open().catch(String), 'lost');
  manager.close();
  assert.equal(device.disposals, 0);
});

test('closing disposes of each device once, even one that is still opening, and reports nothing', async () => {
  for (const losses of [0, 1]) {
    const { manager, opened, failures } = managed();
    if (losses) await (await manager.open()).lose();
    const opening = manager.open();
    manager.close();
    manager.close();
    await assert.rejects(opening, { code: 'disposed' });
    await opened.at(-1).lose();
    assert.equal(await manager.warmUp('proofs', () => assert.fail('it compiled')), false);
    assert.deepEqual([opened.map(({ disposals }) => disposals), failures.length], [Array(1 + losses).fill(1), losses]);
  }
});
