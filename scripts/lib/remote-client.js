// The other side of `remote.js`, which runs in Firefox, Deno or Bun.

import { outcomeOf } from './outcome.js';

const server = 'document' in globalThis ? `${location.origin}/` : (process.argv.at(-1) ?? '');
Object.assign(globalThis, { SERVER: server });

for (let outcome = {}; ; ) {
  const call = await (await fetch(server, { method: 'POST', body: JSON.stringify(outcome) })).json();
  if (call === null) break;
  outcome = await outcomeOf({ ...call, url: new URL(`../../${call.module}`, import.meta.url).href });
}
