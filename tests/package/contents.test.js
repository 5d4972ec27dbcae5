// What is in the tarball: its types, its exports and its size.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { publint } from 'publint';
import { ROOT } from '../../scripts/lib/shell.js';
import { newProject, TARBALL } from './project.js';

const project = await newProject();
const installed = join(project.folder, 'node_modules', 'primeshade');
const runTool = (path, ...args) => project.run(process.execPath, [join(ROOT, 'node_modules', path), ...args]);

test('the tarball is within 700 KB besides its two separate modules and its command, and has both licences', () => {
  const bytesOf = (pattern) => {
    const names = readdirSync(join(installed, 'dist'), { recursive: true }).filter((name) => pattern.test(name));
    return gzipSync(Buffer.concat(names.map((name) => readFileSync(join(installed, 'dist', name))))).length;
  };
  const [plonky3, verifier, command] = [
    /plonky3.*\./,
    /generated.verifier/,
    /command.*\.|generated.(tools|runtime)/,
  ].map(bytesOf);
  const rest = statSync(TARBALL).size - plonky3 - verifier - command;
  assert(
    plonky3 <= 750_000 && verifier <= 150_000 && command <= 400_000 && rest <= 700_000,
    JSON.stringify({ plonky3, verifier, command, rest }),
  );
  assert.deepEqual(readdirSync(installed), ['LICENSE-APACHE', 'LICENSE-MIT', 'README.md', 'dist', 'package.json']);
});

/** The wasm modules in a minified page with these exports, and the page's size after gzip. */
async function pageWith(contents) {
  const options = { bundle: true, minify: true, format: 'esm', write: false, metafile: true };
  const { metafile, outputFiles } = await build({ stdin: { contents, resolveDir: project.folder }, ...options });
  const inputs = Object.keys(Object.values(metafile.outputs)[0].inputs).map((path) => basename(path));
  return {
    modules: inputs.filter((name) => name.endsWith('module.js')),
    bytes: gzipSync(outputFiles[0].contents).length,
  };
}

test('each export bundles one wasm module', async () => {
  for (const [names, entry, module] of [
    ['*', '', 'module.js'],
    ['{ createGroth16, loadProver }', '/groth16', 'module.js'],
    ['{ verify }', '/groth16', 'verifier-module.js'],
    ['*', '/kzg', 'module.js'],
    ['*', '/plonky3', 'plonky3-module.js'],
    ['*', '/snarkjs', 'module.js'],
    ['*', '/stark', 'module.js'],
  ]) {
    assert.deepEqual((await pageWith(`export ${names} from 'primeshade${entry}';`)).modules, [module], entry);
  }
});

test('a page that proves is within 545 KB, and one that only verifies within 150 KB', async () => {
  const proving = await pageWith(
    `export { createContext } from 'primeshade'; export { loadProver } from 'primeshade/groth16';`,
  );
  const verifying = await pageWith(`export { verify } from 'primeshade/groth16';`);
  assert(proving.bytes <= 545_000, `the page that proves has ${proving.bytes} bytes`);
  assert(verifying.bytes <= 150_000, `the page that verifies has ${verifying.bytes} bytes`);
});

test('publint and arethetypeswrong find nothing', async () => {
  assert.deepEqual((await publint({ pkgDir: installed, pack: false, level: 'warning' })).messages, []);
  await runTool('@arethetypeswrong/cli/dist/index.js', TARBALL, '--profile', 'esm-only', '--no-definitely-typed');
});

test('only the promised names are exported', async () => {
  project.write({
    'names.js': `for (const entry of ['', '/groth16', '/kzg', '/plonky3', '/snarkjs', '/stark']) console.log(...Object.keys(await import('primeshade' + entry)));`,
  });
  const names = await project.run(process.execPath, ['names.js']);
  assert.deepEqual(names.split(/\r?\n/), [
    'PrimeshadeError createContext isSupported',
    'calculateWitness createGroth16 loadProver solidityCalldata verify',
    'loadKzg',
    'PrimeshadeError defineAir loadStark loadVerifier verifyStark',
    'accelerate',
    'commit',
  ]);
});

