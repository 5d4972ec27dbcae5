// A section of the page: its form, its status line, its result and its code.

import { adviceOn } from './advice.js';
import { showCode } from './code.js';
import { button, element } from './elements.js';
import { type Control, type Snapshot, snapshotOf } from './form.js';
import { type InputOf, JobRunner, type ResultOf, type UpdateOf } from './job-runner.js';
import { failureOf } from './messages.js';
import type { Jobs } from './worker.js';

/** The form as it was when a run began, and what to say once that has ended well. */
type Run = Snapshot & { verdict?: string };

/** The page has each section's own parts. What they all have is added here: Cancel, the progress and the status. */
export class Panel {
  readonly section: HTMLElement;
  readonly runner = new JobRunner();
  readonly #form: HTMLFormElement;
  #latest: Run | undefined;
  /** The run whose result is on show. It stays there until a later one has a result of its own. */
  #shown: Run | undefined;
  #isChosen = false;

  constructor(id: string) {
    this.section = document.getElementById(id) as HTMLElement;
    this.#form = this.find('form');
    const progress = Object.assign(element('progress'), { hidden: true });
    progress.setAttribute('aria-labelledby', `${id}-title`);
    this.#form.append(Object.assign(button('Cancel'), { name: 'cancel', hidden: true }));
    this.#form.after(progress, Object.assign(element('p'), { className: 'status', role: 'status' }));
    for (const type of ['focusin', 'input', 'submit']) this.#form.addEventListener(type, () => (this.#isChosen = true));
    this.onChoice(() => this.#compareWithForm());
    this.onChoice(showCode(this.find('.code'), (name) => this.value(name)));
    this.setUsable(true);
  }

  find<Found extends HTMLElement>(selector: string): Found {
    return this.section.querySelector(selector) as Found;
  }

  /** The value of one of the form's controls. */
  value(name: string): string {
    return this.find<Control>(`[name=${name}]`).value;
  }

  /** Calls back now, and whenever the form changes. A browser that goes Back restores a form with no event of its own. */
  onChoice(callback: () => void): void {
    this.#form.addEventListener('input', callback);
    addEventListener('pageshow', callback);
    callback();
  }

  /** Takes the size that suits a software adapter, unless the visitor has been at the form. */
  suggestSmallSize(): void {
    const option = this.section.querySelector<HTMLOptionElement>('[data-software]');
    if (!option || this.#isChosen) return;
    option.selected = true;
    this.#form.dispatchEvent(new Event('input'));
  }

  setUsable(isUsable: boolean): void {
    const [submit, status] = [this.find<HTMLButtonElement>('[type=submit]'), this.find('.status')];
    if (submit.disabled && isUsable) this.say('');
    submit.disabled = !isUsable;
    if (isUsable) return;
    this.say('This needs WebGPU, which did not start here. ', 'bad');
    status.append(Object.assign(element('a', 'What to try'), { href: '#gpu' }));
  }

  say(text: string, mood: '' | 'good' | 'bad' = ''): void {
    const status = this.find('.status');
    // A screen reader would read the same text again.
    if (status.textContent !== text) status.textContent = text;
    status.className = `status ${mood}`;
  }

  /** Shows the result of the latest run, under the choices that produced it. What was unfolded stays so. */
  show(...nodes: Node[]): void {
    const result = this.find('.result');
    const summaries = (selector: string) => [...result.querySelectorAll(`${selector} > summary`)];
    const unfolded = summaries('[open]').map(({ textContent }) => textContent);
    this.#shown = this.#latest;
    result.replaceChildren(Object.assign(element('p'), { className: 'source' }), ...nodes);
    for (const summary of summaries('details')) {
      summary.parentElement?.toggleAttribute('open', unfolded.includes(summary.textContent));
    }
    this.#compareWithForm();
  }

  /**
   * Runs `work` when the form is sent, one run at a time, and shows its failure or its verdict. With an empty verdict,
   * the status stays as `work` left it.
   */
  onSubmit(work: () => Promise<string>): void {
    const [cancel, progress] = [this.find('[name=cancel]'), this.find('progress')];
    cancel.onclick = () => this.runner.stop();
    this.#form.onsubmit = async (event) => {
      event.preventDefault();
      if (!cancel.hidden) return;
      const run: Run = snapshotOf(this.#form);
      this.#latest = run;
      progress.removeAttribute('value');
      cancel.hidden = progress.hidden = false;
      this.say('Starting…');
      this.#compareWithForm();
      try {
        run.verdict = await work();
      } catch (error) {
        const { kind, message } = failureOf(error);
        this.say(kind === 'unsupported' ? adviceOn(message) : message, 'bad');
      }
      this.#compareWithForm();
      if (document.activeElement === cancel) this.find('[type=submit]').focus();
      cancel.hidden = progress.hidden = true;
    };
  }

  /** Runs a job in the worker, and shows its progress. */
  run<Name extends keyof Jobs>(
    name: Name,
    input: InputOf<Name>,
    onPart?: (part: NonNullable<UpdateOf<Name>['part']>) => void,
  ): Promise<ResultOf<Name>> {
    return this.runner.run(name, input, ({ text, fraction, part }) => {
      this.say(text);
      if (fraction !== undefined) this.find<HTMLProgressElement>('progress').value = fraction;
      if (part) onPart?.(part);
    });
  }

  /** Gives each file to `take`, and shows what that says of it, or why it refused. One bad file does not stop the rest. */
  async takeFiles(files: File[], take: (file: File) => Promise<string>): Promise<void> {
    const notes: HTMLElement[] = [];
    for (const file of files) {
      const refusal = (error: unknown) => [
        error instanceof RangeError ? error.message : `${file.name} cannot be read.`,
        'bad',
      ];
      const [text = '', className = ''] = await take(file).then((note) => [note], refusal);
      notes.push(Object.assign(element('p', text), { className }));
    }
    this.find('.notice').replaceChildren(...notes);
    this.#form.dispatchEvent(new Event('input'));
  }

  /** A verdict is green, and a result bright, only while the form is as it was for them. */
  #compareWithForm(): void {
    const [latest, shown, { state }] = [this.#latest, this.#shown, snapshotOf(this.#form)];
    if (latest?.verdict) {
      if (latest.state === state) this.say(latest.verdict, 'good');
      else this.say(`The form has changed since the last run (${latest.description}).`);
    }
    if (!shown) return;
    const isEarlier = shown !== latest || shown.state !== state;
    this.find('.result').classList.toggle('earlier', isEarlier);
    this.find('.source').textContent = [isEarlier && 'An earlier result', shown.description]
      .filter(Boolean)
      .join(' · ');
  }
}
