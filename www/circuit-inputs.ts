// A circuit's inputs, from JSON whose numbers may have any count of digits.

import type { CircuitInputs } from 'primeshade/groth16';

export const MOST_INPUTS_MIB = 16;

/** The third argument is in every browser that has WebGPU, and not yet in TypeScript's types. */
type Reviver = (key: string, value: unknown, context?: { source: string }) => unknown;

/** `JSON.parse` would keep the last of two values for one name. Takes valid JSON. */
function repeatedName(json: string): string | undefined {
  const scopes: Set<string>[] = [];
  for (const [token, quoted, colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === '{') scopes.push(new Set());
    if (token === '}') scopes.pop();
    if (!quoted || !colon) continue;
    const name: string = JSON.parse(quoted);
    if (scopes.at(-1)?.has(name)) return name;
    scopes.at(-1)?.add(name);
  }
  return undefined;
}

/** Throws a RangeError that starts with `name`. The library checks the values, and that they nest at most 32 deep. */
export function parseInputs(name: string, text: string): CircuitInputs {
  const refuse = (problem: string): never => {
    throw new RangeError(`${name} ${problem}.`);
  };
  if (text.length > MOST_INPUTS_MIB * 2 ** 20) refuse(`is larger than ${MOST_INPUTS_MIB} MiB`);
  if (!text.trim()) refuse('is empty; expected JSON with a value for each input signal, such as { "a": 3 }');

  let inexact: string | undefined;
  const keepDigits: Reviver = (_, value, context) => {
    if (typeof value !== 'number' || !context) return value;
    const digits = /^(-?\d+)(?:\.0+)?$/.exec(context.source)?.[1];
    if (digits === undefined) inexact ??= context.source;
    return digits;
  };
  let inputs: unknown;
  try {
    inputs = JSON.parse(text.trim(), keepDigits);
  } catch (error) {
    if (/^\s*\{\s*[“”‘’]/.test(text)) refuse('has curly quotes; JSON takes only straight ones, as in { "a": 3 }');
    refuse(error instanceof SyntaxError ? `is not JSON: ${error.message}` : 'is nested too deeply');
  }
  if (inexact)
    refuse(`has ${inexact.slice(0, 40)}, with a fraction or an exponent; write all of a whole number’s digits`);
  if (typeof inputs !== 'object' || inputs === null || Array.isArray(inputs)) {
    refuse('is not a JSON object; expected a value for each input signal, such as { "a": 3 }');
  }
  const repeated = repeatedName(text);
  if (repeated !== undefined) refuse(`has "${repeated.slice(0, 40)}" twice; expected one value for each name`);
  return inputs as CircuitInputs;
}
