// Control flow and indices that depend on inputs, one kind to a circuit, and what each costs in original code.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { WitnessCalculatorBuilder } from 'circom_runtime';
import { assertAgree, compiled, edgeValues, PRIMES } from './compare.js';

const EDGES = [...edgeValues(PRIMES.bn128), 3n, 4n, 5n, 6n, 9n, 100n, 1000n];
const INDEX = /has an index that may be outside its array$/;

/** Leaves a value in `s`, and is long enough that its template is not inlined. */
const LONG = 'var s = x; for (var q = 0; q < 40; q++) s = s * s + q;';

/** `body` computes `out` from the input `x`. `bailsOut` is the cause for which the original code must be kept. */
const CASES = {
  'an index from an input reads what the original does, even far outside its array': {
    body: 'signal list[3] <== [x + 1, x * x, 7]; out <-- list[x];',
    bailsOut: INDEX,
  },
  'an index that is bounded needs no original code': {
    body: `var table[4][2] = [[1, 2], [3, 4], [5, x], [7, 8]];
      table[x % 4][0] = 9;
      out <-- table[(x >> 1) & 3][x > 2] + table[1][0];`,
  },
  'ordinary uses of arrays need no original code': {
    functions: `template Half() { signal input x; signal output y[2]; ${LONG} y[0] <-- s; }`,
    body: `signal half[2] <== Half()(x); signal marks[4]; marks[x & 3] <-- 1;
      var powers[2] = [3, x]; out <-- half[1] + marks[2] + powers[x & 1] ** x;`,
  },
  'a long array is read at many indices while it is filled, and after it changes': {
    body: `var list[80]; var sum = 0;
      for (var i = 0; i < 80; i++) { list[i] = x + i; sum += list[(x + i) % (i + 1)]; }
      for (var i = 0; i < 3; i++) { if ((x >> i) & 1) { list[40 + i] = sum; sum += list[(sum + 40) % 80]; } sum += list[x % 70]; }
      out <-- sum;`,
  },
  'a power of two elements that may be the same': {
    body: 'var list[2] = [x, x + 1]; out <-- list[x & 1] ** list[1];',
    bailsOut: /has a power whose two sides may be the same element of an array\n?$/,
  },
  'a component is chosen by an input': {
    functions: 'template Square() { signal input x; signal output y <== x * x; }',
    body: 'component parts[2]; for (var i = 0; i < 2; i++) { parts[i] = Square(); parts[i].x <== x + i; } out <-- parts[x & 1].y;',
    bailsOut: /chooses a component/,
  },
  'logs from before an index leaves its array are not repeated': {
    body: 'var list[2] = [5, 6]; log("before", x); var read = list[x]; log("after", read); assert(x != 100); out <-- read;',
    bailsOut: INDEX,
  },
  'a function that counts digits in a loop, and then indexes by the count, needs no original code': {
    functions: `function top(digits) {
      var count = 4;
      while (digits[count - 1] == 0) { count--; assert(count > 0); }
      var sum = 0;
      for (var i = 0; i < count; i++) sum = 10 * sum + digits[count - 1 - i];
      return sum;
    }`,
    body: 'var digits[4] = [x & 1, x & 2, x & 4, x & 96]; out <-- top(digits);',
  },
  'a loop runs as long as an input says, and swaps its variables': {
    body: 'var a = x; var b = 5 ** 90; while (b != 0) { var old = a; a = b; b = old % b; } out <-- a;',
  },
  'a loop with no test ends by a return': {
    functions: 'function length(x) { var n = 0; while (1) { if (x == 0) return n; x >>= 1; n++; } return 0; }',
    body: 'out <-- length(x);',
  },
  'a function calls itself as long as an input says': {
    functions: 'function ones(x) { if (x == 0) return 0; return (x & 1) + ones(x >> 1); }',
    body: 'out <-- ones(x);',
    bailsOut: /may call itself very deeply$/,
  },
  'a function calls itself twice, with other constants each time': {
    functions: `function walk(x, node) {
      if (x < 2) return node;
      return walk(x \\ 2 ** 40, 2 * node) + walk(x \\ 2 ** 60, 2 * node + 1);
    }`,
    body: 'out <-- walk(x, 1);',
    bailsOut: /may call itself very deeply$/,
  },
  'a function that is too long to unroll is left as it is': {
    functions: `function long(x) {
      if (x != 3) return x;
      for (var i = 0; i < 300; i++) for (var j = 0; j < 1000; j++) x = (((x + 1) * 3 + 1) * 5 + 1) * 7 & 255;
      return x;
    }`,
    body: 'out <-- long(x);',
    bailsOut: /^function long is too long/,
  },
  'an inverse under a test for zero, whatever the other arm gives': {
    body: `var inverse = x != 0 ? 1 / x : 0; var other = x - 1 != 0 ? 1 / (x - 1) : 9; var kept = 4;
      if (x - 2 != 0) { kept = 1 / (x - 2); } else { kept = x; }
      out <-- -x * inverse + 1 + 2 * inverse + 3 * other + 5 * kept + x * (x == 0) + (x - other + other);`,
  },
  'a division by zero traps only in the arm that is taken, and even if its result is not used': {
    body: 'var unused = 7 \\ (x - 3); if (x == 4) { unused = x % (x - x); } out <-- x == 0 ? 1 : 100 \\ x;',
    fails: /divide by zero/,
  },
  'a failure names each template and function that it passes through': {
    functions: `function checked(x) { var s = x; for (var i = 0; i < 40; i++) s = s * s + i; assert(x != 5); return s; }
      template Inner() { signal input x; signal output y; var s = checked(x); for (var i = 0; i < 40; i++) s *= s; y <-- s; assert(x != 6); }
      template Outer() { signal input x; signal between <== Inner()(x); signal output y <== Inner()(between); }`,
    body: 'out <== Outer()(x);',
    fails: /function checked_0 line: 3\n.*template Inner_0 line: 4\n.*template Outer_1 line: 5\n.*template Main_2/,
  },
  'a signal that a branch does not assign is zero': {
    body: 'if (x > 3) { out <-- x; }',
  },
  'a variable that circom 2.0.3 leaves unassigned has what was on the stack': {
    functions: `function first(x) { var a[4]; for (var i = 0; i < 4; i++) a[i] = x + i; return a[0]; }
      function second(x) { var a[4]; if (x > 3) a[2] = x; return a[2]; }`,
    body: 'var a = first(x); var b = second(x); out <-- a + b;',
    compiler: 'circom-2.0.3',
    bailsOut: /may read a variable that has no value$/,
  },
};

