// A panel's worker. It is kept between jobs, so that a second run finds its kernels compiled.

import { downloadFailure, Failure, failureOf, type Reply } from './messages.js';
import type { Jobs } from './worker.js';

export type InputOf<Name extends keyof Jobs> = Parameters<Jobs[Name]>[0];
export type UpdateOf<Name extends keyof Jobs> = Parameters<Parameters<Jobs[Name]>[1]>[0];
export type ResultOf<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;

export class JobRunner {
  #worker: Worker | undefined;
  #reject: ((failure: Failure) => void) | undefined;

  /** One job at a time. */
  run<Name extends keyof Jobs>(
    name: Name,
    input: InputOf<Name>,
    onUpdate: (update: UpdateOf<Name>) => void,
  ): Promise<ResultOf<Name>> {
    this.#worker ??= new Worker('worker.js', { type: 'module' });
    const worker = this.#worker;
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      // The event has no message if the script never ran.
      worker.onerror = ({ message }) => this.#end(message ? failureOf(message) : downloadFailure('The page’s worker'));
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ('update' in data) return onUpdate(data.update);
        if ('result' in data) return resolve(data.result as ResultOf<Name>);
        const failure = new Failure(data.failure.kind, data.failure.message);
        // The device may be gone, and a worker remembers an import that failed, so only a new one can try again.
        return failure.kind === 'input' ? reject(failure) : this.#end(failure);
      };
      worker.postMessage([name, input]);
    });
  }

  /** A CPU rival cannot be asked to stop, so this ends the whole worker. */
  stop(reason = 'Cancelled.'): void {
    this.#end(new Failure('other', reason));
  }

  #end(failure: Failure): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#reject?.(failure);
  }
}
