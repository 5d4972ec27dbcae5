import { MOST_INPUTS_MIB, parseInputs } from '../circuit-inputs.js';
import { onDrop, onPick } from '../drops.js';
import { setRows, table } from '../elements.js';
import { jsonText, saveButtons } from '../exports.js';
import { comparison, counted, duration } from '../format.js';
import type { Proved, StageTimes } from '../jobs/circuit.js';
import { Panel } from '../panel.js';

const MOST_SIGNALS_SHOWN = 256;
const STAGES = { witness: 'Witness', load: 'Starting up, and loading the key', prove: 'Proof', verify: 'Verification' };

const totalOf = ({ witness, load, prove, verify }: StageTimes): number => witness + load + prove + verify;

function rowsOf(ours: StageTimes, theirs?: StageTimes): string[][] {
  const row = (name: string, ms: (times: StageTimes) => number) => [
    name,
    duration(ms(ours)),
    theirs ? duration(ms(theirs)) : '–',
  ];
  return [
    ...Object.entries(STAGES).map(([stage, name]) => row(name, (times) => times[stage as keyof typeof STAGES])),
    row('All of these', totalOf),
    row('A second proof', ({ proveAgain }) => proveAgain),
  ];
}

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
  const box = panel.find<HTMLTextAreaElement>('[name=inputs]');
  /** The file that the box was filled from, which messages name until the text is changed. */
  let source = { name: '', text: '' };

  async function takeInputs(file: File): Promise<string> {
    if (file.size > MOST_INPUTS_MIB * 2 ** 20)
      throw new RangeError(`${file.name} is larger than ${MOST_INPUTS_MIB} MiB; expected the inputs, in JSON.`);
    const text = await file.text();
    parseInputs(file.name, text);
    box.value = text;
    source = { name: file.name, text: box.value };
    return `The inputs are from ${file.name}.`;
  }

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
    return `The ${kind === 'zkey' ? 'key' : 'circuit'} is ${file.name}.`;
  }

  onPick(panel.find('[type=file]:not([name])'), (files) => panel.takeFiles(files, takeInputs));
  onDrop(panel.section, (files) => panel.takeFiles(files, takeDropped));

  panel.onSubmit(async () => {
    const [zkey, wasm] = ['zkey', 'wasm'].map((name) => picker(name).files?.[0]);
    if (!zkey || !wasm) throw new RangeError(`Pick or drop the circuit’s ${zkey ? '.wasm' : '.zkey'} file first.`);
    const inputsName = box.value && box.value === source.text ? source.name : 'The box of inputs';
    const inputs = parseInputs(inputsName, box.value);

    const times = table(['Stage', 'primeshade', 'snarkjs'], []);
    const { ours, theirs } = await panel.run('circuit', { zkey, wasm, inputs, inputsName }, (proved) => {
      setRows(times, rowsOf(proved.times));
      panel.show(times, ...outputsOf(proved));
    });
    if (typeof theirs === 'string') {
      // Only a new worker can give snarkjs another try.
      panel.runner.stop();
      return `The proof verifies. There are no times for snarkjs. ${theirs}`;
    }
    setRows(times, rowsOf(ours, theirs));
    const [whole, again] = [
      comparison(totalOf(ours), totalOf(theirs), 'snarkjs'),
      comparison(ours.proveAgain, theirs.proveAgain, 'snarkjs'),
    ];
    return `The proof verifies, in snarkjs too. The whole job is ${whole}, and a second proof ${again}.`;
  });
  return panel;
}
