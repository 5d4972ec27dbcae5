import { softwareWarning } from '../advice.js';
import { figures, folded, table } from '../elements.js';
import { adapterName, duration } from '../format.js';
import { failureOf } from '../messages.js';
import { Panel } from '../panel.js';

function wentBack(): boolean {
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return navigation?.type === 'back_forward';
}

/** Describes the adapter at once, and tells the panels that need one what it found. */
export function setUpGpu(others: Panel[]): void {
  const panel = new Panel('gpu');
  panel.onSubmit(async () => {
    const { info, selfTestMs } = await panel.run('inspect', undefined).catch((error) => {
      if (failureOf(error).kind === 'unsupported') for (const other of others) other.setUsable(false);
      throw error;
    });
    for (const other of others) {
      other.setUsable(true);
      if (info.software && !wentBack()) other.suggestSmallSize();
    }
    const limits = Object.entries(info.limits).filter(([name]) => /Buffer|Compute/.test(name));
    const limitRows = limits.map(([name, value]) => [name, value.toLocaleString('en')]);
    panel.show(
      figures({
        Adapter: adapterName(info),
        'Largest binding': `${Math.round((info.limits.maxStorageBufferBindingSize ?? 0) / 2 ** 20)} MiB`,
        'Self-test, with compilation': `passed in ${duration(selfTestMs)}`,
      }),
      folded('Limits', table(['Limit', 'Value'], limitRows)),
    );
    if (!info.software) return 'WebGPU works here.';
    panel.say(softwareWarning(), 'bad');
    return '';
  });
  panel.find<HTMLFormElement>('form').requestSubmit();
}
