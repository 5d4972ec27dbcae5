// Whether the GPU can take a proof, and how long that is worth waiting for.

import { abortable, timeLimited } from '../abort.js';
import { type Context, contexts } from '../context.js';
import type { DeviceManager } from '../device-manager.js';
import { type KeyShape, RawProver } from '../generated/glue.js';
import { fallbackReasonOf, manageContext } from '../managed-context.js';

/** What decides the kernels that a key needs. Its curve goes by its name in snarkjs. */
interface KeyKind {
  curve: string;
  /** If this is not known yet, the kernels that load the key are left out. */
  isPacked?: boolean | undefined;
}

const SOFTWARE_REFUSAL = 'the adapter is software, which is slower than the fallback';
/** To open a device and compile a proof's kernels. It is between a first visit's time and a second's, on a fast machine. */
const USUAL_WARM_UP_MS = 450;
const LONGEST_PAUSE_SECONDS = 3;
/** At 50 megabits a second. */
const DOWNLOADED_BYTES_PER_MS = 6250;

const nameOf = ({ curve, isPacked }: KeyKind): string => `${curve} ${isPacked}`;

/**
 * Roughly the time that snarkjs takes to load and to prove, as measured on BN254 with 4 and 16 cores. For a key that it
 * cannot read, that includes a download of the gzipped `.zkey`.
 */
function fallbackMilliseconds({ signals, rows, suitsSnarkjs }: KeyShape): number {
  const cores = globalThis.navigator?.hardwareConcurrency ?? 4;
  const download = suitsSnarkjs ? 0 : (250 * signals + 64 * rows) / DOWNLOADED_BYTES_PER_MS;
  return 300 + (signals + rows / 4) / (10 * Math.sqrt(cores)) + download;
}

export class Router {
  readonly stats: { gpuProofs: number; cpuProofs: number; fallbackReason?: string } = { gpuProofs: 0, cpuProofs: 0 };
  readonly hasFallback: boolean;
  readonly devices: DeviceManager<Context>;
  /** When each warm-up that is in progress began. */
  readonly #warmUpStarts = new Map<string, number>();
  /** The first proof by the fallback, or the longest pause for it. */
  #firstFallback: Promise<unknown> | undefined;

  constructor(given: Context | undefined, hasFallback: boolean) {
    this.hasFallback = hasFallback;
    this.devices = manageContext(given, hasFallback ? SOFTWARE_REFUSAL : undefined, (error) => this.noteFailure(error));
  }

  isReady(kind: KeyKind): boolean {
    return this.devices.isReady(nameOf(kind));
  }

  /** Whether the device is open, and at work on these kernels. */
  isCompiling(kind: KeyKind): boolean {
    return this.devices.current !== undefined && this.#warmUpStarts.has(nameOf(kind));
  }

  /** Compiles the kernels, on a new device if the last was lost, and says whether they are then ready. It never rejects. */
  warmUp(kind: KeyKind): Promise<boolean> {
    const name = nameOf(kind);
    if (!this.#warmUpStarts.has(name)) this.#warmUpStarts.set(name, performance.now());
    const wasOpen = this.devices.current !== undefined;
    const warming = this.devices.warmUp(name, (gpu) => {
      const compile = () => RawProver.warmUp(contexts.of(gpu), kind.curve, kind.isPacked);
      // A proof that went to the fallback before the device opened is a short one, and compiling would slow it by half.
      return wasOpen || !this.#firstFallback ? compile() : this.#firstFallback.then(compile);
    });
    return warming.finally(() => this.#warmUpStarts.delete(name));
  }

  noteFallback(proving: Promise<unknown>): void {
    this.#firstFallback ??= timeLimited(LONGEST_PAUSE_SECONDS, proving).catch(() => {});
  }

  /**
   * Waits for a key's kernels for as long as that is likely to be quicker than the fallback, and says whether they are ready.
   *
   * Nothing tells how long a compilation has left. So it is expected to end at the usual time, or else to go on for as long
   * again as it has taken. Starting the fallback sooner has a price, since it takes every core and cannot be stopped.
   */
  async waitForKernels(key: KeyShape, signal: AbortSignal): Promise<boolean> {
    const warming = this.warmUp(key);
    if (this.isReady(key)) return true;
    const [elapsed, rival] = [
      performance.now() - (this.#warmUpStarts.get(nameOf(key)) ?? 0),
      fallbackMilliseconds(key),
    ];
    let timer: ReturnType<typeof setTimeout> | undefined;
    const impatience = new Promise<false>((resolve) => {
      timer = setTimeout(resolve, USUAL_WARM_UP_MS - elapsed > rival ? 0 : Math.max(0, rival - elapsed), false);
    });
    return abortable(signal, Promise.race([warming, impatience])).finally(() => clearTimeout(timer));
  }

  noteFailure(error: unknown): void {
    if (this.hasFallback) this.stats.fallbackReason = fallbackReasonOf(error);
  }
}
