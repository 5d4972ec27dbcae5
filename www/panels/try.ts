import { table } from '../elements.js';
import { counted } from '../format.js';
import type { Operation } from '../jobs/calculate.js';
import { failureOf } from '../messages.js';
import { Panel } from '../panel.js';
import { parseNumbers } from '../typed-numbers.js';

function countIn(name: string, text: string): string {
  try {
    return counted(parseNumbers(name, text).length, 'value');
  } catch (error) {
    return failureOf(error).message;
  }
}

export function setUpTry(): Panel {
  const panel = new Panel('try');
  const operands = (): string[] => (['ntt', 'negation'].includes(panel.value('operation')) ? ['a'] : ['a', 'b']);
  panel.onChoice(() => {
    panel.find('.operand:has([name=b])').hidden = !operands().includes('b');
    panel.find('.hint').textContent = panel.find('option:checked').dataset.hint ?? '';
    for (const name of operands()) panel.find(`#count-${name}`).textContent = countIn(name, panel.value(name));
  });

  panel.onSubmit(async () => {
    const input = { operation: panel.value('operation') as Operation, a: panel.value('a'), b: panel.value('b') };
    const counts = operands().map((name) => `${countIn(name, panel.value(name))} of ${name}`);
    const { columns, note } = await panel.run('calculate', input);
    const values = Object.values(columns);
    const length = Math.max(...values.map((column) => column.length));
    const rows = Array.from({ length }, (_, row) => [String(row + 1), ...values.map((column) => column[row] ?? '')]);
    panel.show(table(['', ...Object.keys(columns)], rows));
    return `Read ${counts.join(' and ')}. The GPU’s results equal BigInt’s. ${note}`;
  });
  return panel;
}
