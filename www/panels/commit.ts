import { figures, table } from '../elements.js';
import { duration } from '../format.js';
import { Panel } from '../panel.js';

export function setUpCommit(): Panel {
  const panel = new Panel('commit');
  panel.onSubmit(async () => {
    const input = { rows: 2 ** Number(panel.value('logRows')), hash: panel.value('hash') as 'poseidon2' | 'blake3' };
    const { root, laterMs, openMs, extendedBytes } = await panel.run('commit', input);
    const extended = `${(extendedBytes / 2 ** 20).toLocaleString('en')} MiB`;
    panel.show(
      figures({ 'Commit, with upload': duration(laterMs.median), 'Open 100 rows': duration(openMs), Hashed: extended }),
      table(['Root'], [[root]]),
    );
    return 'Sampled rows equal BigInt’s, and hash along their paths to the root.';
  });
  return panel;
}
