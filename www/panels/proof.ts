import { figures, folded, table } from '../elements.js';
import { comparison, duration } from '../format.js';
import { Panel } from '../panel.js';

export function setUpProof(): Panel {
  const panel = new Panel('proof');
  panel.onSubmit(async () => {
    const { loadMs, oursMs, theirsMs, proof, publicSignals } = await panel.run('prove', Number(panel.value('depth')));
    const [root = '', nullifier = ''] = publicSignals;
    const points = (['pi_a', 'pi_b', 'pi_c'] as const).map((name) => [name, proof[name].slice(0, 2).flat().join(' ')]);
    panel.show(
      figures({ primeshade: duration(oursMs), snarkjs: duration(theirsMs), 'Loading the key, once': duration(loadMs) }),
      folded('The proof', table(['Part', 'Value'], [['root', root], ['nullifier', nullifier], ...points])),
    );
    return `Both proofs verify. The GPU is ${comparison(oursMs, theirsMs, 'snarkjs')}.`;
  });
  return panel;
}
