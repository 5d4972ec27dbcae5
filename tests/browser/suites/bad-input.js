import { assert } from 'chai';
import { createContext } from 'primeshade';
import { watchBuffers } from '../inject.js';
import { GOLDILOCKS, rejects, same, stillWorks, throws } from '../support.js';

const gpu = await createContext();
const F = gpu.field('goldilocks');
const four = BigUint64Array.of(1n, 2n, 3n, 4n);

function detached() {
  const array = new Uint8Array(8);
  array.buffer.transfer();
  return array;
}

export default {
  async 'bad data'() {
    await rejects(F.ntt(new BigUint64Array(6)), 'invalid-input', /6 rows; expected a power of two/);
    await rejects(F.ntt(new Uint8Array(12)), 'invalid-input', /12 bytes.*multiple of 8/);
    await rejects(F.add(four, new BigUint64Array(3)), 'invalid-input', /4 and 3 elements/);
    await rejects(F.neg(new Float64Array(4)), 'invalid-input', /a is a Float64Array; expected a Uint8Array/);
    await rejects(F.mul(four, null), 'invalid-input', /b is null/);
    await rejects(F.inv([1n, 2n]), 'invalid-input', /a is an Array/);
    await rejects(F.square(four.buffer), 'invalid-input', /a is an ArrayBuffer/);
    await rejects(F.neg(detached()), 'invalid-input', /detached/);
    await rejects(F.pow(four, -1n), 'invalid-input', /exponent is -1n/);
    await rejects(F.scale(four, 2), 'invalid-input', /the number 2; expected a bigint, such as 2n/);
    throws(() => F.encode([1n, '2']), 'invalid-input', /values\[1\] is the string "2"/);
    throws(() => F.decode(new Uint8Array(8 * (2 ** 26 + 1))), 'too-large', /67108865 bigints/);
    throws(() => F.encode(Array(2 ** 32 - 1)), 'too-large', /bigints/);
    throws(() => F.decode(new Uint8Array(9)), 'invalid-input', /9 bytes/);
    await stillWorks(gpu);
  },

  async 'bad options'() {
    await rejects(F.ntt(four, { colums: 2 }), 'invalid-input', /"colums" is unknown; expected one of columns/);
    await rejects(F.ntt(four, { logBlowup: 2 }), 'invalid-input', /"logBlowup" is unknown/);
    await rejects(F.ntt(four, { columns: 1.5 }), 'invalid-input', /columns is the number 1.5/);
    await rejects(F.ntt(four, { shift: 0n }), 'invalid-input', /shift is zero/);
    await rejects(F.intt(four, { shift: -GOLDILOCKS }), 'invalid-input', /shift is zero/);
    await rejects(F.ntt(four, { inputOrder: 'reversed' }), 'invalid-input', /'natural' or 'bit-reversed'/);
    await rejects(F.ntt(four, 2), 'invalid-input', /options is the number 2/);
    await rejects(F.lde(four), 'invalid-input', /logBlowup is undefined/);
    await stillWorks(gpu);
  },

  async 'bad fields'() {
    throws(
      () => gpu.field('bn128'),
      'invalid-input',
      /"bn128" is unknown; expected one of goldilocks, babybear, koalabear, bn254.fr/,
    );
    throws(() => gpu.field(97), 'invalid-input', /the number 97/);
    throws(() => gpu.field(91n), 'invalid-input', /not prime/);
    throws(() => gpu.field(0n, { root: 1n }), 'invalid-input', /even/);
    throws(() => gpu.field(2n ** 521n - 1n), 'invalid-input', /521 bits/);
    throws(() => gpu.field('goldilocks', { root: 7n }), 'invalid-input', /root is 7, whose order/);
    throws(() => gpu.field('goldilocks', { montgomery: 1 }), 'invalid-input', /true or false/);
    await rejects(gpu.field('goldilocks', { root: -1n }).ntt(four), 'invalid-input', /at most 2\^1/);
    await stillWorks(gpu);
  },

  async 'bad context options'() {
    await rejects(createContext({ memorybudget: 1 }), 'invalid-input', /"memorybudget" is unknown/);
    await rejects(createContext({ memoryBudget: '1GB' }), 'invalid-input', /the string "1GB"/);
    await rejects(createContext({ powerPreference: 'fast' }), 'invalid-input', /'high-performance' or/);
    await rejects(createContext({ limits: { maxBufferSise: 1 } }), 'invalid-input', /"maxBufferSise" is unknown/);
    await rejects(createContext({ limits: { maxBufferSize: 1 } }), 'invalid-input', /at least 512/);
  },

  async 'what is too large is refused before anything is allocated'() {
    using tight = await createContext({ memoryBudget: 2 ** 16, limits: { maxStorageBufferBindingSize: 2 ** 16 } });
    const G = tight.field('goldilocks');
    using buffers = watchBuffers();
    await rejects(F.lde(new BigUint64Array(2 ** 10), { logBlowup: 20 }), 'too-large', /8589934592 bytes/);
    await rejects(F.lde(four, { logBlowup: 2 ** 40 }), 'too-large', /logBlowup/);
    await rejects(G.ntt(new BigUint64Array(2 ** 14)), 'too-large', /storage binding/);
    await rejects(G.ntt(new BigUint64Array(2 ** 13)), 'too-large', /memoryBudget/);
    await rejects(G.add(new BigUint64Array(5000), new BigUint64Array(5000)), 'too-large', /memoryBudget/);
    assert.equal(buffers.made, 0);
    await stillWorks(tight);
  },

  async "a Vector's methods throw at once and change nothing"() {
    using other = await createContext();
    using vector = F.upload(four);
    throws(() => vector.ntt({ columns: 3 }), 'invalid-input', /3 columns/);
    throws(() => vector.add(four), 'invalid-input', /the operand is a BigUint64Array; expected a Vector/);
    throws(() => vector.add(other.field('goldilocks').upload(four)), 'invalid-input', /another context/);
    throws(() => vector.mul(gpu.field('bn254.fr').upload(four)), 'invalid-input', /bn254.fr/);
    throws(() => vector.lde({ logBlowup: 28 }), 'too-large');
    await rejects(vector.read(new Uint8Array(8)), 'invalid-input', /into has 8 bytes; expected 32/);
    const into = new BigUint64Array(4);
    const reading = vector.read(into);
    into.buffer.transfer();
    await rejects(reading, 'invalid-input', /detached/);
    same(await vector.read(), four);
  },
};
