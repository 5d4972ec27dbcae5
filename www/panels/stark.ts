import { figures } from '../elements.js';
import { saveButtons } from '../exports.js';
import { duration, rounded } from '../format.js';
import { Panel } from '../panel.js';

export function setUpStark(): Panel {
  const panel = new Panel('stark');
  panel.onSubmit(async () => {
    const { air, end, proof, firstMs, laterMs, verifyMs } = await panel.run('stark', {
      rows: 2 ** Number(panel.value('logRows')),
      hash: panel.value('hash') as 'poseidon2' | 'blake3',
      hiding: panel.value('hiding') === 'true',
    });
    panel.show(
      figures({
        'First proof, with compilation': duration(firstMs),
        'Each later one': duration(laterMs.median),
        Verifying: duration(verifyMs),
        Size: `${rounded(proof.length / 1000)} KB`,
        'The last x': String(end),
      }),
      saveButtons({ 'proof.bin': proof, 'air.json': air }),
    );
    return 'Plonky3’s verifier accepts the proof, and refuses it for a wrong last x.';
  });
  return panel;
}
