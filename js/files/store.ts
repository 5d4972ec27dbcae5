// The one way in which a call gets its keys, circuits and setups. It knows none of their formats.
//
// A call does its work in *attempts*. An attempt starts at once on whatever copies of its files are at hand, in the
// caller's cache or on a shelf, while their sources are asked whether those are current. If one is not, the attempt is
// stopped and another starts. The work may also throw a `Suspicion`, which gets it one more attempt on new downloads.

import { abortable, deliverAfter } from '../abort.js';
import type { Job } from '../task.js';
import { besideChecks, type Checks, OUTDATED } from './checks.js';
import { type Copy, type Loaded, type Loader, loadCopy, openCopy } from './copy.js';
import type { Bypass } from './download.js';
import { identify } from './identity.js';
import { Recording } from './recording.js';
import type { Shelf } from './shelf.js';
import { isReadOnce, type Part, type SourceFile } from './source.js';
import { Suspicion } from './suspicion.js';

/** What the attempts of one call share. */
interface CallState {
  readonly cache: Cache | undefined;
  /** The files whose copies an earlier attempt found wanting. */
  readonly bypasses: Map<SourceFile, Bypass>;
  /** The copies that servers have vouched for during this call, and need not be asked about again. */
  readonly vouchedFor: WeakSet<Copy>;
  /** The same file, with recordings in place of its streams. */
  recorded(file: SourceFile): SourceFile;
}

export class FileStore {
  readonly #cache: Cache | undefined;
  readonly #closing: AbortSignal;
  readonly #recordings = new WeakMap<object, Recording>();

  /** `closing` cancels the streams that are still being recorded. */
  constructor(cache: Cache | undefined, closing = new AbortController().signal) {
    this.#cache = cache;
    this.#closing = closing;
  }