test('the types resolve under bundler and nodenext, and have no any', async () => {
  project.write({
    'use.ts': `
      import { createContext, type Diagnostic, isSupported, PrimeshadeError, type Vector } from 'primeshade';
      import { calculateWitness, createGroth16, loadProver, type ProofWithSignals, type SolidityCalldata, solidityCalldata, verify } from 'primeshade/groth16';
      import { loadKzg, type Sidecar } from 'primeshade/kzg';
      import { defineAir, loadStark, loadVerifier, verifyStark } from 'primeshade/plonky3';
      import { accelerate } from 'primeshade/snarkjs';
      import { commit } from 'primeshade/stark';
      using gpu = await createContext({ memoryBudget: 1 });
      const F = gpu.field('goldilocks');
      const E = F.extension();
      const [scalars, lifted] = [F.powers(2n, 4), E.lift(F.fill(4, 1n))];
      const plain: [bigint, bigint, bigint[]] = [await scalars.sum(), await scalars.evaluate(1n), await scalars.evaluate([1n, 2n])];
      const coefficients: bigint[][] = [await lifted.mul(scalars).add([1n, 2n]).dot(scalars), ...E.decode(E.encode([plain[2]]))];
      // @ts-expect-error A prime field's Vector takes no operand from its extension.
      scalars.mul(lifted.ntt({ shift: coefficients[0] }));
      const vector: Vector<BigUint64Array> = F.upload(await F.ntt(new BigUint64Array(8)));
      const root: Uint8Array<ArrayBuffer> = (await commit(F, vector, { logBlowup: 1 })).root;
      const signals: string[] = (await (await loadProver(gpu, root)).prove(root)).publicSignals;
      using prover = await loadProver(gpu, ['a.gz', new URL('b'), await fetch('c')], { wasm: 'w', cache: await caches.open('') });
      const { proof, publicSignals } = await prover.fullProve({ a: [1n, '2'], b: { x: true }, c: root }, { onLog: console.log });
      const isValid: boolean = await verify(prover.verificationKey, publicSignals, proof);
      const x: bigint = solidityCalldata(proof, publicSignals)[1][0][1];
      using groth16 = createGroth16({ fallback: async () => ({ groth16: { prove: async (_: Uint8Array) => ({}) } }) });
      createGroth16({ packed: (zkey) => (zkey.endsWith('.zkey') ? zkey + '.pkey' : undefined) });
      await loadProver(createContext(), 'circuit.pkey');
      await groth16.prove({ type: 'mem', data: root }, await calculateWitness('w', {}), console);
      const proved: ProofWithSignals = await groth16.fullProve({}, new Int8Array(), { type: 'file', fileName: 'k' }, { signal: AbortSignal.abort(), onProgress: ({ fraction }) => fraction });
      const calldata: SolidityCalldata = solidityCalldata(proved.proof, proved.publicSignals);
      // @ts-expect-error
      prover.witness({ a: null });
      using kzg = await loadKzg(gpu, { g1_monomial: [''], g1_lagrange: root, g2_monomial: '' }, { ceremony: 'any', onProgress: console.log });
      const { cells } = await kzg.recoverCellsAndKzgProofs([0, 1n], [root, '0x']);
      const sidecars: Sidecar[] = (await kzg.prepare(cells)).sidecars;
      const air: string = defineAir({ field: 'koalabear', columns: 2 }, ({ row: [x, y], isFirstRow }) => [isFirstRow.mul(x.sub(y).add(1n))]);
      using stark = await loadStark(air, { hiding: true, numQueries: 50, memoryBudget: 1 });
      const table = defineAir({ field: 'koalabear', columns: 2 }, ({ row: [x, y], lookup, provide }) => [x, lookup('b', [x, 1n], y), provide('b', [y, y], x)]);
      using batch = await loadStark([air, table], { hiding: true });
      using verifier = await loadVerifier([air, table], { hiding: true });
      const isAccepted: boolean = await verifier.verify(await batch.prove([root, root], [[], [1n]]), [[], []], { rows: [8, 'any'] });
      await verifyStark([air, table], root, [[], []], { hiding: true, rows: 'any' });
      // @ts-expect-error A batch takes a trace for each AIR.
      await batch.prove(root);
      const isProved: boolean = await verifyStark(air, await stark.prove(new Uint32Array(8), [1n], { verify: false }), [], { hiding: true, rows: 4 });
      // @ts-expect-error Rows have no default.
      verifyStark(air, root, [], { hiding: true, bindAir: false });
      // @ts-expect-error Hiding has no default.
      loadStark(air, { hash: 'blake3' });
      const calls: number = (await accelerate({ context: gpu })).stats.gpuCalls;
      using hook = await accelerate({ curves: ['bls12_381'] });
      const isReady: boolean = await hook.ready;
      const state: [boolean, Diagnostic[], PrimeshadeError] = [await isSupported({ software: false }), gpu.diagnostics, await gpu.lost];
      // @ts-expect-error
      F.ntt(new Float64Array(8));
      // @ts-expect-error
      gpu.curve('bn254');
      // @ts-expect-error
      new PrimeshadeError('disposed', '').code === 'lost';`,
  });
  for (const [module, resolution] of [
    ['preserve', 'bundler'],
    ['nodenext', 'nodenext'],
  ]) {
    const options = [
      '--strict',
      '--noEmit',
      '--target',
      'es2022',
      '--module',
      module,
      '--moduleResolution',
      resolution,
    ];
    await runTool('typescript/bin/tsc', 'use.ts', ...options, '--skipLibCheck', 'false');
  }
  for (const name of readdirSync(join(installed, 'dist'), { recursive: true }).filter((name) =>
    name.endsWith('.d.ts'),
  )) {
    assert.doesNotMatch(
      readFileSync(join(installed, 'dist', name), 'utf8').replace(/\/\*.*?\*\/|'any'/gs, ''),
      /\bany\b/,
      name,
    );
  }
});

test("a prepared object has the type of each wallet library's kzg", async () => {
  const from = (path) => JSON.stringify(join(ROOT, 'node_modules', path));
  project.write({
    'wallets.ts': `
      import type { KZG } from ${from('@ethereumjs/util/dist/esm/kzg.js')};
      import type { KzgLibraryLike } from ${from('ethers/lib.esm/transaction/index.js')};
      import type { Kzg as Ox } from ${from('ox/dist/core/Kzg.js')};
      import type { Kzg as Viem } from ${from('viem/_types/types/kzg.js')};
      import type { PreparedBlobs } from 'primeshade/kzg';
      export const forAll = (prepared: PreparedBlobs): [KZG, KzgLibraryLike, Ox, Viem] => [prepared, prepared, prepared, prepared];`,
  });
  await runTool('typescript/bin/tsc', 'wallets.ts', '--strict', '--noEmit', '--module', 'preserve', '--skipLibCheck');
});
