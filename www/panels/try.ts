import { table } from '../elements.js';
import type { Operation } from '../jobs/calculate.js';
import { Panel } from '../panel.js';

export function setUpTry(): void {
  const panel = new Panel('try');
  const showOperands = (): void => {
    panel.find('label:has([name=b])').hidden = ['ntt', 'negation'].includes(panel.value('operation'));
  };
  panel.find('[name=operation]').onchange = showOperands;
  showOperands();

  panel.onSubmit(async () => {
    const input = { operation: panel.value('operation') as Operation, a: panel.value('a'), b: panel.value('b') };
    const { columns, note } = await panel.run('calculate', input);
    const values = Object.values(columns);
    const length = Math.max(...values.map((column) => column.length));
    const rows = Array.from({ length }, (_, row) => [String(row + 1), ...values.map((column) => column[row] ?? '')]);
    panel.show(table(['', ...Object.keys(columns)], rows));
    panel.say(`The GPU's results equal BigInt's. ${note}`, 'good');
  });
}
