import { folded, setRows, table } from '../elements.js';
import { comparison, timesRow } from '../format.js';
import type { Times } from '../jobs/times.js';
import { Panel } from '../panel.js';

const rowsOf = (ours: Times, theirs?: Times): string[][] => [
  timesRow('The first, with loading the setup', [ours, theirs], ({ firstMs }) => firstMs),
  timesRow('Once it is loaded', [ours, theirs], ({ laterMs }) => laterMs.median),
];

export function setUpKzg(): Panel {
  const panel = new Panel('kzg');
  panel.onSubmit(async () => {
    const times = table(['Commitments and proofs', 'primeshade', 'kzg-wasm'], []);
    const { ours, theirs } = await panel.run('kzg', Number(panel.value('blobs')), ({ commitments, ...ours }) => {
      setRows(times, rowsOf(ours));
      panel.show(times, folded('The commitments', table(['Commitment', 'Versioned hash'], commitments)));
    });
    setRows(times, rowsOf(ours, theirs));
    const speed = comparison(ours.laterMs.median, theirs.laterMs.median, 'kzg-wasm');
    return `Every commitment and proof verifies, and equals kzg-wasm’s. The GPU is ${speed}.`;
  });
  return panel;
}
