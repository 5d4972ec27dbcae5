// The `primeshade` command, installed from the tarball, with snarkjs's own command as the oracle.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { x } from 'tinyexec';
import { container, littleEndian } from '../../scripts/lib/circom-files.js';
import { findOnPath, ROOT } from '../../scripts/lib/shell.js';
import { sectionFilesOf, sectionsOf } from '../sections.js';
import { SKIP_IF_QUICK } from '../tier.js';
import { newProject } from './project.js';

const built = (path) => new Uint8Array(readFileSync(join(ROOT, 'build', path)));
const [zkey, pkey] = [built('fixtures/bn254-past.zkey'), built('fixtures/bn254-past.pkey')];
const SKIP_ON_WINDOWS = process.platform === 'win32' && 'it needs a POSIX shell and signals';
/** Past 2^53, and odd, so that a double would round it. */
const LARGE = 2n ** 200n + 1n;

const project = await newProject();
const COMMAND = join(project.folder, 'node_modules/primeshade/dist/command.js');
const SNARKJS = join(ROOT, 'node_modules/snarkjs/build/cli.cjs');
let folderCount = 0;

/** A new folder in the project, with these files. */
function folderWith(files) {
  const name = `case-${folderCount++}`;
  project.write(
    Object.fromEntries(Object.entries({ '.keep': '', ...files }).map(([path, data]) => [`${name}/${path}`, data])),
  );
  const cwd = join(project.folder, name);
  const run = (program, args) => x(program, args, { timeout: 600_000, nodePath: false, nodeOptions: { cwd } });
  const succeeding = (script) => async (line) => {
    const { exitCode, stdout, stderr } = await run(process.execPath, [script, ...line.split(' ')]);
    assert.equal(exitCode, 0, `${line}: ${stderr}${stdout}`);
    return stdout;
  };
  const contents = () => readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name), 'base64')]);
  return {
    cwd,
    run,
    contents,
    primeshade: succeeding(COMMAND),
    snarkjs: succeeding(SNARKJS),
    read: (name) => new Uint8Array(readFileSync(join(cwd, name))),
    text: (name) => readFileSync(join(cwd, name), 'utf8'),
    /** The command must give one line of error and exit with 1, and leave the folder as it was. */
    async refuses(line, cause, start = [process.execPath]) {
      const before = contents();
      const { exitCode, stderr } = await run(start[0], [...start.slice(1), COMMAND, ...line.split(' ')]);
      assert.deepEqual([exitCode, contents()], [1, before], `${line}: ${stderr}`);
      assert.match(stderr, cause);
      assert.doesNotMatch(stderr, /^\s+at /m);
    },
  };
}

/** Under snarkjs's default names. */
const factors = (more) =>
  folderWith({
    'circuit.wasm': built('circuit.wasm'),
    'circuit_final.zkey': built('circuit.zkey'),
    'verification_key.json': built('verification_key.json'),
    'input.json': '{ "a": 3, "b": "11" }',
    ...more,
  });

test('npm links it, and it has help and a version', async () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  assert.equal(await project.run('npm', ['exec', '--offline', '--', 'primeshade', '--version']), version);
  const folder = folderWith();
  assert.match(await folder.primeshade('--help'), /pack.*doctor.*wtns.*groth16/s);
  assert.match(await folder.primeshade('groth16 prove --help'), /circuit_final\.zkey/);
  await folder.refuses('groth16 proof', /unknown command 'proof'/);
  await folder.refuses('wtns calculate a b c d', /too many arguments/);
  const licences = readFileSync(join(COMMAND, '../command/libraries.LICENSES.txt'), 'utf8');
  for (const library of ['commander', 'cli-progress', 'lossless-json']) assert(licences.includes(`${library}\n\n`));
});

test('pack gives the same bytes each time, and from every form and order of one key', async () => {
  const reordered = (numbers) =>
    container(
      'zkey',
      1,
      numbers.map((number) => sectionsOf(zkey)[number - 1]),
    );
  // A coordinate of p or more stands for its residue.
  const unreduced = zkey.slice();
  const [, bases, offset] = sectionsOf(zkey)[8];
  const numberAt = (bytes) => BigInt(`0x${Buffer.from(bytes.slice(0, 32).reverse()).toString('hex')}`);
  const p = numberAt(sectionsOf(zkey)[1][1].subarray(4));
  for (const start of [0, 32])
    unreduced.set(littleEndian(numberAt(bases.subarray(start)) + 3n * p, 32), offset + start);

  const emailFiles = Object.entries(sectionFilesOf(zkey)).map(([letter, bytes]) => [
    `k.zkey${letter}.gz`,
    gzipSync(bytes),
  ]);
  const folder = folderWith({
    'a.zkey': zkey,
    'a.gz': gzipSync(zkey),
    'new.zkey': reordered([1, 2, 4, 3, 9, 8, 5, 6, 7, 10]),
    'reversed.zkey': reordered([10, 9, 8, 7, 6, 5, 4, 3, 2, 1]),
    'unreduced.zkey': unreduced,
    'part.0': gzipSync(zkey.subarray(0, 3001)),
    'part.1': zkey.subarray(3001),
    ...Object.fromEntries(emailFiles),
  });
  const emailNames = emailFiles.map(([name]) => name).join(' ');
  for (const input of [
    'a.zkey',
    'a.zkey',
    'a.gz',
    'new.zkey',
    'reversed.zkey',
    'unreduced.zkey',
    'part.0 part.1',
    emailNames,
  ]) {
    await folder.primeshade(`pack ${input} out.pkey`);
    assert.deepEqual(folder.read('out.pkey'), pkey, input);
  }
});

