import { invalid, tagOf } from './arguments.js';
import { PrimeshadeError } from './errors.js';

/**
 * The wasm objects behind one public class, out of users' reach. One whose owner is collected is
 * freed by the glue's finalizer.
 */
export class Handles<Raw extends { free(): void }> {
  readonly #noun: string;
  readonly #raws = new WeakMap<object, Raw | 'disposed'>();

  constructor(noun: string) {
    this.#noun = noun;
  }

  adopt(owner: object, raw: Raw): void {
    this.#raws.set(owner, raw);
    // Names the object in messages. Vue also leaves a tagged object out of its reactive proxies.
    Object.defineProperty(owner, Symbol.toStringTag, { value: this.#noun });
  }

  owns(value: unknown): boolean {
    return this.#raws.has(value as object);
  }

  /** Fails unless the value is a live object of this class. */
  of(value: unknown, name = 'this'): Raw {
    const raw = this.#raws.get(value as object);
    if (raw === undefined) {
      const isLookalike = tagOf(value) === this.#noun;
      const itself = 'the original, and not a proxy or one from another copy of the package';
      throw invalid(name, value, isLookalike ? itself : `a ${this.#noun}`);
    }
    if (raw !== 'disposed') return raw;
    throw new PrimeshadeError('disposed', `${name === 'this' ? `the ${this.#noun}` : name} was disposed`);
  }

  /** Frees the wasm object. Doing so again does nothing. */
  release(owner: object): void {
    if (this.#raws.get(owner) === 'disposed') return;
    this.of(owner).free();
    this.#raws.set(owner, 'disposed');
  }
}
