// A section of the page: its form, its status line, and the worker that does its jobs.

import type { Reply } from './messages.js';
import type { Jobs } from './worker.js';

type UpdateOf<Name extends keyof Jobs> = Parameters<Parameters<Jobs[Name]>[2]>[0];

export class Panel {
  readonly #section: Element;
  #worker: Worker | undefined;
  #cancel: (() => void) | undefined;

  constructor(id: string) {
    this.#section = document.getElementById(id) as Element;
  }

  find<Found extends HTMLElement>(selector: string): Found {
    return this.#section.querySelector(selector) as Found;
  }

  /** The value of one of the form's controls. */
  value(name: string): string {
    return this.find<HTMLInputElement>(`[name=${name}]`).value;
  }

  say(text: string, mood: '' | 'good' | 'bad' = ''): void {
    Object.assign(this.find('.status'), { textContent: text, className: `status ${mood}` });
  }

  complain(error: unknown): void {
    this.say(error instanceof Error ? error.message : String(error), 'bad');
  }

  show(...nodes: Node[]): void {
    this.find('.result').replaceChildren(...nodes);
  }

  /** Runs `work` when the form is sent, one run at a time, and shows its failure. */
  onSubmit(work: () => Promise<void>): void {
    const [cancel, progress] = [this.find('[name=cancel]'), this.find('progress')];
    cancel.onclick = () => this.#cancel?.();
    this.find('form').onsubmit = async (event) => {
      event.preventDefault();
      if (!cancel.hidden) return;
      progress.removeAttribute('value');
      cancel.hidden = progress.hidden = false;
      this.show();
      this.say('Starting…');
      await work().catch((error) => this.complain(error));
      if (document.activeElement === cancel) this.find('[type=submit]').focus();
      cancel.hidden = progress.hidden = true;
    };
  }

  /** A CPU rival cannot be asked to stop, so cancelling ends the whole worker. */
  run<Name extends keyof Jobs>(
    name: Name,
    input: Parameters<Jobs[Name]>[1],
    onUpdate?: (update: UpdateOf<Name>) => void,
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    this.#worker ??= new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
    const worker = this.#worker;
    return new Promise((resolve, reject) => {
      const end = (reason: string): void => {
        worker.terminate();
        this.#worker = undefined;
        reject(new Error(reason));
      };
      this.#cancel = () => end('Cancelled.');
      worker.onerror = ({ message = 'it did not load' }) => end(`The worker stopped: ${message}`);
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ('result' in data) return resolve(data.result as Awaited<ReturnType<Jobs[Name]>>);
        if ('error' in data) return reject(new Error(data.error));
        this.say(data.update.text);
        if (data.update.fraction !== undefined) this.find<HTMLProgressElement>('progress').value = data.update.fraction;
        onUpdate?.(data.update);
      };
      worker.postMessage([name, input]);
    });
  }
}
