import type { Context, ContextInfo } from 'primeshade';
import { elapsed } from '../../harness/measure.js';
import type { Update } from '../messages.js';

export async function run(
  gpu: Context,
  _: undefined,
  report: (update: Update) => void,
): Promise<{ info: ContextInfo; selfTestMs: number }> {
  report({ text: 'Compiling the Goldilocks kernels, and checking known answers…' });
  return { info: gpu.info, selfTestMs: await elapsed(() => gpu.field('goldilocks').ready()) };
}