test('pack refuses what loadProver does, and never replaces a file that is no packed key', async () => {
  const flipped = (section, place) => {
    const offset = sectionsOf(zkey)[section - 1][2] + place;
    return zkey.with(offset, zkey[offset] ^ 1);
  };
  const folder = folderWith({
    'a.zkey': zkey,
    'a.pkey': pkey,
    'cut.zkey': zkey.subarray(0, 5000),
    'point.zkey': flipped(9, 70),
    'g2.zkey': flipped(7, 100),
    'coefficient.zkey': flipped(4, 4 + 44 + 10),
    'verifier.zkey': flipped(3, 0),
    'plonk.zkey': built('fixtures/bn254-one.plonk.zkey'),
    'part.0': zkey.subarray(0, 3000),
    'part.1': zkey.subarray(3000),
  });
  await folder.refuses('pack absent.zkey a.pkey', /absent.zkey does not exist/);
  await folder.refuses('pack cut.zkey a.pkey', /cut short/);
  await folder.refuses('pack point.zkey a.pkey', /section 9: the point at index 1 is not on the curve/);
  await folder.refuses('pack g2.zkey a.pkey', /section 7: the point at index 0 is not on the curve/);
  await folder.refuses('pack coefficient.zkey a.pkey', /coefficient 1 lies outside/);
  await folder.refuses('pack verifier.zkey a.pkey', /verification key/);
  await folder.refuses('pack plonk.zkey a.pkey', /key for PLONK/);
  await folder.refuses('pack a.pkey b.pkey', /already packed/);
  await folder.refuses('pack a.zkey', /one argument/);
  await folder.refuses('pack a.pkey a.zkey', /a.zkey exists and is not a packed key/);
  await folder.refuses('pack part.0 part.1', /part.1 exists and is not a packed key/);
  await folder.refuses('pack . a.pkey', /is a folder/);
  await folder.refuses('pack a.zkey absent/a.pkey', /absent.a.pkey could not be written: ENOENT/);
});

test('optimize writes a circuit that snarkjs runs, and compares it on request', async () => {
  const inputs = { secret: 3, matrix: [20, 7, 11, 1], bit: 1, divisor: 6 };
  const folder = folderWith({
    'circuit.wasm': built('fixtures/bn254-arrays.wasm'),
    'input.json': JSON.stringify(inputs),
  });
  await folder.primeshade('optimize circuit.wasm fast.wasm');
  const first = folder.read('fast.wasm');
  const { stderr } = await folder.run(process.execPath, [
    COMMAND,
    'optimize',
    'circuit.wasm',
    'fast.wasm',
    '--check',
    'input.json',
  ]);
  assert.match(stderr, /The witnesses are equal. The original took [\d.]+ ms, and the optimised circuit [\d.]+ ms/);
  assert.deepEqual(folder.read('fast.wasm'), first);
  for (const name of ['circuit', 'fast']) await folder.snarkjs(`wtns calculate ${name}.wasm input.json ${name}.wtns`);
  assert.deepEqual(folder.read('fast.wtns'), folder.read('circuit.wtns'));
});

