// The other side of `remote.js`, which runs in Firefox, Deno or Bun.

const server = 'document' in globalThis ? `${location.origin}/` : (process.argv.at(-1) ?? '');
Object.assign(globalThis, { SERVER: server });

/** @param {{ module: string, name: string, args: unknown[] }} call */
async function outcomeOf({ module, name, args }) {
  try {
    const exported = await import(new URL(`../../${module}`, import.meta.url).href);
    return { value: await exported[name](...args) };
  } catch (error) {
    return { error: `${error}\n${error instanceof Error ? error.stack : ''}` };
  }
}

for (let outcome = {}; ; ) {
  const call = await (await fetch(server, { method: 'POST', body: JSON.stringify(outcome) })).json();
  if (call === null) break;
  outcome = await outcomeOf(call);
}

export {};
