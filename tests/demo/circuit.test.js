// Your circuit, with snarkjs in Node as the oracle.

import assert from 'node:assert/strict';
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { bn254 } from '@noble/curves/bn254.js';
import { groth16 } from 'snarkjs';
import { PAGES } from '../../scripts/lib/pages.js';
import { SKIP_IF_QUICK } from '../tier.js';
import { built, file, visitQuickly } from './visitor.js';

after(() => Promise.all([globalThis.curve_bn128?.terminate(), globalThis.curve_bls12381?.terminate()]));

const [zkey, wasm] = [built('circuit.zkey', 'mine.zkey'), built('circuit.wasm', 'mine.wasm')];
const inputs = '{ "a": 3, "b": 11 }';
const cutShort = ({ name, buffer }) => file(`half-${name}`, buffer.subarray(0, buffer.length >> 1));

test('a circuit is proved, and its files are checked', async (context) => {
  const { page, panel, requests } = await visitQuickly(context);
  const circuit = panel('circuit');

  await context.test('a missing or a wrong file is named before anything runs', async () => {
    assert.match(await circuit.submit(), /^Pick or drop the circuit’s \.zkey file/);
    assert.match(await circuit.submit({ zkey }), /\.wasm file first/);
    assert.match(await circuit.submit({ wasm }), /^The box of inputs is empty/);
    assert.match(await circuit.submit({ inputs: '{ a: 3 }' }), /^The box of inputs is not JSON/);
    assert.match(await circuit.pick(zkey), /^mine\.zkey is not JSON/);
    assert.match(await circuit.pick(file('huge.json', ' '.repeat(2 ** 24 + 1))), /^huge\.json is larger than 16 MiB/);
    assert.match(await circuit.drop(file('<img src=x>.r1cs', 'r1cs')), /^<img src=x>\.r1cs is not a \.zkey/);
    assert.match(await circuit.drop(built('verification_key.json')), /is a verification key or a proof/);
    assert.equal(await circuit.find('[name=inputs]').inputValue(), '{ a: 3 }');
  });

  await context.test('dropped files give a proof, signals and calldata, with every digit kept', async () => {
    const [a, b] = [3n ** 150n, 2n ** 53n + 1n];
    const json = file('Input.JSON', `\ufeff{\r\n"a": ${a},\r\n"b": ${b}\r\n}\r\n`);
    const said = await circuit.drop(json, file('MINE.zkey.gz', gzipSync(zkey.buffer)), wasm);
    assert.equal(said, 'Read the inputs in Input.JSON.\nTook MINE.zkey.gz as the key.\nTook mine.wasm as the circuit.');
    assert.match(await circuit.submit(), /^The proof verifies, in snarkjs too/);
    const times = await circuit.find('.result td').allTextContents();
    assert.equal(times.filter((time) => /^[\d.]+ m?s$/.test(time)).length, 12);

    const saved = async (name) => JSON.parse((await circuit.save(name)).text);
    const [proof, signals] = [await saved('proof.json'), await saved('public.json')];
    assert.deepEqual(signals, [String((a * b) % bn254.fields.Fr.ORDER)]);
    const key = JSON.parse(built('verification_key.json').buffer);
    assert.equal(await groth16.verify(key, signals, proof), true);
    assert.deepEqual(await saved('verification_key.json'), key);
    const calldata = await groth16.exportSolidityCallData(proof, signals);
    assert.equal((await circuit.save('calldata.txt')).text, `${calldata.replaceAll(' ', '')}\n`);
  });

  await context.test('a file that is swapped, cut short or of another kind is named, with the cause', async () => {
    await circuit.pick(file('input.json', '{ "a": 3, "<b>c</b>": 1 }'));
    assert.match(await circuit.submit({ zkey, wasm }), /^input\.json: the input "<b>c<\/b>" is unknown/);
    for (const [change, message] of [
      [{ inputs: '{ "a": 3 }' }, /^The box of inputs: an input signal is missing/],
      [{ inputs: '{ "a": null, "b": 1 }' }, /^The box of inputs: the input "a" is null/],
      [{ zkey: wasm, wasm: zkey }, /^mine\.zkey: the \.wasm file starts with "zkey"/],
      [{ wasm: cutShort(wasm) }, /^half-mine\.wasm: .* is cut short/],
      [{ wasm: file('empty.wasm', '') }, /^empty\.wasm: .* is empty/],
      [{ wasm: file('half.wasm.gz', gzipSync(wasm.buffer).subarray(0, 999)) }, /^half\.wasm\.gz: /],
      [{ zkey: cutShort(zkey) }, /^half-mine\.zkey: .* is cut short/],
      [{ zkey: wasm }, /^mine\.wasm: the \.zkey file /],
      [{ zkey: file('page.zkey', '<!doctype html><html></html>') }, /^page\.zkey: .* HTML/],
      [{ zkey: built('fixtures/bn254-one.plonk.zkey') }, /^bn254-one\.plonk\.zkey: .* PLONK/],
      [{ zkey: built('fixtures/bn254-past.zkey') }, /^bn254-past\.zkey is not the key of mine\.wasm/],
    ]) {
      assert.match(await circuit.submit({ zkey, wasm, inputs, ...change }), message);
    }
    assert.equal(await circuit.find(':is(b, img)').count(), 0);
    assert.match(await circuit.find('.source').textContent(), /^An earlier result · Key \(\.zkey\): MINE\.zkey\.gz/);
  });

  await context.test('a long file of inputs stays out of the box, and gzip is known by its content', async () => {
    await circuit.pick(file('long.json', `{ "a": 5,${'\n'.repeat(8e6)}"b": 7 }`));
    assert.equal(await circuit.find('[name=inputs]').inputValue(), '');
    const misnamed = { zkey: file('a.zkey', gzipSync(zkey.buffer)), wasm: file('a.wasm.gz', wasm.buffer) };
    assert.match(await circuit.submit(misnamed), /in snarkjs too/);
    assert.match(await circuit.find('.source').textContent(), /Inputs are from: long\.json$/);
    assert.equal((await circuit.column(2)).at(-1), '35');
    await circuit.pick(file('long.json', `{ "a": 6,${'\n'.repeat(8e6)}"b": 7 }`));
    assert.equal(await circuit.find('.good').count(), 0);
  });

  await context.test('a file that changes on disk is to be picked again', async () => {
    const path = join(PAGES, 'recompiled.wasm');
    writeFileSync(path, wasm.buffer);
    await circuit.find('[name=wasm]').setInputFiles(path);
    await circuit.find('[name=wasm]').evaluate(({ files }) => files[0].text());
    utimesSync(path, 1, 1);
    assert.match(await circuit.submit(), /^recompiled\.wasm has changed or moved since it was picked/);
  });

  await context.test('nothing left the device', async () => {
    for (const request of requests) {
      assert(
        request.method() === 'GET' && /^(blob:|data:|http:\/\/localhost:\d+\/demo\/[\w./-]*$)/.test(request.url()),
        request.url(),
      );
    }
    assert.deepEqual(
      await page.evaluate(async () => [localStorage.length, await caches.keys(), await indexedDB.databases()]),
      [0, [], []],
    );
  });
});