test('optimize refuses what it does not understand, and never replaces an original', async () => {
  const wasm = Buffer.from(built('fixtures/bn254-arrays.wasm'));
  /** The same circuit, with the first such bytes replaced. */
  const patched = (from, to) => Buffer.from(wasm.toString('hex').replace(from, to), 'hex');
  const { refuses } = folderWith({
    'circuit.wasm': wasm,
    'other.wasm': wasm,
    'fast.wasm': built('fixtures/bn254-arrays.fast.wasm'),
    'short.wasm': wasm.subarray(0, 9000),
    'empty.wasm': '',
    'page.wasm': '<!doctype html>',
    'bare.wasm': Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0),
    'stripped.wasm': built('fixtures/debug-arrays.wasm'),
    'goldilocks.wasm': built('fixtures/goldilocks-arrays.wasm'),
    // The functions that give the version's three parts, and the library's constant for the length of the prime.
    'newer.wasm': patched('040041020b040041020b040041030b', '040041020b040041030b040041000b'),
    'changed.wasm': patched('08fe00000000000000', '08fd00000000000000'),
    'failing.json': JSON.stringify({ secret: 5, matrix: [20, 7, 11, 1], bit: 1, divisor: 6 }),
  });
  for (const [name, cause] of Object.entries({
    fast: /already optimised/,
    short: /cut short or damaged/,
    empty: /is empty/,
    page: /not a WebAssembly module/,
    bare: /is no circuit/,
    stripped: /has no names/,
    goldilocks: /another field; expected that of BN254 or BLS12-381/,
    newer: /is from circom 2.3.0; expected one from circom 2.0.3 to 2.2.3/,
    changed: /other field arithmetic/,
    absent: /does not exist/,
  })) {
    await refuses(`optimize ${name}.wasm new.wasm`, cause);
  }
  await refuses('optimize circuit.wasm circuit.wasm', /named twice/);
  await refuses('optimize circuit.wasm other.wasm', /other.wasm exists and is not an optimised circuit/);
  await refuses('optimize circuit.wasm new.wasm --check failing.json', /the inputs fail an assert/);
});

