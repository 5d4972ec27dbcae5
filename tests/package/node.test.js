// The package in Node, with and without WebGPU.

import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import * as esbuild from 'esbuild';
import { serve } from '../../scripts/lib/server.js';
import { findOnPath, ROOT } from '../../scripts/lib/shell.js';
import { SKIP_IF_QUICK } from '../tier.js';
import { newProject, TRANSFORMED, transformSource } from './project.js';

const WITHOUT_WEBGPU = `
  import { createContext, isSupported } from 'primeshade';
  import 'primeshade/groth16';
  import 'primeshade/kzg';
  import 'primeshade/plonky3';
  import 'primeshade/stark';
  import { accelerate } from 'primeshade/snarkjs';
  const error = await createContext().catch((error) => error);
  console.log(await isSupported(), error.code, error.message, (await accelerate()).stats.fallbackReason);`;
const REFUSAL = /^false unsupported .*`npm install webgpu` unsupported: /;

async function runsTransform(project, ending) {
  project.write({
    'transform.js': transformSource(),
    'main.js': `
      const before = Reflect.ownKeys(globalThis);
      const { gpu, text } = await (await import('./transform.js')).transform();
      console.log(text, Reflect.ownKeys(globalThis).filter((key) => !before.includes(key) && typeof key === 'string'));
      ${ending}`,
  });
  assert.equal(await project.run(process.execPath, ['--expose-gc', 'main.js']), `${TRANSFORMED} []`);
}

test('without the webgpu package, importing is harmless and the error says what to install', async () => {
  const project = await newProject();
  project.write({ 'main.js': WITHOUT_WEBGPU });
  assert.match(await project.run(process.execPath, ['main.js']), REFUSAL);

  // As a framework bundles its server.
  const options = { entryPoints: ['main.js'], outfile: 'server.js', bundle: true, platform: 'node', format: 'esm' };
  await esbuild.build({ absWorkingDir: project.folder, ...options });
  assert.match(await project.run(process.execPath, ['server.js']), REFUSAL);
});

test('with it, a transform runs, no global is set, and the process exits, disposed or not', async () => {
  const project = await newProject();
  project.borrow('webgpu');
  await runsTransform(project, 'gpu.dispose(); gc();');
  await runsTransform(project, 'gc(); await gpu.sync();');
});

test('a context that is disposed before any work survives a collection', async () => {
  const project = await newProject();
  project.borrow('webgpu');
  project.write({
    'main.js': `
      import { createContext, isSupported } from 'primeshade';
      for (let round = 0; round < 5; round++) {
        await createContext().then((gpu) => gpu.dispose());
        await createContext({ limits: { maxBufferSize: 1 } }).catch(isSupported);
        gc();
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      console.log('survived');`,
  });
  assert.equal(await project.run(process.execPath, ['--expose-gc', 'main.js']), 'survived');
});

test('shared memory is an input like any other', { skip: SKIP_IF_QUICK }, async () => {
  const project = await newProject();
  project.borrow('webgpu');
  project.write({
    'main.js': `
      import { createContext } from 'primeshade';
      import { commit } from 'primeshade/stark';
      const gpu = await createContext();
      const F = gpu.field('goldilocks');
      const shared = new BigUint64Array(new SharedArrayBuffer(24), 8).fill(3n);
      const tree = await commit(F, shared, { logBlowup: 0, hash: 'blake3' });
      const results = [F.add(shared, shared), F.ntt(shared), tree.evaluations.read(), F.upload(shared).square().read(shared)];
      console.log((await Promise.all(results)).join(' '));`,
  });
  assert.equal(await project.run(process.execPath, ['main.js']), '6,6 6,0 3,3 9,9');
});