  /** Runs a call's work until it has an outcome from current files. A result's `free` discards one that is not. */
  async use<T>(job: Job, work: (files: Attempt, job: Job) => Promise<T>): Promise<T> {
    const recordings = new Set<Recording>();
    const recorded = (file: SourceFile): SourceFile =>
      file.withParts((part) => (isReadOnce(part) ? this.#recordingOf(file.name, part, recordings) : part));
    const call: CallState = { cache: this.#cache, bypasses: new Map(), vouchedFor: new WeakSet(), recorded };
    try {
      return await attempts(call, job, work);
    } finally {
      for (const recording of recordings) if (--recording.users === 0 && job.signal.aborted) recording.stop();
    }
  }

  /** `used` has the recordings that the call is already a user of. */
  #recordingOf(name: SourceFile['name'], part: Part, used: Set<Recording>): Recording {
    const recording =
      this.#recordings.get(part) ?? new Recording(name, part, this.#closing, () => this.#recordings.delete(part));
    this.#recordings.set(part, recording);
    if (!used.has(recording)) recording.users++;
    used.add(recording);
    return recording;
  }
}

async function attempts<T>(call: CallState, job: Job, work: (files: Attempt, job: Job) => Promise<T>): Promise<T> {
  for (let hasSuspected = false; ; ) {
    let attempt!: Attempt;
    try {
      const result = await besideChecks(job, (job, checks) => {
        attempt = new Attempt(call, checks);
        return work(attempt, job);
      });
      const storing = Promise.all(attempt.copies.map((copy) => copy.storing));
      return await deliverAfter(abortable(job.signal, storing), result);
    } catch (error) {
      job.signal.throwIfAborted();
      if (error === OUTDATED) continue;
      if (!(error instanceof Suspicion)) throw error;
      const replaceable = await error.forgetSuspects(job.signal);
      if (hasSuspected || replaceable.length === 0 || !attempt.canBeRepeated) throw error.error;
      hasSuspected = true;
      attempt.reloadNextTime(replaceable);
    } finally {
      attempt.release();
    }
  }
}

/** One run of a call's work, through which it gets its files. */
export class Attempt {
  /** False once it has used up a stream. */
  canBeRepeated = true;
  readonly #call: CallState;
  readonly #checks: Checks;
  /** Each copy in use, with its file as the caller gave it. */
  readonly #files = new Map<Copy, SourceFile>();
  readonly #identities = new Map<SourceFile, Awaited<ReturnType<typeof identify>>>();
  readonly #releases = new Map<object, () => void>();

  constructor(call: CallState, checks: Checks) {
    this.#call = call;
    this.#checks = checks;
  }

  get copies(): Copy[] {
    return [...this.#files.keys()];
  }

  /** Loads a file for this call alone. The value is the caller's to free, and its copy is current. */
  async load<T>(file: SourceFile, job: Job, load: Loader<T>): Promise<Loaded<T>> {
    this.canBeRepeated &&= file.canBeReadAgain;
    const loaded = await loadCopy(file, this.#call.cache, this.#call.bypasses.get(file), job, load);
    this.#files.set(loaded.copy, file);
    return loaded;
  }

  /** Takes a file's value from the shelf, or else loads it there. The value stays until the attempt ends. */
  async kept<T>(shelf: Shelf<T>, given: SourceFile, job: Job, load: Loader<T>): Promise<Loaded<T>> {
    const { cache, bypasses, vouchedFor, recorded } = this.#call;
    const { id, file } = this.#identities.get(given) ?? (await identify(recorded(given), shelf.isEmpty, job));
    this.#identities.set(given, { id, file });
    const [slot, release] = shelf.lease(id);
    this.#releases.get(slot)?.();
    this.#releases.set(slot, release);

    const wasKept = slot.loaded !== undefined;
    // Another call's load may fail for a reason of its own, such as a request that stalled or an array that changed.
    for (let mayRetry = slot.loading.isRunning; !slot.loaded; ) {
      try {
        await slot.loading.join(job, async (job) => {
          slot.loaded = await loadCopy(file, cache, bypasses.get(given), job, load);
          vouchedFor.add(slot.loaded.copy);
        });
      } catch (error) {
        if (job.signal.aborted || !mayRetry) throw error;
        mayRetry = false;
      }
    }
    const { copy } = slot.loaded;
    // A download that another call began may be from before this one, so it is checked too. With no validator, that could
    // only download it again.
    if (!wasKept && !copy.downloads.every(({ hasValidator }) => hasValidator)) vouchedFor.add(copy);
    if (!this.#files.has(copy)) this.#check(copy, given);
    this.#files.set(copy, given);
    return slot.loaded;
  }

  /** Takes a file's value off the shelf, if it is there. */
  async drop<T>(shelf: Shelf<T>, given: SourceFile, job: Job): Promise<void> {
    shelf.drop((await identify(this.#call.recorded(given), false, job)).id);
  }

  /** The first bytes of a file that `kept` was given. It need not have loaded. */
  async peek(file: SourceFile, length: number, signal: AbortSignal): Promise<Uint8Array> {
    const { cache, bypasses, recorded } = this.#call;
    const [copy, opened] = await openCopy(recorded(file), cache, bypasses.get(file), signal);
    if (copy.isCached) this.#check(copy, file);
    return opened.peek(length, signal);
  }

  /** Waits until the copies so far are known to be current. It is for work that cannot be stopped once it has begun. */
  checked(): Promise<void> {
    return this.#checks.passed();
  }

  reloadNextTime(copies: Copy[]): void {
    for (const copy of copies) this.#call.bypasses.set(this.#files.get(copy) as SourceFile, 'reload');
  }

  release(): void {
    for (const release of this.#releases.values()) release();
  }

  #check(copy: Copy, given: SourceFile): void {
    const { bypasses, vouchedFor } = this.#call;
    this.#checks.add(async (signal) => {
      const isCurrent = await copy.isCurrent(!vouchedFor.has(copy), signal);
      if (isCurrent) vouchedFor.add(copy);
      else bypasses.set(given, bypasses.get(given) ?? 'no-cache');
      return isCurrent;
    });
  }
}
