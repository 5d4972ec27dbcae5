import { duration, figures, folded, table } from '../elements.js';
import { Panel } from '../panel.js';

/** Describes the adapter, and lets the other panels start if it works. */
export async function showGpu(): Promise<void> {
  const panel = new Panel('gpu');
  try {
    const { info, selfTestMs } = await panel.run('inspect', undefined);
    const limits = Object.entries(info.limits).filter(([name]) => /Buffer|Compute/.test(name));
    const limitRows = limits.map(([name, value]) => [name, value.toLocaleString('en')]);
    panel.show(
      figures({
        Adapter: `${info.vendor} ${info.architecture}`.trim() || 'hidden by the browser',
        'Largest binding': `${Math.round((info.limits.maxStorageBufferBindingSize ?? 0) / 2 ** 20)} MiB`,
        'Self-test, with compilation': `passed in ${duration(selfTestMs)}`,
      }),
      folded('Limits', table(['Limit', 'Value'], limitRows)),
    );
    if (info.software) {
      const cure = 'To use a GPU, turn on hardware acceleration in the browser, or update the driver.';
      panel.say(`This adapter is software, on the CPU: results are right, but the times mean nothing. ${cure}`, 'bad');
      for (const option of document.querySelectorAll<HTMLOptionElement>('[data-software]')) option.selected = true;
    } else {
      panel.say('WebGPU works here.', 'good');
    }
    for (const button of document.querySelectorAll<HTMLButtonElement>('[type=submit]')) button.disabled = false;
  } catch (error) {
    panel.complain(error);
  }
}