test('sources may be paths and URLs, and a proof is made with or without the GPU', async (context) => {
  const project = await newProject();
  const server = await serve(join(ROOT, 'build'));
  after(server.close);
  const zkey = readFileSync(join(ROOT, 'build', 'circuit.zkey'));
  project.borrow('snarkjs');
  project.write({
    'my key #1.gz': gzipSync(zkey.subarray(0, 1000)),
    'rest.bin': zkey.subarray(1000),
    'main.js': `
      import { createGroth16 } from 'primeshade/groth16';
      const groth16 = createGroth16(process.argv[2] ? { fallback: () => import('snarkjs') } : {});
      const [wasm, first] = ['${server.url}circuit.wasm', 'my key #1.gz'];
      const prove = (zkey) => groth16.fullProve({ a: 3, b: 11 }, wasm, zkey).then((proved) => proved.publicSignals[0], String);
      console.log(await prove([first, new URL('rest.bin', import.meta.url)]), await prove(await fetch('${server.url}circuit.zkey')));
      for (const bad of ['absent.zkey', '.', '${server.url}absent.zkey', first]) console.log(await prove(bad));
      console.log(groth16.stats.gpuProofs, groth16.stats.cpuProofs);
      await globalThis.curve_bn128?.terminate();`,
  });
  const expected = (counts) =>
    new RegExp(
      `^33 33\n.*absent.zkey.*ENOENT.*\n.*EISDIR.*\n.*absent.zkey has the HTTP status 404.*\n.*cut short.*\n${counts}$`,
    );
  assert.match(await project.run(process.execPath, ['main.js', 'fallback']), expected('0 2'));
  await context.test('with the GPU', { skip: SKIP_IF_QUICK }, async () => {
    project.borrow('webgpu');
    assert.match(await project.run(process.execPath, ['main.js']), expected('2 0'));
  });
});

test('a witness runs in a worker that does not keep the process alive, or on this thread if none is allowed', async () => {
  const project = await newProject();
  const start = `
    import { calculateWitness } from 'primeshade/groth16';
    const length = (x, options) => calculateWitness('endless.wasm', { x }, options).then(({ length }) => length, String);`;
  const aborted = `${start}
    const aborting = new AbortController();
    const options = { signal: aborting.signal, onLog: () => aborting.abort('stop') };
    console.log(await length(1), await length(2, options), await length(1));`;
  project.write({
    'endless.wasm': readFileSync(join(ROOT, 'build/fixtures/endless.wasm')),
    'main.js': aborted,
    'flooded.js': `${start}
      const slowly = () => { for (const start = performance.now(); performance.now() - start < 1; ); };
      console.log(await length(0, { signal: AbortSignal.timeout(500), onLog: slowly }));`,
    'ended.js': `${start}
      const started = new Promise((resolve) => process.once('worker', resolve));
      console.log(await length(1), await (await started).terminate().then(() => length(1)));`,
    'confined.js': `${start} console.log(await length(1));`,
  });
  const options = { entryPoints: ['main.js'], outfile: 'server.js', bundle: true, platform: 'node', format: 'esm' };
  await esbuild.build({ absWorkingDir: project.folder, ...options });
  for (const args of [['main.js'], ['server.js'], ['--input-type=module', '--eval', aborted]]) {
    assert.equal(await project.run(process.execPath, args), '140 stop 140');
  }
  assert.match(await project.run(process.execPath, ['flooded.js']), /^TimeoutError/);
  assert.equal(await project.run(process.execPath, ['ended.js']), '140 140');
  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  assert.equal(await project.run(process.execPath, [permission, '--allow-fs-read=*', 'confined.js']), '140');
});

test('hooks from two copies of the package leave snarkjs as it was, in either order', async () => {
  const project = await newProject();
  project.borrow('snarkjs');
  const installed = (name) => join(project.folder, 'node_modules', name);
  cpSync(installed('primeshade'), installed('copy'), { recursive: true });
  project.write({
    'main.js': `
      import assert from 'node:assert/strict';
      import * as second from 'copy/snarkjs';
      import * as first from 'primeshade/snarkjs';
      import { curves } from 'snarkjs';
      const { Fr, G1, G2 } = await curves.getCurveFromName('bn128');
      const state = () => [Fr.fft, Fr.ifft, G1.multiExpAffine, G2.multiExpAffine, Object.getOwnPropertyDescriptor(globalThis, 'curve_bn128')];
      const before = state();
      for (const order of [[0, 1], [1, 0]]) {
        const hooks = [await first.accelerate(), await second.accelerate()];
        await Fr.fft(Fr.one);
        console.log(...hooks.map(({ stats }) => stats.cpuCalls));
        for (const index of order) hooks[index].restore();
        assert.deepEqual(state(), before);
      }
      await globalThis.curve_bn128.terminate();`,
  });
  assert.equal(await project.run(process.execPath, ['main.js']), '0 1\n0 1');
});

const skip =
  (!process.env.PRIMESHADE_FULL && 'it builds the wasm anew, so it is in `npm run test:full`') ||
  (!findOnPath('cargo') && 'it builds the wasm anew, and there is no cargo here');
test('the last commit installs from a git URL', { skip }, async () => {
  const project = await newProject(`git+${pathToFileURL(ROOT)}`);
  project.borrow('webgpu');
  await runsTransform(project, '');
});
