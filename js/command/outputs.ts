// The files that the command writes. Each is written under another name and then renamed, so that neither a failure nor an
// interrupt leaves half of a file, or harms the one that was there before.

import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, openSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf, PrimeshadeError } from '../errors.js';
import { inputStats } from './inputs.js';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export class Output {
  readonly #name: string;
  /** A device or a pipe, such as /dev/stdout, must not be replaced. It has no draft, and is written directly. */
  readonly #draft: { path: string; target: string } | undefined;
  readonly #descriptor: number;

  constructor(name: string) {
    // Only the rename would fail, and by then another output may have been published.
    if (/(^|[\\/])$/.test(name)) {
      throw new PrimeshadeError('invalid-input', `"${name}" is empty or ends in a slash; expected a file's name`);
    }
    this.#name = name;
    const existing = this.#naming(() => statSync(name, { throwIfNoEntry: false }));
    if (!existing || existing.isFile()) {
      // A link stays, and the file that it leads to is replaced.
      const target = existing ? realpathSync(name) : name;
      this.#draft = { path: join(dirname(target), `.primeshade-${randomBytes(6).toString('hex')}.part`), target };
    }
    // A witness is secret, so a file that only its owner could read stays so.
    this.#descriptor = this.#naming(() =>
      openSync(this.#draft?.path ?? name, this.#draft ? 'wx' : 'w', existing?.mode),
    );
  }

  write(data: Uint8Array | string): void {
    this.#naming(() => writeFileSync(this.#descriptor, data));
  }

  /** A full disk may show only now. */
  flush(): void {
    this.#naming(() => {
      if (this.#draft) fsyncSync(this.#descriptor);
      closeSync(this.#descriptor);
    });
  }

  publish(): void {
    this.#naming(() => this.#draft && renameSync(this.#draft.path, this.#draft.target));
  }

  discard(): void {
    if (this.#draft) rmSync(this.#draft.path, { force: true });
  }

  #naming<T>(work: () => T): T {
    try {
      return work();
    } catch (cause) {
      // Node's message goes on to name the draft.
      const message = `${this.#name} could not be written: ${messageOf(cause).split(',')[0]}`;
      throw new PrimeshadeError('invalid-input', message, { cause });
    }
  }
}

/** Fails if an output would replace an input or another output, as when arguments are out of order. */
function checkDistinct(inputs: string[], outputs: string[]): void {
  const identityOf = (path: string): string | undefined => {
    const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
    return !stats ? resolve(path) : stats.isFile() ? `${stats.dev} ${stats.ino}` : undefined;
  };
  const taken = new Set(inputs.map(identityOf));
  for (const path of outputs) {
    const identity = identityOf(path);
    if (identity !== undefined && taken.has(identity)) {
      throw new PrimeshadeError('invalid-input', `${path} is named twice; expected a file of its own for each output`);
    }
    taken.add(identity);
  }
}

/** Opens the outputs before the work begins, so that a bad path fails at once. They get their names only if it succeeds. */
export async function writing<const Names extends readonly string[]>(
  inputs: string[],
  names: Names,
  work: (outputs: { [place in keyof Names]: Output }) => Promise<void>,
): Promise<void> {
  for (const path of inputs) inputStats(path);
  checkDistinct(inputs, [...names]);
  const outputs: Output[] = [];
  const cleanUp = (): void => {
    for (const output of outputs) output.discard();
    for (const signal of INTERRUPTS) process.off(signal, interrupt);
  };
  const interrupt = (signal: NodeJS.Signals): void => {
    cleanUp();
    // With no listener left, the signal ends the process in the way that a shell expects.
    process.kill(process.pid, signal);
  };
  for (const signal of INTERRUPTS) process.on(signal, interrupt);
  try {
    for (const name of names) outputs.push(new Output(name));
    await work(outputs as { [place in keyof Names]: Output });
    for (const output of outputs) output.flush();
    for (const output of outputs) output.publish();
  } finally {
    cleanUp();
  }
}
