// Makes a call inside a page or another runtime, for a caller outside it.

/**
 * Calls an export of a module, and gives its result or its error. With no `name`, it only runs the module.
 *
 * The error is text, because other forms do not survive the way out. Playwright takes one that holds a BigInt for a result
 * of `undefined`, so a failed assertion on field elements would pass.
 *
 * Playwright sends this function to a page as source text, so it must use nothing else in this file.
 * @param {{ url: string, name?: string | undefined, args: unknown[] }} call
 */
export async function outcomeOf({ url, name, args }) {
  try {
    const exported = await import(url);
    return { value: name && (await exported[name](...args)) };
  } catch (error) {
    return { error: `${error}\n${error instanceof Error ? error.stack : ''}` };
  }
}
