// Seeded random circuits, whose branches, loops, returns and indices depend on their inputs.

import { createHash } from 'node:crypto';

const OPERATORS = '+ - * + - * & | ^ << >> < > <= >= == != && ||'.split(' ');
const CONSTANTS = [0, 1, 1, 2, 3, 7, 32, 255, 2n ** 31n, 2n ** 62n, 2n ** 64n + 1n, 5n ** 100n];
const LENGTH = 4;

export function seededRandom(seed) {
  let count = 0;
  const digest = () => createHash('sha256').update(`${seed} ${count++}`).digest('hex');
  const below = (limit) => Number.parseInt(digest().slice(0, 8), 16) % limit;
  return {
    below,
    pick: (items) => items[below(items.length)],
    bits: (bits) => BigInt(`0x${digest()}`) >> BigInt(256 - bits),
  };
}

/** The statements of one function or template. It has the inputs `x` and `ys`, and the variables `a`, `b` and `list`. */
class Body {
  #counters = [];
  #counterCount = 0;

  constructor(random, { functions, isFunction, isWild, isOld }) {
    Object.assign(this, { random, functions, isFunction, isWild, isOld });
  }

  /** Only a wild circuit reads outside an array. */
  #index(depth) {
    const { below, pick } = this.random;
    const counter = this.#counters.length > 0 ? `${pick(this.#counters)} % ${LENGTH}` : below(LENGTH);
    const value = () => this.expression(depth - 1);
    const wild = () => pick([`${value()} % ${LENGTH + 2}`, `${value()} % 64 - 8`, value()]);
    const inside = () => pick([below(LENGTH), counter, `${value()} % ${LENGTH}`, `${value()} & 1`]);
    return depth <= 0 ? below(LENGTH) : this.isWild && below(12) === 0 ? wild() : inside();
  }

  /** It always involves an input, so circom's compiler does not try to compute it. */
  expression(depth = 3) {
    const { below, pick } = this.random;
    if (depth <= 0) return pick(['x', 'a', 'b', `ys[${below(LENGTH)}]`]);
    const inner = () => this.expression(depth - 1 - below(2));
    const other = () => pick([inner, inner, () => pick([...CONSTANTS, ...this.#counters])])();
    return pick([
      () => `(${inner()} ${pick(OPERATORS)} ${other()})`,
      () => `(${inner()} ${pick(OPERATORS)} ${other()})`,
      () => `(${other()} ${pick(OPERATORS)} ${inner()})`,
      () => `(${inner()} ${pick(['\\', '%', '/', '**'])} ${pick([1, 2, 5, 16, `(${inner()} | 1)`])})`,
      () => `(${pick(['-', '~', '!'])}${inner()})`,
      () => `${pick(['ys', 'list'])}[${this.#index(depth)}]`,
    ])();
  }

  #loop(depth, header) {
    const counter = `i${this.#counterCount++}`;
    const start = header(counter);
    this.#counters.push(counter);
    const body = this.statements(depth - 1);
    this.#counters.pop();
    return `for (${counter} = 0; ${start}; ${counter}++) {\n${body}\n}`;
  }

  #statement(depth) {
    const { below, pick } = this.random;
    const [target, value] = [pick(['a', 'b']), () => this.expression()];
    const simple = [
      () => `${target} ${pick(['=', '+=', '*='])} ${value()} + x;`,
      () => `${target} = ${value()} ? ${value()} : ${value()};`,
      // A write far outside its array could make a loop endless.
      () => `list[(${this.#index(2)}) % ${this.isWild ? LENGTH + 1 : LENGTH}] = ${value()};`,
      () => `if (b != 0) { a = a ${pick(['\\', '%'])} b; }`,
      () => (below(4) > 0 ? `a = x + b;` : `assert(${value()} != ${pick(CONSTANTS)});`),
      () => (this.isOld ? `log(${value()});` : `log("at ${below(100)}:", ${value()}, b);`),
      () => (this.functions > 0 ? `list = f${below(this.functions)}(${value()}, ${pick(['ys', 'list'])});` : 'b += x;'),
    ];
    const compound = [
      () => `if (${value()}) {\n${this.statements(depth - 1)}\n}`,
      () => `if (${value()} & 1) {\n${this.statements(depth - 1)}\n} else {\n${this.statements(depth - 1)}\n}`,
      () => (this.isFunction ? `if (${value()} % 3 == 0) { list[0] = a; return list; }` : 'b += a;'),
      () => this.#loop(depth, (counter) => `${counter} < ${below(4)}`),
      () => this.#loop(depth, (counter) => `${counter} < ${pick(['x', 'ys[0]'])} % 4`),
      () => this.#loop(depth, (counter) => `${counter} < 3 && ${this.expression(1)} != 0`),
    ];
    return pick(depth > 0 && below(2) ? compound : simple)();
  }

  statements(depth) {
    return Array.from({ length: 1 + this.random.below(3) }, () => this.#statement(depth)).join('\n');
  }

  /** circom 2.0.3 fails on a declaration under a condition that it does not know, so the counters are declared first. */
  whole() {
    const statements = `${this.statements(3)}\n${this.statements(2)}`;
    const counters = Array.from({ length: this.#counterCount }, (_, number) => `var i${number};`);
    return `var a = x; var b = ys[1]; var list[${LENGTH}]; var spare = x;
      for (var k = 0; k < ${LENGTH}; k++) { list[k] = ys[k]; }
      ${counters.join(' ')}\n${statements}`;
  }
}

/** An *old* circuit has only what circom 2.0.3 knows. The main component's inputs are `x` and `ys`. */
export function randomCircuit(seed, { isWild, isOld }) {
  const random = seededRandom(seed);
  const body = (functions, isFunction) => new Body(random, { functions, isFunction, isWild, isOld });
  const functions = [0, 1, 2].map(
    (number) => `function f${number}(x, ys) {\n${body(number, true).whole()}\nlist[1] += a + b; return list;\n}`,
  );
  const [bus, output, left, right] = isOld
    ? ['', 'signal output pair[2];', 'pair[0]', 'pair[1]']
    : ['bus Pair() { signal left; signal right; }', 'output Pair() pair;', 'pair.left', 'pair.right'];
  const template = (name, inner) => {
    const own = body(3, false);
    const parts = `component parts[2];
      for (var p = 0; p < 2; p++) {
        parts[p] = ${inner}(${random.pick(['p', '0'])});
        for (var k = 0; k < ${LENGTH}; k++) { parts[p].ys[k] <-- k == n ? ${random.pick(CONSTANTS)} : list[k]; }
        parts[p].x <-- ${own.expression()};
        a += parts[p].${left} * parts[p].${right};
      }`;
    return `template ${name}(n) {
      signal input x; signal input ys[${LENGTH}]; ${output} signal kept[${LENGTH}];
      ${own.whole()}
      ${inner ? parts : ''}
      for (var k = 0; k < ${LENGTH}; k++) { kept[k] <-- list[k] + n; }
      if (${own.expression()}) { ${left} <-- a; } ${isOld ? '' : `else { ${left} <-- b; }`}
      ${right} <== kept[0] * x + kept[1] * 3 + kept[2] + kept[3];
    }`;
  };
  const templates = [template('Leaf'), template('Middle', 'Leaf'), template('Main', 'Middle')];
  return ['pragma circom 2.0.0;', bus, ...functions, ...templates, 'component main = Main(1);'].join('\n');
}

/** Half of the values are tiny, so that comparisons and indices go every way. */
export function randomInputs(random, edges) {
  const value = () =>
    random.pick([random.bits(2), random.bits(3), random.pick(edges), random.bits(1 + random.below(253))]);
  return { x: value(), ys: Array.from({ length: LENGTH }, value) };
}
