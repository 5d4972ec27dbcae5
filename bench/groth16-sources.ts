// Proofs from a circuit's inputs, and a key from a URL. A baseline that lacks these has no rows.

import { createContext } from 'primeshade';
import { groth16 as snarkjs } from 'snarkjs';
import { elapsed, summarise, timeCalls, verify } from '../harness/measure.js';
import { downloadedKey } from './circuits/downloaded-key.js';
import { CONSTRAINTS, circuitFile, timeProver } from './groth16.js';
import { type Group, timeAfterRest, timeSettledCalls, timeWarmCalls } from './group.js';
import { watchThread } from './thread.js';

const EMAIL_CONSTRAINTS = 535_950;
const DOWNLOADS = 5;
const MIB = 2 ** 20;

export const fromInputs: Group = async function* ({ quick, withPeers }) {
  const { createGroth16, loadProver } = await import('primeshade/groth16');
  for (const [name, size] of quick || !createGroth16 ? [] : Object.entries(CONSTRAINTS)) {
    const [zkey, wasm] = [await circuitFile(`${name}.zkey`), await circuitFile(`${name}.wasm`)];
    const inputs = await (await fetch(`/circuits/${name}.input.json`)).json();
    const row = { operation: `full-prove-${name}`, size, verified: true } as const;
    const peer = withPeers && (await timeProver({ zkey }, () => snarkjs.fullProve(inputs, wasm, zkey), timeCalls));
    if (peer) yield { ...row, backend: 'snarkjs', withCopiesMs: peer };
    const ratio = ({ median }: { median: number }) => (peer ? `${(median / peer.median).toFixed(3)} × snarkjs; ` : '');

    using context = await createContext();
    using prover = await loadProver(context, zkey, { wasm });
    const ours = await timeProver({ zkey }, () => prover.fullProve(inputs));
    using groth16 = createGroth16({ context });
    const byUrl = await timeProver({ zkey }, () =>
      groth16.fullProve(inputs, `/circuits/${name}.wasm`, `/circuits/${name}.zkey`),
    );
    const byContent = await timeProver({ zkey }, () => groth16.fullProve(inputs, wasm, zkey));
    const witness = await timeWarmCalls(() => prover.witness(inputs));
    const rested = await timeAfterRest(() => prover.fullProve(inputs));
    yield {
      ...row,
      backend: 'browser',
      withCopiesMs: ours,
      note: `${ratio(ours)}the witness ${witness.median} ms; ${rested} after a rest`,
    };
    yield {
      ...row,
      backend: 'createGroth16',
      withCopiesMs: byUrl,
      note: `${ratio(byUrl)}${byContent.median} ms from arrays`,
    };
    const optimised = await warmFullProve(name, 'fast.wasm');
    yield { ...row, ...optimised, note: ratio(optimised.withCopiesMs) + optimised.note };
  }
};

/** A warm, verified `fullProve` with the original circuit or the optimised one. */
async function warmFullProve(name: string, ending: 'wasm' | 'fast.wasm') {
  const { loadProver } = await import('primeshade/groth16');
  const json = async (ending: string) => (await fetch(`/circuits/${name}.${ending}`)).json();
  const inputs = await json('input.json');
  using context = await createContext();
  using prover = await loadProver(context, `/circuits/${name}.zkey`, { wasm: `/circuits/${name}.${ending}` });
  const withCopiesMs = await timeSettledCalls(() => prover.fullProve(inputs));
  const witness = await timeWarmCalls(() => prover.witness(inputs));
  const stopWatching = watchThread();
  const { proof, publicSignals } = await prover.fullProve(inputs);
  const note = `the witness ${witness.median} ms; ${await stopWatching()}`;
  verify(await snarkjs.verify(await json('json'), publicSignals, proof), 'a prover');
  return { backend: ending === 'wasm' ? 'browser' : 'browser+optimised', withCopiesMs, note };
}

export const email: Group = async function* ({ quick }) {
  for (const ending of quick ? [] : (['wasm', 'fast.wasm'] as const)) {
    yield {
      operation: 'full-prove-email',
      size: EMAIL_CONSTRAINTS,
      verified: true,
      ...(await warmFullProve('email', ending)),
    };
  }
};

/**
 * Gives a function that counts the host's bytes: Chromium's heap, with array buffers and garbage, plus the memory that
 * each later wasm instance exports. Other browsers have no count of the heap, and give NaN.
 * The wrapper stays in place, as each group has a browser of its own.
 */
function watchHostMemory(): () => number {
  const memories: WebAssembly.Memory[] = [];
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = (async (...args: Parameters<typeof instantiate>) => {
    const result: WebAssembly.Instance & { instance?: WebAssembly.Instance } = await instantiate(...args);
    const { memory } = (result.instance ?? result).exports;
    if (memory instanceof WebAssembly.Memory) memories.push(memory);
    return result;
  }) as typeof instantiate;
  return () => {
    verify(memories.length > 0, "the watch on the package's wasm");
    const heap = (performance as { memory?: { usedJSHeapSize: number } }).memory?.usedJSHeapSize ?? NaN;
    return memories.reduce((bytes, { buffer }) => bytes + buffer.byteLength, heap);
  };
}

/** Array buffers are freed a little after a collection. */
async function collectGarbage(): Promise<void> {
  for (let round = 0; round < 3; round++) {
    (globalThis as { gc?(): void }).gc?.();
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

export const download: Group = async function* ({ quick }) {
  const groth16 = await import('primeshade/groth16');
  if (!('createGroth16' in groth16)) return;
  const { rows, path } = downloadedKey(quick);
  const hostBytes = watchHostMemory();
  let [bytes, peak] = [0, 0];
  const drop = async (): Promise<void> => {
    const reader = (await fetch(`${path}.zkey`)).body?.getReader();
    bytes = 0;
    for (let next = await reader?.read(); next?.value; next = await reader?.read()) bytes += next.value.length;
  };
  const onProgress = (): void => {
    peak = Math.max(peak, hostBytes());
  };
  {
    using gpu = await createContext();
    using prover = await groth16.loadProver(gpu, `${path}.zkey`);
    const { proof, publicSignals } = await prover.prove(await circuitFile(`synthetic-${rows}.wtns`));
    verify(await snarkjs.verify(prover.verificationKey, publicSignals, proof), 'a streamed key');
  }

  const [dropped, loaded] = [[], []] as [number[], number[]];
  for (let turn = 0; turn < DOWNLOADS; turn++) {
    dropped.push(await elapsed(drop));
    // A new context has no buffers in its pool, and a tiny key compiles its kernels.
    using fresh = await createContext();
    (await groth16.loadProver(fresh, `${downloadedKey(true).path}.zkey`)).dispose();
    await collectGarbage();
    loaded.push(await elapsed(() => groth16.loadProver(fresh, `${path}.zkey`, { onProgress })));
  }
  const [withCopiesMs, { median }] = [summarise(loaded), summarise(dropped)];
  const times = `${(withCopiesMs.median / median).toFixed(2)} × a bare fetch's ${median} ms`;
  const note = `${Math.round(bytes / 1e6)} MB; ${times}; host memory ${Math.ceil(peak / MIB)} MiB`;
  yield { backend: 'browser', operation: 'groth16-download', size: rows, verified: true, withCopiesMs, note };
};
