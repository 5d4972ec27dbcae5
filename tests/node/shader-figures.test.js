// How the benchmark reads and reports the output of Mesa's compilers. The output here is made up.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AMD, APPLE, QUALCOMM } from '../../bench/shaders/compilers.js';
import { summarise, summaryLines, tableLines } from '../../bench/shaders/report.js';

const shader = (kernel, figures, more) => ({
  job: 'job',
  kernel,
  code: kernel,
  isTypical: true,
  outcome: 'compiled',
  figures,
  ...more,
});
const stalled = (kernel) => shader(kernel, {}, { outcome: 'stalled' });

test("AMD's vector multiplies are told apart by rate, and its scratch is one thread's", () => {
  const code = ['v_mul_lo_u32', 'v_mad_u64_u32', 'v_mul_u32_u24_e32', 'v_mad_i32_i16', 'v_mul_f32_e32', 's_mul_i32'];
  const statistics = 'VGPRs: 40\nScratch size: 1024\nInverse Throughput: 90\nPre-Sched VGPRs: 33\nVALU: 5\n';
  assert.deepEqual(AMD.read(code.map((name) => `\t${name} v0, v1, v2\n`).join('') + statistics), {
    valuInstructions: 5,
    estimatedCycles: 90,
    quarterRateMultiplies: 2,
    fullRateMultiplies: 2,
    registers: 40,
    scratchBytes: 16,
  });
});

test("Adreno's and Apple's figures are read", () => {
  const code = 'mull.u r0.x\n(nop1) madsh.m16 r0.x\nmad.u24 r0.y\nmul.f r0.z\nldp.u32 r1.x\n; 9 instr, 4 nops\n';
  assert.deepEqual(QUALCOMM.read(code), {
    instructions: 9,
    stepsOf32BitMultiplies: 2,
    multipliesOf24Bits: 1,
    scratchAccesses: 1,
  });
  const line = 'CS shader: 70 instrs, 15 gprs, 32 scratch, 1024 threads';
  assert.deepEqual(APPLE.read(line), { instructions: 70, registers: 8, scratchBytes: 32 });
});

test('output of another form is an error, and not a row of zeros', () => {
  for (const compiler of [AMD, QUALCOMM, APPLE]) assert.throws(() => compiler.read(''), /printed nothing like/);
});

test('the share of slow multiplies counts each typical shader once, and is unknown if one stalls', () => {
  const slow = shader('slow', { quarterRateMultiplies: 3, fullRateMultiplies: 0 });
  const fast = shader('fast', { quarterRateMultiplies: 0, fullRateMultiplies: 1 });
  const other = { ...fast, code: 'other', isTypical: false };
  assert.equal(summarise([{ ...slow, isTypical: false }, slow, slow, fast, other]).quarterRateShare, 0.75);
  assert.equal(summarise([slow, stalled('fast')]).quarterRateShare, undefined);
});

test('a stall is the longest compile', () => {
  const [line] = summaryLines(summarise([shader('a', { compileMs: 7 }), stalled('b')]), 10);
  assert.match(line, /over 10 s, as 1 of 2 shaders stalled.* 7 ms \(job: a\)/);
});

test('a table has the rows of both builds, with ratios where both compiled', () => {
  const own = [shader('a', { registers: 10 }), shader('b', { registers: 5 })];
  const baseline = [shader('a', { registers: 20 }), stalled('b'), shader('c', { registers: 1 })];
  assert.deepEqual(
    tableLines(own, baseline).map((line) => line.trim().replace(/ +/g, ' ')),
    ['registers', 'job: a 10', 'baseline 20', 'ratio 0.50', 'job: b 5', 'baseline stalled', 'job: c', 'baseline 1'],
  );
});