test('the proof is kept if snarkjs cannot run, and withdrawn if it refuses', {
  skip: SKIP_IF_QUICK,
}, async (context) => {
  const { page, panel } = await visitQuickly(context);
  const circuit = panel('circuit');
  await circuit.fill({ zkey, wasm, inputs });
  await page.route('**/chunks/browser.esm-*', (route) => route.abort(), { times: 1 });
  assert.match(
    await circuit.submit(),
    /^The proof verifies\. There are no times for snarkjs\. Its code did not download/,
  );
  assert.deepEqual(JSON.parse((await circuit.save('public.json')).text), ['33']);

  const body = `const no = async () => false;
    export const [curves, wtns, groth16] = [{ getCurveFromName: no }, { calculate: no }, { prove: no, verify: no }];`;
  await page.route('**/chunks/browser.esm-*', (route) => route.fulfill({ body, contentType: 'text/javascript' }));
  assert.match(await circuit.submit(), /^snarkjs refuses the proof/);
  assert.equal(await circuit.find('.result button').count(), 0);
});

test('circuits on BLS12-381 are proved, even with buses that snarkjs does not take', {
  skip: SKIP_IF_QUICK,
}, async (context) => {
  const circuit = (await visitQuickly(context)).panel('circuit');
  const point = { x: 1, y: 2 };
  const line = { ends: [point, point], weights: [5, 6] };
  for (const [name, inputs, verdict] of [
    [
      'arrays',
      '{ "secret": 3, "matrix": [[20, 7], [11, 1]], "bit": 1, "divisor": 6 }',
      /^The proof verifies, in snarkjs too/,
    ],
    ['buses', JSON.stringify({ lines: [line, line], grid: [[point, point]], origin: point }), /^The proof verifies/],
  ]) {
    const [zkey, wasm, key] = ['zkey', 'wasm', 'json'].map((ending) => built(`fixtures/bls12_381-${name}.${ending}`));
    assert.match(await circuit.submit({ zkey, wasm, inputs }), verdict);
    const [proof, signals] = [await circuit.save('proof.json'), await circuit.save('public.json')].map(({ text }) =>
      JSON.parse(text),
    );
    assert.equal(await groth16.verify(JSON.parse(key.buffer), signals, proof), true);
  }
});
