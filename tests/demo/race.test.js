// The race, its chart and its files.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { IS_FULL } from '../tier.js';
import { file, nativeBench, visitQuickly } from './visitor.js';

const row = (backend, more) => ({
  backend,
  operation: 'bn254-ntt',
  size: 1024,
  verified: true,
  residentMs: { median: 0.5 },
  ...more,
});
const resultsFile = (name, ...results) => file(name, JSON.stringify({ version: 1, results }));
const legendOf = (race) => race.find('.legend li').allTextContents();

test('a race sweeps and exports, and a later one loses nothing', async (context) => {
  const race = (await visitQuickly(context)).panel('race');
  const others = IS_FULL ? ['bn254-g1-msm', 'bn254-ntt', 'bls12_381-neg-lazy', 'secp256k1-square'] : [];
  for (const operation of [...others, 'goldilocks-ntt']) {
    assert.match(
      await race.submit({ operation, logSize: '8' }),
      /: every result matched\. Resident, the GPU .* With copies, /,
    );
  }
  assert(await race.find('canvas').isVisible());
  const saved = await race.save('Export');
  const { version, results } = JSON.parse(saved.text);
  assert.equal(version, 1);
  assert.deepEqual(
    results
      .slice(-4)
      .map((row) => [row.backend, row.size, row.verified, 'residentMs' in row, row.withCopiesMs.median > 0]),
    [64, 256].flatMap((size) => [
      ['browser', size, true, true, true],
      ['noble-curves', size, true, false, true],
    ]),
  );
  assert.match(nativeBench('--operations', 'goldilocks-ntt', '--browser', saved.path), /2\^8 +\| browser/);

  await race.fill({ operation: 'secp256k1-square' });
  assert.match(await race.status(), /changed since the last run \(Work: Goldilocks NTT · Up to: 2⁸\)/);
  assert.equal(
    await race.find('[name=charted] :checked').textContent(),
    IS_FULL ? 'secp256k1 squaring' : 'Goldilocks NTT',
  );

  await race.start({ operation: 'goldilocks-ntt', logSize: '20' });
  assert.equal((await race.column(1)).length, 6);
  await race.find('summary').press('Enter');
  await race.find('.legend input').first().press('Space');
  await race.find('.status', { hasText: /Racing at 2¹/ }).waitFor();
  assert.deepEqual(
    [await race.find('details[open]').count(), await race.find('.legend input:focus:not(:checked)').count()],
    [1, 1],
  );
  await race.find('[name=cancel]').press('Enter');
  assert.equal(await race.finished(), 'Cancelled.');
  assert.deepEqual(JSON.parse((await race.save('Export')).text).results.slice(0, results.length), results);
  assert((await race.column(1)).length >= 6);
});

test('files that native-bench wrote, of any work and any release, are all charted', async (context) => {
  const race = (await visitQuickly(context)).panel('race');
  const written = nativeBench('--json', '--operations', 'babybear-ntt');
  assert.match(await race.pick(file('native.json', written)), /^native\.json has 2 results/);
  await race.find('canvas[width]').waitFor();
  assert.equal(await race.find('[name=charted]').inputValue(), 'babybear-ntt');
  assert.deepEqual(await race.column(2), ['2⁴', '2⁶', '2⁴', '2⁶']);

  let times = 4;
  for (const name of ['unversioned-native-bench.json', 'unversioned-benchmark.json']) {
    const text = readFileSync(new URL(`../results-files/${name}`, import.meta.url), 'utf8');
    const { results } = JSON.parse(text);
    times += results.flatMap(({ residentMs, withCopiesMs }) => [residentMs, withCopiesMs]).filter(Boolean).length;
    assert.match(await race.drop(file(name, `\ufeff${text}\r\n`)), new RegExp(`has ${results.length} results`));
  }
  assert.equal(await race.find('[name=charted]').inputValue(), 'goldilocks-ntt');
  assert.equal(new Set((await legendOf(race)).map((label) => /\(.*\)/.exec(label)[0])).size, 2);
  for (const charted of await race.find('[name=charted] option').evaluateAll((all) => all.map((it) => it.value))) {
    await race.fill({ charted });
    times -= (await race.column(1)).length;
  }
  assert.equal(times, 0);
});

test('files of one name are told apart, and a phone shows every line of the legend', async (context) => {
  const race = (await visitQuickly(context)).panel('race');
  const both = { withCopiesMs: { median: 2 } };
  const first = resultsFile('a.json', ...['<b>cuda</b>', 'opencl', 'wgpu'].map((backend) => row(backend, both)));
  const second = resultsFile(
    'a.json',
    ...['one', 'two', 'x'.repeat(200)].map((device) => row('wgpu', { ...both, device })),
  );
  assert.match(await race.pick(first, second, first), /^a\.json has 3 .*\na\.json #2 has 3 .*\na\.json has 3 /);
  const labels = await legendOf(race);
  assert.equal(new Set(labels).size, 12);
  assert(labels.includes('<b>cuda</b> (a.json), resident') && labels.includes('wgpu on two (a.json #2), with copies'));
  const bottom = await race.find('summary').evaluate((summary) => summary.getBoundingClientRect().top);
  for (const { left, right, top, height } of await race
    .find('.legend li')
    .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON())))
    assert(left >= 0 && right <= 360 && height > 0 && top + height <= bottom);

  for (const [bad, cause] of [
    [file('table.json', '| operation |'), /^table\.json is not JSON/],
    [file('half.json', first.buffer.subarray(0, 99)), /^half\.json is not JSON, or is cut short/],
    [file('proof.json', '{ "pi_a": [] }'), /^proof\.json has no results/],
    [file('next.json', '{ "version": 2 }'), /^next\.json is of another version; this page reads version 1/],
    [resultsFile('null.json', row('cpu'), null), /^null\.json has no verified time in result 2/],
    [resultsFile('long.json', ...Array(4097).fill(row('cpu'))), /^long\.json has 4097 results; expected at most 4096/],
    [file('huge.json', ' '.repeat(2 ** 24 + 1)), /^huge\.json is larger than 16 MiB/],
  ]) {
    assert.match(await race.pick(bad), cause);
  }
  assert.deepEqual(await legendOf(race), labels);
});
