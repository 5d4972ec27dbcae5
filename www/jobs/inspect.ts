import { type ContextInfo, createContext } from 'primeshade';
import { elapsed } from '../../harness/measure.js';
import type { OnUpdate } from '../messages.js';

export async function run(_: undefined, report: OnUpdate): Promise<{ info: ContextInfo; selfTestMs: number }> {
  report({ text: 'Looking for an adapter…' });
  using gpu = await createContext();
  report({ text: 'Compiling the Goldilocks kernels, and checking known answers…' });
  return { info: gpu.info, selfTestMs: await elapsed(() => gpu.field('goldilocks').ready()) };
}