Object.entries(CASES).forEach(([name, { functions = '', body, compiler, bailsOut, fails }], number) => {
  test(name, async () => {
    const source = `
      pragma circom 2.0.0;
      ${functions}
      template Main() { signal input x; signal output out; ${body} }
      component main = Main();`;
    const circuit = await compiled(`control-${number}`, source, { compiler });
    assert.match(circuit.bailOuts.join('\n'), bailsOut ?? /^$/);
    const failures = [];
    for (const x of EDGES) failures.push(await assertAgree(circuit, { x }));
    assert(failures.filter((failure) => !failure).length > EDGES.length / 2);
    if (fails) assert.match(failures.join(), fails);
  });
});

// circom's compiler checks only the indices that it knows, and it does not know a signal's value even if that is constant.
const STRAYS = {
  variable: ['var list[2] = [7, 8];', 'list[index]', [-1, -2, -6, 9]],
  signal: ['signal list[2] <== [x, 8];', 'list[index]', [-3, -6, 40, 60, 70, 80]],
  component: [
    'component parts[2]; for (var i = 0; i < 2; i++) { parts[i] = Square(); parts[i].x <== x; }',
    'parts[index].y',
    [-2, 3],
  ],
};
for (const [kind, [declaration, read, indices]] of Object.entries(STRAYS)) {
  test(`a constant index outside an array of ${kind}s reads what the original does`, async () => {
    const source = `pragma circom 2.0.0;
      template Square() { signal input x; signal output y <== x * x; }
      template Stray(constant, number) {
        signal input x, choice; signal output y; signal index <== constant; ${declaration} ${LONG}
        y <-- choice == number ? ${read} : s;
      }
      template Main() {
        signal input x, choice; signal output out[${indices.length}];
        var secrets[8]; for (var i = 0; i < 8; i++) secrets[i] = x + 1000 * i;
        ${indices.map((index, number) => `out[${number}] <== Stray(${index}, ${number})(x, choice);`).join(' ')}
      }
      component main = Main();`;
    const circuit = await compiled(`stray-${kind}`, source);
    for (let choice = 0; choice <= indices.length; choice++) await assertAgree(circuit, { x: 5, choice });
  });
}

test('many reads of one long array share a table', async () => {
  const source = `pragma circom 2.0.0;
    template Main(n) { signal input list[n], indices[n]; signal read[n]; for (var i = 0; i < n; i++) read[i] <-- list[indices[i]]; }
    component main = Main(2048);`;
  const [circuit, list] = [
    await compiled('table', source),
    Array.from({ length: 2048 }, (_, place) => (place * 77) % 2048),
  ];
  assert(circuit.fast.length < 3 * circuit.original.length, `${circuit.fast.length} bytes`);
  assert.equal(await assertAgree(circuit, { list, indices: list }), undefined);
});

test('one instance gives the witness of a new one, after any number of failures', async (t) => {
  t.mock.method(console, 'error', () => {});
  const source = `pragma circom 2.0.0;
    template Main() { signal input x; signal output out; var list[2] = [5, 6]; assert(x != 1); if (x != 3) { out <-- list[x] + 7 \\ x; } else { list[0] = list[x]; } }
    component main = Main();`;
  const { original, fast } = await compiled('reuse', source);
  const reused = await WitnessCalculatorBuilder(fast);
  for (let round = 0; round < 2000; round++) await assert.rejects(reused.calculateWitness({ x: round % 2 }));
  for (const x of [2, 3, 2 ** 32]) {
    assert.deepEqual(
      await reused.calculateWitness({ x }),
      await (await WitnessCalculatorBuilder(original)).calculateWitness({ x }),
    );
  }
});

test("wrong inputs to circom 2.0.3's circuit fare as in the original", async () => {
  const source =
    'pragma circom 2.0.0; template Main() { signal input a[2]; signal input b; signal output out; out <== a[1] * b; } component main = Main();';
  const circuit = await compiled('wrong-inputs', source, { compiler: 'circom-2.0.3' });
  for (const inputs of [{ c: 1 }, { a: [1], b: 1 }, { a: [1, 2], b: 3 }]) await assertAgree(circuit, inputs);
});

test('a circuit with no inputs', async () => {
  const source = `pragma circom 2.0.0;
    template Five() { signal output five <== 5; log("five"); }
    template Main() { component part = Five(); signal output out <== part.five * part.five; }
    component main = Main();`;
  assert.equal(await assertAgree(await compiled('no-inputs', source), {}), undefined);
});