test("wtns calculate gives snarkjs's bytes, and numbers keep all their digits", async () => {
  const folder = factors({
    'strings.json': `{ "a": "${LARGE}", "b": "-9007199254740993" }`,
    'numbers.json': `\ufeff{\r\n "a": ${LARGE},\r\n "b": -9007199254740993\r\n}\r\n`,
    'fraction.json': '{ "a": 1.00000000000000000001, "b": 1 }',
    'twice.json': '{ "a": 1, "a": 2, "b": 1 }',
    'deep.json': '['.repeat(100_000),
  });
  await folder.primeshade('wtns calculate');
  await folder.snarkjs('wtns calculate circuit.wasm input.json theirs.wtns');
  assert.deepEqual(folder.read('witness.wtns'), folder.read('theirs.wtns'));
  await folder.primeshade('wtns calculate circuit.wasm numbers.json witness.wtns');
  await folder.snarkjs('wtns calculate circuit.wasm strings.json theirs.wtns');
  assert.deepEqual(folder.read('witness.wtns'), folder.read('theirs.wtns'));

  await folder.refuses('wtns calculate circuit.wasm fraction.json', /"a" .*not an integer/);
  await folder.refuses('wtns calculate circuit.wasm twice.json', /twice.json could not be read \(Duplicate key/);
  await folder.refuses('wtns calculate circuit.wasm deep.json', /nested too deeply/);
  await folder.refuses('wtns calculate circuit.wasm absent.json', /absent.json does not exist/);
  await folder.refuses('wtns calculate input.json circuit.wasm', /circuit.wasm could not be read .*expected JSON/);
  await folder.refuses('wtns calculate circuit.wasm input.json ./input.json', /named twice/);
  await folder.refuses('groth16 prove circuit_final.zkey witness.wtns proof.json new/', /"new\/" .* ends in a slash/);
});

test("groth16 verify agrees with snarkjs's", async () => {
  const folder = factors({ 'false.json': '[34]', 'number.json': '[33]' });
  await folder.snarkjs('groth16 fullprove input.json circuit.wasm circuit_final.zkey proof.json public.json');
  assert.match(await folder.primeshade('groth16 verify'), /is valid/);
  await folder.primeshade('groth16 verify verification_key.json number.json');
  await folder.refuses('groth16 verify verification_key.json false.json', /not a valid proof/);
  await assert.rejects(folder.snarkjs('groth16 verify verification_key.json false.json proof.json'));
  await folder.refuses('groth16 verify verification_key.json proof.json public.json', /expected/);
  await folder.refuses('groth16 verify absent.json', /absent.json does not exist/);
});

test('a full disk leaves the earlier file as it was', { skip: SKIP_ON_WINDOWS }, async () => {
  const folder = folderWith({
    'a.zkey': built('fixtures/semaphore-1.zkey'),
    'a.pkey': pkey,
    'circuit.wasm': built('fixtures/semaphore-1.wasm'),
    'input.json': built('fixtures/semaphore-1.input.json'),
  });
  // A limit on the size of files makes a write fail halfway, as a full disk does.
  const limited = ['sh', '-c', 'ulimit -f 16 && exec "$@"', 'sh', process.execPath];
  await folder.refuses('pack a.zkey a.pkey', /a.pkey could not be written: EFBIG/, limited);
  await folder.refuses('wtns calculate', /witness.wtns could not be written: EFBIG/, limited);
  if (existsSync('/dev/full')) await folder.refuses('pack a.zkey /dev/full', /no space left/);
});

test('an interrupt leaves no file behind', { skip: SKIP_ON_WINDOWS }, async () => {
  // Its sections are backwards, so that it takes several passes.
  const long = container('zkey', 1, sectionsOf(built('fixtures/bn254-spread.zkey')).reverse());
  const { cwd } = folderWith({ 'a.zkey': long });
  for (const signal of ['SIGINT', 'SIGTERM']) {
    const child = spawn(process.execPath, [COMMAND, 'pack', 'a.zkey', 'a.pkey'], { cwd });
    const ending = once(child, 'exit');
    while (child.exitCode === null && !readdirSync(cwd).some((name) => name.endsWith('.part'))) await pause(2);
    child.kill(signal);
    assert.deepEqual(
      [await ending, readdirSync(cwd)],
      [
        [null, signal],
        ['.keep', 'a.zkey'],
      ],
    );
  }
});

test('an output keeps its link and its permissions, and may be a pipe', { skip: SKIP_ON_WINDOWS }, async () => {
  const folder = factors({ 'secret.wtns': '' });
  chmodSync(join(folder.cwd, 'secret.wtns'), 0o600);
  symlinkSync('secret.wtns', join(folder.cwd, 'witness.wtns'));
  await folder.primeshade('wtns calculate');
  assert(lstatSync(join(folder.cwd, 'witness.wtns')).isSymbolicLink());
  assert.equal(statSync(join(folder.cwd, 'secret.wtns')).mode & 0o777, 0o600);
  const piped = `"$0" "$1" wtns calculate circuit.wasm input.json /dev/stdout | cat > piped.wtns`;
  await folder.run('sh', ['-c', piped, process.execPath, COMMAND]);
  assert.deepEqual(folder.read('piped.wtns'), folder.read('secret.wtns'));
  assert.deepEqual(folder.read('piped.wtns').subarray(-32), littleEndian(11, 32));
});

test('a terminal gets a progress bar', { skip: process.platform !== 'linux' || !findOnPath('script') }, async () => {
  const folder = folderWith({ 'a.zkey': zkey });
  const line = `stty cols 80; "${process.execPath}" "${COMMAND}" pack a.zkey a.pkey`;
  assert.match((await folder.run('script', ['-qec', line, '/dev/null'])).stdout, /=+ 100% pack.*Wrote a.pkey/s);
  assert.match(
    (await folder.run(process.execPath, [COMMAND, 'pack', 'a.zkey', 'a.pkey'])).stderr,
    /^Wrote a.pkey.*\n$/,
  );
});

test('without the webgpu package, doctor and the provers say what to install', async () => {
  const folder = factors();
  await folder.refuses('doctor', /npm install webgpu/);
  await folder.refuses('groth16 fullprove', /npm install webgpu/);
  await folder.refuses('groth16 prove', /witness.wtns does not exist/);
});

test('with it', async (context) => {
  project.borrow('webgpu');
  const folder = factors({ 'circuit.pkey': built('circuit.pkey') });
  await folder.snarkjs('groth16 fullprove input.json circuit.wasm circuit_final.zkey theirs.json their-public.json');
  await folder.primeshade('wtns calculate');
  const shapeOf = (name) => folder.text(name).replace(/"\d\d+"/g, 'N');
  async function assertProves(line, proof, signals) {
    await folder.primeshade(line);
    await folder.snarkjs(`groth16 verify verification_key.json ${signals} ${proof}`);
    assert.deepEqual(
      [folder.text(signals), shapeOf(proof)],
      [folder.text('their-public.json'), shapeOf('theirs.json')],
    );
  }

  await context.test('groth16 fullprove takes a packed key', () =>
    assertProves('groth16 fullprove input.json circuit.wasm circuit.pkey a.json b.json', 'a.json', 'b.json'),
  );
  await context.test("groth16 prove takes snarkjs's default names", () =>
    assertProves('groth16 prove', 'proof.json', 'public.json'),
  );
  await context.test('swapped arguments are named', async () => {
    await folder.refuses('groth16 prove witness.wtns circuit_final.zkey', /really a .wtns file/);
    await folder.refuses('groth16 fullprove input.json circuit_final.zkey circuit.wasm', /expected/);
    await folder.refuses('groth16 prove circuit.pkey witness.wtns c.json c.json', /c.json is named twice/);
  });
  await context.test('doctor lists its self-tests', { skip: SKIP_IF_QUICK }, async () => {
    assert.match(await folder.primeshade('doctor'), /Adapter: .*passed {2}the unpacking of points.*can prove/s);
  });
});
