import { onDrop, onPick } from '../drops.js';
import { setRows, table } from '../elements.js';
import { jsonText, saveButtons } from '../exports.js';
import { comparison, counted, timesRow } from '../format.js';
import { InputsBox } from '../inputs-box.js';
import type { Proved, StageTimes } from '../jobs/circuit.js';
import { Failure } from '../messages.js';
import { Panel } from '../panel.js';

const MOST_SIGNALS_SHOWN = 256;

const totalOf = ({ witnessMs, loadMs, proveMs, verifyMs }: StageTimes): number =>
  witnessMs + loadMs + proveMs + verifyMs;

const ROWS: Record<string, (times: StageTimes) => number> = {
  Witness: ({ witnessMs }) => witnessMs,
  'Starting up, and loading the key': ({ loadMs }) => loadMs,
  Proof: ({ proveMs }) => proveMs,
  Verification: ({ verifyMs }) => verifyMs,
  'All of these': totalOf,
  'A second proof': ({ againMs }) => againMs,
};

const rowsOf = (ours: StageTimes, theirs?: StageTimes): string[][] =>
  Object.entries(ROWS).map(([name, ms]) => timesRow(name, [ours, theirs], ms));

function outputsOf({ proof, publicSignals, calldata, verificationKey }: Proved): HTMLElement[] {
  const shown = publicSignals.slice(0, MOST_SIGNALS_SHOWN).map((signal, place) => [String(place + 1), signal]);
  if (shown.length < publicSignals.length) shown.push(['…', 'public.json has the rest']);
  return [
    table(['', counted(publicSignals.length, 'public signal')], shown),
    saveButtons({
      'proof.json': jsonText(proof),
      'public.json': jsonText(publicSignals),
      'calldata.txt': `${calldata}\n`,
      'verification_key.json': jsonText(verificationKey),
    }),
  ];
}

export function setUpCircuit(): Panel {
  const panel = new Panel('circuit');
  const picker = (name: string) => panel.find<HTMLInputElement>(`[name=${name}]`);
  const box = new InputsBox(panel.find('[name=inputs]'), panel.find('output'));
  const takeInputs = (file: File): Promise<string> => box.fill(file).then(() => `Read the inputs in ${file.name}.`);

  async function takeDropped(file: File): Promise<string> {
    if (/\.(json|txt)$/i.test(file.name)) return takeInputs(file);
    const kind = /\.(zkey|wasm)(\.gz)?$/i.exec(file.name)?.[1]?.toLowerCase();
    if (!kind)
      throw new RangeError(
        `${file.name} is not a .zkey, a .wasm or a .json file. If it is one under another name, pick it above.`,
      );
    const list = new DataTransfer();
    list.items.add(file);
    picker(kind).files = list.files;
    return `Took ${file.name} as the ${kind === 'zkey' ? 'key' : 'circuit'}.`;
  }

  onPick(panel.find('[type=file]:not([name])'), (files) => panel.takeFiles(files, takeInputs));
  onDrop(panel.section, (files) => panel.takeFiles(files, takeDropped));

  panel.onSubmit(async () => {
    const [zkey, wasm] = ['zkey', 'wasm'].map((name) => picker(name).files?.[0]);
    if (!zkey || !wasm) throw new RangeError(`Pick or drop the circuit’s ${zkey ? '.wasm' : '.zkey'} file first.`);
    const { name: inputsName, inputs } = box.read();
    panel.find('.notice').replaceChildren();

    const times = table(['Stage', 'primeshade', 'snarkjs'], []);
    const { ours, rival } = await panel.run('circuit', { zkey, wasm, inputs, inputsName }, (proved) => {
      setRows(times, rowsOf(proved.times));
      panel.show(times, ...outputsOf(proved));
    });
    if ('failure' in rival) {
      // Only a new worker can give snarkjs another try.
      panel.runner.stop();
      return `The proof verifies. There are no times for snarkjs. ${rival.failure}`;
    }
    if (!rival.acceptsOurs) {
      panel.show();
      throw new Failure('other', 'snarkjs refuses the proof, so do not use it. Please report this.');
    }
    const theirs = rival.times;
    setRows(times, rowsOf(ours, theirs));
    const [whole, again] = [
      comparison(totalOf(ours), totalOf(theirs), 'snarkjs'),
      comparison(ours.againMs, theirs.againMs, 'snarkjs'),
    ];
    return `The proof verifies, in snarkjs too. The whole job is ${whole}, and a second proof ${again}.`;
  });
  return panel;
}
