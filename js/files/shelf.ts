// What has been loaded from files, kept for later calls.

import { discard } from '../abort.js';
import { SharedWork } from '../jobs.js';
import type { Loaded } from './copy.js';

/** The place of one file on a shelf. */
export class Slot<T> {
  loaded: Loaded<T> | undefined;
  /** Calls that overlap share one load. */
  readonly loading = new SharedWork();
  leases = 0;

  get isRetired(): boolean {
    return this.loaded?.copy.isRetired === true;
  }
}

/** The values that were used last, up to a count. One that is in use stays past that count. */
export class Shelf<T> {
  readonly #most: number;
  /** Least recently used first. */
  readonly #slots = new Map<string | symbol, Slot<T>>();

  constructor(most: number) {
    this.#most = most;
  }

  get isEmpty(): boolean {
    return this.#slots.size === 0;
  }

  /** A file's slot, which may be empty, and a way to give it back. Its value is not freed before that. */
  lease(id: string | symbol): [Slot<T>, () => void] {
    const found = this.#slots.get(id);
    const slot = found && !found.isRetired ? found : new Slot<T>();
    if (found === slot) this.#slots.delete(id);
    else this.drop(id);
    this.#slots.set(id, slot);
    slot.leases++;
    const release = (): void => {
      if (--slot.leases > 0) return;
      // No later call can have the same symbol.
      const isWorthKeeping = slot.loaded && !slot.isRetired && typeof id === 'string';
      if (!isWorthKeeping && this.#slots.get(id) === slot) this.#slots.delete(id);
      if (this.#slots.get(id) !== slot) discard(slot.loaded?.value);
      this.trim(this.#most);
    };
    return [slot, release];
  }

  /** Frees a file's value, or leaves that to its last lease. */
  drop(id: string | symbol): void {
    const slot = this.#slots.get(id);
    this.#slots.delete(id);
    if (slot?.leases === 0) discard(slot.loaded?.value);
  }

  /** Of all but the newest `most` values, frees those that are not in use. Says whether there were any. */
  trim(most: number): boolean {
    const full = [...this.#slots].filter(([, { loaded }]) => loaded);
    const oldest = full.slice(0, Math.max(0, full.length - most)).filter(([, { leases }]) => leases === 0);
    for (const [id] of oldest) this.drop(id);
    return oldest.length > 0;
  }

  /** Frees every value, or leaves that to its last lease. */
  clear(): void {
    this.trim(0);
    this.#slots.clear();
  }
}
