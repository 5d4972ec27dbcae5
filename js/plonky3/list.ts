import { invalid } from '../arguments.js';

/**
 * Checks each item of a list under its own name. It also meets the holes of a sparse array.
 * @internal
 */
export function listOf<T>(
  name: string,
  list: unknown,
  expected: string,
  each: (name: string, item: unknown) => T,
): T[] {
  if (!Array.isArray(list)) throw invalid(name, list, expected);
  return Array.from(list, (item, index) => each(`${name}[${index}]`, item));
}
