/** What a {@link Recent} holds. */
export interface Kept {
  /** Whether nothing has been loaded into it, so that it is not worth a place. */
  readonly isEmpty: boolean;
  free(): void;
}

/** A value that is not freed before this is. */
export interface Lease<T> {
  value: T;
  /** Makes the next lease of this id get a new value. */
  forget(): void;
  free(): void;
}

/** The most recently used values, up to a count. One that is in use stays past that count. */
export class Recent<T extends Kept> {
  readonly #most: number;
  readonly #make: () => T;
  /** Least recently used first. */
  readonly #entries = new Map<unknown, { value: T; leases: number }>();

  constructor(most: number, make: () => T) {
    this.#most = most;
    this.#make = make;
  }

  lease(id: unknown): Lease<T> {
    const entry = this.#entries.get(id) ?? { value: this.#make(), leases: 0 };
    this.#entries.delete(id);
    this.#entries.set(id, entry);
    entry.leases++;
    const forget = (): void => {
      if (this.#entries.get(id) === entry) this.#entries.delete(id);
    };
    const free = (): void => {
      if (--entry.leases > 0) return;
      if (entry.value.isEmpty) forget();
      if (this.#entries.get(id) !== entry) entry.value.free();
      this.trim(this.#most);
    };
    return { value: entry.value, forget, free };
  }

  /** Frees the oldest values that are not in use until so many are left, and says whether there were any. */
  trim(most: number): boolean {
    const loaded = [...this.#entries].filter(([, { value }]) => !value.isEmpty);
    const oldest = loaded.slice(0, Math.max(0, loaded.length - most)).filter(([, { leases }]) => leases === 0);
    for (const [id, { value }] of oldest) {
      this.#entries.delete(id);
      value.free();
    }
    return oldest.length > 0;
  }

  /** Frees every value, or leaves that to its last lease. */
  clear(): void {
    this.trim(0);
    this.#entries.clear();
  }
}
