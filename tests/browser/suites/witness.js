// Witnesses from circom's wasm, with snarkjs as the oracle.

import { bn254 } from '@noble/curves/bn254.js';
import { assert } from 'chai';
import { calculateWitness } from 'primeshade/groth16';
import * as snarkjs from 'snarkjs';
import { checkEnding, checkEndless } from '../checks/worker.js';
import { ARRAYS_INPUTS, BUSES_INPUTS, emptyCache, gzipped, immutable, json, serve, streamOf, text } from '../files.js';
import { wrap } from '../inject.js';
import { checkProgress, fixture, fromBytes, range, rejects, same } from '../support.js';

const R = bn254.fields.Fr.ORDER;
const [arrays, buses, old] = await Promise.all(
  ['bn254-arrays', 'bn254-buses', 'old-arrays'].map((name) => fixture(`${name}.wasm`)),
);

/** BUSES_INPUTS in the only form that snarkjs reads. */
const FLAT_BUSES = { lines: [1, 2, 3, 4, 5, 6, 1, 2, 4, 4, 5, 7], grid: [8, 9, 10, 11], origin: [12, 13] };

async function theirs(wasm, inputs) {
  using _ = wrap(console, 'log', () => {});
  const file = { type: 'mem' };
  await snarkjs.wtns.calculate(inputs, wasm, file);
  return file.data;
}

/** A module with one import, or none, and nothing else. */
const moduleWith = (...section) => Uint8Array.of(0, ...text('asm'), 1, 0, 0, 0, ...section);

