// The package in Node, with and without WebGPU.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';
import { ROOT } from '../../scripts/lib/shell.js';
import { newProject, TRANSFORMED, transformSource } from './project.js';

const WITHOUT_WEBGPU = `
  import { createContext, isSupported } from 'primeshade';
  import 'primeshade/groth16';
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

const skip = !process.env.PRIMESHADE_FULL && 'it builds the wasm anew, so it is in `npm run test:full`';
test('the last commit installs from a git URL', { skip }, async () => {
  const project = await newProject(`git+${pathToFileURL(ROOT)}`);
  project.borrow('webgpu');
  await runsTransform(project, '');
});
