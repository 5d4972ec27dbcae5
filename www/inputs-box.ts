// The box for a circuit's inputs, which a file can fill.

import type { CircuitInputs } from 'primeshade/groth16';
import { MOST_INPUTS_MIB, parseInputs } from './circuit-inputs.js';

/** A browser takes seconds to lay out a megabyte in a box. */
const LONGEST_SHOWN = 2 ** 16;
const TYPED = 'the box';

export class InputsBox {
  readonly #box: HTMLTextAreaElement;
  readonly #source: HTMLOutputElement;
  /** Until the visitor types. */
  #file: { name: string; inputs: CircuitInputs } | undefined;

  /** `source` says where the inputs are from. */
  constructor(box: HTMLTextAreaElement, source: HTMLOutputElement) {
    this.#box = box;
    this.#source = source;
    const { placeholder } = box;
    source.value = TYPED;
    box.oninput = () => {
      this.#file = undefined;
      box.placeholder = placeholder;
      source.value = TYPED;
    };
  }

  /** The inputs, and what to call them in a message. */
  read(): { name: string; inputs: CircuitInputs } {
    const name = 'The box of inputs';
    return this.#file ?? { name, inputs: parseInputs(name, this.#box.value) };
  }

  /** A file that is refused leaves the box as it was. */
  async fill(file: File): Promise<void> {
    const { name, size } = file;
    if (size > MOST_INPUTS_MIB * 2 ** 20)
      throw new RangeError(`${name} is larger than ${MOST_INPUTS_MIB} MiB; expected the inputs, in JSON.`);
    const text = await file.text();
    const inputs = parseInputs(name, text);
    if (inputs.protocol === 'groth16')
      throw new RangeError(`${name} is a verification key or a proof; expected the inputs.`);
    this.#file = { name, inputs };
    this.#box.value = text.length > LONGEST_SHOWN ? '' : text;
    this.#box.placeholder = `${name} is too long to show. Type here to use other inputs.`;
    this.#source.value = name;
    this.#source.dataset.revision = String(performance.now());
  }
}