export default {
  async "the bytes are snarkjs's, in each field and from old compilers"() {
    const cases = [
      ['semaphore-32', await json('semaphore-32.input.json')],
      ...['bn254', 'bls12_381', 'goldilocks', 'old', 'debug'].map((family) => [`${family}-arrays`, ARRAYS_INPUTS]),
      ...['bn254', 'bls12_381'].map((family) => [`${family}-buses`, FLAT_BUSES]),
    ];
    for (const [name, inputs] of cases) {
      const wasm = await fixture(`${name}.wasm`);
      same(await calculateWitness(wasm, inputs), await theirs(wasm, inputs), name);
    }
  },

  async "an optimised circuit's bytes are those of its original under snarkjs"() {
    const inputs = await json('semaphore-32.input.json');
    const expected = await theirs(await fixture('semaphore-32.wasm'), inputs);
    same(await calculateWitness('/fixtures/semaphore-32.fast.wasm', inputs), expected);
  },

  async 'the circuit may be any source, or a module'() {
    const expected = await theirs(arrays, ARRAYS_INPUTS);
    const shared = new Uint8Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer);
    shared.set(arrays);
    for (const source of [
      await WebAssembly.compile(arrays),
      '/fixtures/bn254-arrays.wasm',
      shared.subarray(0, arrays.length),
      [await gzipped(arrays.subarray(0, 5)), streamOf(arrays.subarray(5))],
    ]) {
      same((await checkProgress((options) => calculateWitness(source, ARRAYS_INPUTS, options))).result, expected);
    }
  },

  async 'a File is read while garbage is collected'() {
    const [expected, collecting] = [await theirs(arrays, ARRAYS_INPUTS), setInterval(globalThis.gc)];
    using _ = { [Symbol.dispose]: () => clearInterval(collecting) };
    // A reader that nothing holds hangs in about four rounds of five.
    for (const _ of range(5)) {
      const timeout = new Promise((resolve) => setTimeout(resolve, 20_000, []));
      same(await Promise.race([calculateWitness(new File([arrays], 'a'), ARRAYS_INPUTS), timeout]), expected);
    }
  },

  async 'a byte stream that closes with no respond(0) ends, and so does a call on one that stalls'() {
    const byteStream = (end) => {
      const chunks = [arrays.slice()];
      const pull = (controller) => (chunks.length > 0 ? controller.enqueue(chunks.pop()) : end(controller));
      return new Response(new ReadableStream({ type: 'bytes', pull }));
    };
    const expected = await theirs(arrays, ARRAYS_INPUTS);
    same(
      await calculateWitness(
        byteStream((controller) => controller.close()),
        ARRAYS_INPUTS,
      ),
      expected,
    );
    const aborting = new AbortController();
    const stream = byteStream((controller) => controller.close() ?? aborting.abort('stop'));
    assert.equal(await calculateWitness(stream, ARRAYS_INPUTS, { signal: aborting.signal }).catch(String), 'stop');
  },

  async 'a cached circuit with other inputs is fetched again'() {
    using server = serve({ wasm: arrays });
    const cache = await emptyCache();
    await cache.put('/served/wasm', immutable(buses));
    same(await calculateWitness('/served/wasm', ARRAYS_INPUTS, { cache }), await theirs(arrays, ARRAYS_INPUTS));
    same(await (await cache.match('/served/wasm')).bytes(), arrays);

    // A name that is really wrong leaves the entry.
    await rejects(calculateWitness('/served/wasm', { Secret: 1 }, { cache }), 'invalid-input', /"Secret" is unknown/);
    server.requests.length = 0;
    await calculateWitness('/served/wasm', ARRAYS_INPUTS, { cache });
    assert.isEmpty(server.requests);
  },

  async 'every way to write a value gives its residue'() {
    const expected = await theirs(arrays, ARRAYS_INPUTS);
    const secrets = [3n, '3', ' 3\r\n', '+3', '003', '0x3', '0X03', '0b11', '0o3', [3], 3n - R, String(3n + 9n * R)];
    const matrices = [
      [20, 7, 11, true],
      Uint8Array.of(20, 7, 11, 1),
      [Float64Array.of(20, 7), BigInt64Array.of(11n, 1n)],
    ];
    for (const change of [...secrets.map((secret) => ({ secret })), ...matrices.map((matrix) => ({ matrix }))]) {
      same(await calculateWitness(arrays, { ...ARRAYS_INPUTS, ...change }), expected);
    }
    for (const [secret, residue] of [
      [-1, R - 1n],
      ['-2', R - 2n],
      [R, 0n],
      [false, 0n],
      [2 ** 53 - 1, 2n ** 53n - 1n],
    ]) {
      const wtns = await calculateWitness(arrays, { ...ARRAYS_INPUTS, secret });
      same(wtns, await theirs(arrays, { ...ARRAYS_INPUTS, secret: residue }));
      assert.equal(fromBytes(wtns.subarray(76), 32)[1], (11n * residue + 4n) % R);
    }
  },

  async 'a bus may be an object, flat, or given leaf by leaf'() {
    const { lines, grid } = BUSES_INPUTS;
    const expected = await theirs(buses, FLAT_BUSES);
    for (const inputs of [
      BUSES_INPUTS,
      { ...FLAT_BUSES, lines },
      { 'origin.y': 13, 'lines[1]': lines[1], 'origin.x': 12, 'lines[0]': lines[0], grid },
    ]) {
      same(await calculateWitness(buses, inputs), expected);
    }
  },

  async 'the inputs are copied at once'() {
    const inputs = structuredClone(ARRAYS_INPUTS);
    const calculating = calculateWitness(arrays, inputs);
    inputs.matrix[0][0] = 0;
    same(await calculating, await theirs(arrays, ARRAYS_INPUTS));
  },

  async 'a bad value is named by its signal and index, and never shown'() {
    const cycle = [];
    cycle.push(cycle);
    for (const [value, cause] of [
      ['', /a blank string/],
      [' \t', /a blank string/],
      [Number('987654321987654321'), /past 2\^53/],
      [987654.5, /a fraction/],
      [Number.NaN, /not a finite number/],
      [null, /is null/],
      [undefined, /is undefined/],
      ['987654.0', /not an integer/],
      ['987,654', /no separators/],
      ['987654'.repeat(20_000), /over 65536 characters/],
      [{ digits: 987654 }, /is an Object/],
      [new Map([[987654, 1]]), /is a Map/],
      [cycle, /nested too deeply/],
    ]) {
      const calculating = calculateWitness(arrays, {
        ...ARRAYS_INPUTS,
        matrix: [
          [20, 7],
          [value, 1],
        ],
      });
      await rejects(calculating, 'invalid-input', cause);
      const error = await calculating.catch((error) => error);
      assert.include(error.message, '"matrix[1][0]');
      assert.notMatch(`${error.stack} ${error.cause}`, /987.?654/);
    }
    await rejects(calculateWitness(arrays, '{"secret":987654}'), 'invalid-input', /^the inputs are a String; \D*$/);
  },

  async 'wrong names and lengths are refused, by an old compiler too'() {
    const { secret, divisor, ...others } = ARRAYS_INPUTS;
    for (const wasm of [arrays, old]) {
      const refused = (inputs, cause) => rejects(calculateWitness(wasm, inputs), 'invalid-input', cause);
      await refused({ ...ARRAYS_INPUTS, Secret: 1 }, /"Secret" is unknown/);
      await refused({ ...ARRAYS_INPUTS, matrix: [1, 2, 3] }, /"matrix" has 3 values; expected 4/);
      await refused({ ...ARRAYS_INPUTS, secret: [] }, /"secret" has 0 values; expected 1/);
      await refused({ ...others, secret }, /missing: the count of values is 6; expected 7/);
      await refused({}, /missing/);
      // Each has the right count of values in all.
      await refused({ ...others, secret, bit: [1, divisor] }, /"bit" has 2 values; expected 1/);
      await refused({ ...others, secret, divisor: [6, 1], matrix: [1, 2, 3] }, /"matrix" has 3 values/);
    }
  },

  async 'names that overlap are refused'() {
    const { lines, grid } = BUSES_INPUTS;
    const refused = (inputs, cause) => rejects(calculateWitness(buses, inputs), 'invalid-input', cause);
    // Each has the right count of values, and leaves origin.y out.
    await refused({ lines, grid, origin: { x: 1 }, 'origin.x': 1 }, /"origin.x" is given twice/);
    await refused(
      { lines, grid: range(4), 'grid[0][1].x': 1, 'origin.x': 1 },
      /"grid\[0\]\[1\].x" overlaps the input "grid"/,
    );
    await refused({ lines, grid, origin: { x: 1, z: 2 } }, /"origin.z" is unknown/);
    await refused({ lines, grid, origin: {} }, /"origin" is an empty object/);
  },

  async 'a failed assert gives its template and line, and a division by zero is named'() {
    for (const wasm of [arrays, old]) {
      const refused = (change, cause) =>
        rejects(calculateWitness(wasm, { ...ARRAYS_INPUTS, ...change }), 'invalid-input', cause);
      await refused({ secret: 5 }, /assert.*template NotFive_0 line: 5/);
      await refused({ bit: 2 }, /template Arrays_1 line: 20/);
      await refused({ divisor: 0 }, /divide by zero/);
    }
  },

  async 'logs go to onLog, and nowhere else'() {
    using _ = wrap(console, 'log', () => assert.fail('a log reached the console'));
    for (const [wasm, inputs, expected] of [
      [buses, BUSES_INPUTS, ['x is 3 and y is 13', '']],
      [arrays, ARRAYS_INPUTS, ['7']],
      [old, ARRAYS_INPUTS, ['7']],
    ]) {
      const lines = [];
      same(
        await calculateWitness(wasm, inputs, { onLog: (line) => lines.push(line) }),
        await calculateWitness(wasm, inputs),
      );
      assert.deepEqual(lines, expected);
    }
    const onLog = () => assert.fail('mine');
    assert.equal((await calculateWitness(arrays, ARRAYS_INPUTS, { onLog }).catch((error) => error)).message, 'mine');
    await rejects(calculateWitness(arrays, ARRAYS_INPUTS, { onLog: true }), 'invalid-input', /onLog/);
  },

  async 'an abort ends a circuit that loops for ever, whose progress moves meanwhile'() {
    await checkEndless();
    await checkEnding();
  },

  async 'more calls than workers all end, and one that waits its turn can be aborted'() {
    const [endless, running, waiting] = [await fixture('endless.wasm'), new AbortController(), new AbortController()];
    const start = ({ signal }, onLog) => calculateWitness(endless, { x: 2 }, { signal, onLog }).catch(String);
    const blocking = [];
    for (const _ of range(4)) await new Promise((onLog) => blocking.push(start(running, onLog)));

    const secrets = range(9).map((secret) => secret + 6);
    const queued = secrets.map((secret) => calculateWitness(arrays, { ...ARRAYS_INPUTS, secret }));
    const last = start(waiting, () => assert.fail('a fifth worker started'));
    await new Promise((resolve) => setTimeout(resolve, 100));
    waiting.abort('waiting');
    assert.equal(await last, 'waiting');
    running.abort('running');
    assert.deepEqual(await Promise.all(blocking), Array(4).fill('running'));
    for (const secret of secrets) same(await queued.shift(), await theirs(arrays, { ...ARRAYS_INPUTS, secret }));
  },

  async 'no instance holds anything afterwards, even after a failure'() {
    // This goes before the worker's own script. It answers a message with whether each instance's memory has anything.
    const spy = `{
      const [memories, { instantiate }, channel] = [[], WebAssembly, new BroadcastChannel('spy')];
      WebAssembly.instantiate = (...args) => instantiate(...args).then((made) => (memories.push(made.exports.memory), made));
      channel.onmessage = () => channel.postMessage(memories.map(({ buffer }) => new Uint8Array(buffer).some(Boolean)));
    }`;
    await checkEndless();
    using _ = wrap(URL, 'createObjectURL', (create, script) => create(new Blob([spy, script], script)));
    for (const wasm of [arrays, await fixture('bn254-arrays.fast.wasm')]) {
      await calculateWitness(wasm, ARRAYS_INPUTS);
      await rejects(calculateWitness(wasm, { ...ARRAYS_INPUTS, secret: 5 }), 'invalid-input');
    }
    const channel = new BroadcastChannel('spy');
    channel.postMessage('?');
    const { data } = await new Promise((resolve) => channel.addEventListener('message', resolve));
    channel.close();
    assert.deepEqual(data, [false, false, false, false]);
  },

  async 'a file that is no circuit is named'() {
    const refused = (wasm, cause) => rejects(calculateWitness(wasm, ARRAYS_INPUTS), 'invalid-input', cause);
    await refused(moduleWith(2, 15, 1, 3, ...text('env'), 6, ...text('memory'), 2, 0, 1), /circom 1/);
    await refused(moduleWith(), /is no circuit/);
    await refused(arrays.subarray(0, 9000), /cut short or damaged/);
    await refused(text('\ufeff\n<!DOCTYPE html>'), /HTML page/);
    await refused(await fixture('bn254-arrays.zkey'), /starts with "zkey"/);
    await refused(new Uint8Array(), /is empty/);
    await refused(undefined, /wasm is undefined/);
  },
};
