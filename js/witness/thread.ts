// One worker that computes witnesses, one at a time.

import { onAbort } from '../abort.js';
import { messageOf, PrimeshadeError } from '../errors.js';
import { type OnLog, OtherInputs } from '../formats/circom-instance.js';
import type { Signals } from '../formats/inputs.js';
import source from '../generated/witness-worker.js';
import { Turns } from '../turns.js';
import type { Failure, Reply, Request } from './worker.js';

/** What a browser's worker and Node's have in common. */
export interface Handle {
  postMessage(request: Request): void;
  terminate(): unknown;
  /** In Node, these say whether the worker keeps the process alive. */
  ref?(): void;
  unref?(): void;
}

/** Starts a worker. Its script defines `witnessWorker.serve`, which is to be called with the worker's port. */
type Launch = (script: string, onReply: (reply: Reply) => void, onError: (error: unknown) => void) => Handle;

let launch: Launch = (script, onReply, onError) => {
  const url = URL.createObjectURL(new Blob([script, 'witnessWorker.serve(self)'], { type: 'text/javascript' }));
  const worker = new Worker(url);
  worker.onmessage = ({ data }) => {
    URL.revokeObjectURL(url);
    onReply(data);
  };
  worker.onerror = worker.onmessageerror = onError;
  return worker;
};

export function setLaunch(forThisPlatform: Launch): void {
  launch = forThisPlatform;
}

/** The worker did not start, or could not be given the circuit, and has not run anything. */
export class NoWorker extends Error {
  /** A browser tells of a Content-Security-Policy's refusal by an event. Any other cause may pass. */
  get isByPolicy(): boolean {
    return this.cause instanceof Event;
  }
}

function errorOf({ code, message, cause, isOtherInputs }: Failure): PrimeshadeError {
  return isOtherInputs ? new OtherInputs(message) : new PrimeshadeError(code, message, cause ? { cause } : undefined);
}

export class Thread {
  #handle: Handle | undefined;
  #hasStarted = false;
  /** Why it cannot be used any more. */
  #end: { reason: unknown } | undefined;
  #current: { take(reply: Reply): void; reject(reason: unknown): void } | undefined;
  /** Replies that have not been taken yet. A circuit can log faster than its caller reads. */
  #backlog: Reply[] = [];
  readonly #turns = new Turns();

  constructor() {
    const onReply = (reply: Reply): void => {
      this.#hasStarted = true;
      if (this.#backlog.push(reply) === 1) void this.#takeBacklog();
    };
    const onError = (cause: unknown): void => {
      const message = `the witness's worker failed: ${messageOf(cause)}`;
      this.end(
        this.#hasStarted ? new PrimeshadeError('internal', message, { cause }) : new NoWorker(message, { cause }),
      );
    };
    try {
      this.#handle = launch(source, onReply, onError);
      this.#handle.unref?.();
    } catch (error) {
      onError(error);
    }
  }

  get isAlive(): boolean {
    return !this.#end;
  }

  /** Whether it started, and has since ended. */
  get hasStopped(): boolean {
    return this.#hasStarted && !this.isAlive;
  }

  /** Wasm cannot be asked to stop, so an abort ends the worker. Its memory then goes back to the system. */
  async witness(
    module: WebAssembly.Module,
    signals: Signals,
    onLog: OnLog | undefined,
    signal: AbortSignal,
  ): Promise<Uint8Array<ArrayBuffer>> {
    const unlink = onAbort(signal, (reason) => this.end(reason));
    try {
      return await new Promise((resolve, reject) => {
        if (this.#end) throw this.#end.reason;
        const take = (reply: Reply): void => {
          if ('unread' in reply) reject(new NoWorker());
          if ('wtns' in reply) resolve(reply.wtns);
          if ('failure' in reply) reject(errorOf(reply.failure));
          try {
            if ('line' in reply) onLog?.(reply.line);
          } catch (error) {
            this.end(error);
          }
        };
        this.#current = { take, reject };
        this.#handle?.ref?.();
        try {
          this.#handle?.postMessage({ module, signals, wantsLogs: onLog !== undefined });
        } catch {
          reject(new NoWorker());
        }
      });
    } finally {
      unlink();
      this.#current = undefined;
      this.#handle?.unref?.();
    }
  }

  /** It pauses between lines now and then, so that an abort and the page's own work get their turn. */
  async #takeBacklog(): Promise<void> {
    for (const reply of this.#backlog) {
      if ('line' in reply) await this.#turns.pause();
      if (!this.#current) break;
      this.#current.take(reply);
    }
    this.#backlog = [];
  }

  end(reason?: unknown): void {
    this.#end ??= { reason };
    this.#handle?.terminate();
    this.#current?.reject(reason);
    this.#current = undefined;
  }
}
