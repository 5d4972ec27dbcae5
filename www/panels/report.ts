import { DeviceReport } from '../device-report.js';
import { element } from '../elements.js';
import { copyButton, saveButtons } from '../exports.js';
import { failureOf } from '../messages.js';
import { Panel } from '../panel.js';

/** A report ends within a minute, whatever the device. */
const LONGEST_MS = 55_000;
const OUT_OF_TIME = 'the minute ran out';

function show(panel: Panel, report: DeviceReport): void {
  const text = Object.assign(element('pre', report.text()), { tabIndex: 0 });
  const buttons = saveButtons({ 'primeshade-report.json': report.json() });
  buttons.prepend(copyButton('Copy the report', () => text));
  panel.show(text, buttons);
}

export function setUpReport(): void {
  const panel = new Panel('report');
  let hasReport = false;
  panel.onSubmit(async () => {
    const report = new DeviceReport();
    const timer = setTimeout(() => panel.runner.stop(OUT_OF_TIME), LONGEST_MS);
    try {
      await panel.run('report', undefined, (finding) => report.add(finding));
    } catch (error) {
      const { kind, message } = failureOf(error);
      const hasRunItsCourse = kind === 'unsupported' || message === OUT_OF_TIME;
      // What a cancelled run has found is better than nothing, and worse than an earlier report.
      if (!hasRunItsCourse && (hasReport || report.isEmpty)) throw error;
      report.endEarly(message);
    } finally {
      clearTimeout(timer);
      // The next report starts cold too, and this one's memory is freed.
      panel.runner.stop();
    }
    show(panel, report);
    hasReport = true;
    if (report.isWhole) return 'Every self-test passed, and every result was checked. Nothing has been sent.';
    panel.say('Some work did not finish, and the report says why. Nothing has been sent.', 'bad');
    return '';
  });
}
