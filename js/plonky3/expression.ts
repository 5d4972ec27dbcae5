// Polynomials in an AIR's variables, and their order in an AIR file.

import { invalid } from '../arguments.js';

/** A node as the file has it. */
type Node = string | Record<string, number | string | number[]>;

type Definition = { leaf: Node } | { constant: bigint } | { operation: string; operands: Expression[] };

const definitions = new WeakMap<Expression, Definition>();

/** A polynomial in an AIR's variables. It never changes, so one may be used many times, and is then computed once. */
export class Expression {
  /** @internal */
  constructor(definition: Definition) {
    definitions.set(this, definition);
  }

  /** This plus another, or plus a constant of either sign. */
  add(other: Expression | bigint): Expression {
    return this.#with('add', other);
  }

  /** This minus another. */
  sub(other: Expression | bigint): Expression {
    return this.#with('sub', other);
  }

  /** This times another. */
  mul(other: Expression | bigint): Expression {
    return this.#with('mul', other);
  }

  /** Zero minus this. */
  neg(): Expression {
    return new Expression({ operation: 'neg', operands: [this] });
  }

  #with(operation: string, other: unknown): Expression {
    return new Expression({ operation, operands: [this, expressionOf(`the operand of ${operation}`, other)] });
  }
}

/** @internal */
export function expressionOf(name: string, value: unknown): Expression {
  if (typeof value === 'bigint') return new Expression({ constant: value });
  if (definitions.has(value as Expression)) return value as Expression;
  throw invalid(name, value, `an Expression or a bigint${Number.isSafeInteger(value) ? `, such as ${value}n` : ''}`);
}

/**
 * Each distinct expression once, after its left operand and then its right one, as `export_air` orders them.
 * @internal
 */
export function graphOf(
  roots: Expression[],
  element: (value: bigint) => string,
): { nodes: Node[]; indexOf: (expression: Expression) => number } {
  const [nodes, byText, indices] = [[] as Node[], new Map<string, number>(), new Map<Expression, number>()];
  const indexOf = (expression: Expression): number => indices.get(expression) as number;
  const nodeOf = (definition: Definition): Node => {
    if ('leaf' in definition) return definition.leaf;
    if ('constant' in definition) return { constant: element(definition.constant) };
    const operands = definition.operands.map(indexOf);
    return { [definition.operation]: operands.length > 1 ? operands : (operands[0] as number) };
  };
  for (const stack = roots.toReversed(); stack.length > 0; ) {
    const definition = definitions.get(stack.at(-1) as Expression) as Definition;
    const missing = 'operands' in definition && definition.operands.find((operand) => !indices.has(operand));
    if (missing) {
      stack.push(missing);
      continue;
    }
    const node = nodeOf(definition);
    const text = JSON.stringify(node);
    if (!byText.has(text)) byText.set(text, nodes.push(node) - 1);
    indices.set(stack.pop() as Expression, byText.get(text) as number);
  }
  return { nodes, indexOf };
}
