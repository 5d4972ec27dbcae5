// A device that is opened, warmed up, and opened again after it is lost. It knows nothing of what runs there.

import { PrimeshadeError } from './errors.js';

/** What a manager needs of a device. */
export interface ManagedDevice {
  /** Resolves with the error that ends it. */
  readonly lost: Promise<unknown>;
  dispose(): void;
}

export interface ManagerOptions<Device> {
  /** Opens another device. Without it the first is the caller's own, and is neither replaced nor disposed of. */
  reopen?: (() => Promise<Device>) | undefined;
  /** How often it may do that within any ten minutes. */
  mostReopenings?: number;
  /** Gets each reason that the GPU cannot be used: a failure to open or to compile, or a loss. */
  onFailure?(error: unknown): void;
}

/**
 * Work that resets the GPU would otherwise do so again and again. A device that is lost now and then, as when a laptop
 * sleeps, never reaches this bound.
 */
const MOST_REOPENINGS = 3;
const REOPENING_WINDOW_MS = 10 * 60_000;

export class DeviceManager<Device extends ManagedDevice> {
  /** The last device that opened, even if it has been lost since. */
  latest: Device | undefined;
  readonly #options: ManagerOptions<Device>;
  /** It has rejected in every state but `opening` and `open`. */
  #device!: Promise<Device>;
  /** `unavailable` is for a first device that did not open. There is then no point in asking again. */
  #state: 'opening' | 'open' | 'lost' | 'unavailable' | 'closed' = 'opening';
  #reopeningTimes: number[] = [];
  /** Each group of kernels on the present device: `true` once it is ready, and until then its compilation. */
  #kernels = new Map<string, true | Promise<boolean>>();

  constructor(first: Device | Promise<Device>, options: ManagerOptions<Device> = {}) {
    this.#options = options;
    if (first instanceof Promise) this.#await(first, 'unavailable');
    else this.#device = Promise.resolve(this.#adopt(first));
  }

  /** The device, if it is open and has not been lost. */
  get current(): Device | undefined {
    return this.#state === 'open' ? this.latest : undefined;
  }

  /** Whether it is known that there will never be a device. */
  get isUnavailable(): boolean {
    return this.#state === 'unavailable';
  }

  /** Gives the device once it is open. If it was lost, this opens another, or else rejects with the loss. */
  open(): Promise<Device> {
    const { reopen, mostReopenings = MOST_REOPENINGS } = this.#options;
    if (this.#state !== 'lost' || !reopen) return this.#device;
    this.#reopeningTimes = this.#reopeningTimes.filter((time) => Date.now() - time < REOPENING_WINDOW_MS);
    if (this.#reopeningTimes.length < mostReopenings) {
      this.#reopeningTimes.push(Date.now());
      this.#await(reopen(), 'lost');
    }
    return this.#device;
  }

  /** Whether work that needs these kernels could go to the GPU now, with no wait. */
  isReady(kernels: string): boolean {
    return this.#kernels.get(kernels) === true;
  }

  /**
   * Has `compile` make a group of kernels, once for each device, and says whether they are then ready. It never rejects.
   * If the device is open and `compile` gives nothing to wait for, they are ready before this returns.
   */
  async warmUp(kernels: string, compile: (device: Device) => Promise<unknown> | undefined): Promise<boolean> {
    const groups = this.#kernels;
    const known = groups.get(kernels);
    if (known) return known;
    const make = async (): Promise<boolean> => {
      const compiling = compile(this.current ?? (await this.open()));
      if (compiling) await compiling;
      groups.set(kernels, true);
      return this.isReady(kernels);
    };
    const making = make().catch((error) => {
      // The cause may pass, as a want of memory does. A context remembers one that cannot.
      groups.delete(kernels);
      this.#report(error);
      return false;
    });
    if (!groups.has(kernels)) groups.set(kernels, making);
    return making;
  }

  /** Disposes of the manager's own device, now or as soon as it opens. */
  close(): void {
    if (this.#state === 'closed') return;
    if (this.latest) this.#dispose(this.latest);
    this.#end('closed', closed());
  }

  #await(opening: Promise<Device>, stateIfItFails: 'lost' | 'unavailable'): void {
    this.#state = 'opening';
    this.#device = opening.then((device) => this.#adopt(device));
    this.#device.catch((error) => {
      if (this.#state !== 'closed') this.#state = stateIfItFails;
      this.#report(error);
    });
  }

  #adopt(device: Device): Device {
    if (this.#state === 'closed') {
      this.#dispose(device);
      throw closed();
    }
    if (this.latest) this.#dispose(this.latest);
    [this.latest, this.#state] = [device, 'open'];
    DeviceManager.#watch(device.lost, new WeakRef(this));
    return device;
  }

  /** The wasm holds `lost` for as long as the device lives. So this must keep neither the manager nor the device alive. */
  static #watch<Device extends ManagedDevice>(lost: Promise<unknown>, reference: WeakRef<DeviceManager<Device>>): void {
    void lost.then((error) => {
      const manager = reference.deref();
      if (!manager || manager.#state === 'closed') return;
      manager.#end('lost', error);
      manager.#report(error);
    });
  }

  #end(state: 'lost' | 'closed', error: unknown): void {
    [this.#state, this.#kernels, this.#device] = [state, new Map(), Promise.reject(error)];
    this.#device.catch(() => {});
  }

  #dispose(device: Device): void {
    if (this.#options.reopen) device.dispose();
  }

  #report(error: unknown): void {
    if (this.#state !== 'closed') this.#options.onFailure?.(error);
  }
}

const closed = (): PrimeshadeError => new PrimeshadeError('disposed', 'the device was disposed');
