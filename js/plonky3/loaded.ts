// A scheme on a device of its own, which is opened again if it is lost.

import { type ContextInfo, openDevice } from '../device.js';
import { hasCode, PrimeshadeError } from '../errors.js';
import { type RawContext, RawDevice, type RawProver, type RawScheme, RawTask } from '../generated/plonky3-glue.js';
import { SharedWork } from '../jobs.js';
import { type Job, runWithTask } from '../task.js';
import { loadWasm } from './scheme.js';

type DeviceOptions = Parameters<typeof openDevice>[1];

interface Opened {
  context: RawContext;
  info: ContextInfo;
  prover: RawProver;
  /** An object of its own, so that the wait for a loss keeps nothing else alive. */
  device: { isLost: boolean };
}

export class Loaded {
  readonly scheme: RawScheme;
  opened: Opened;
  readonly #options: DeviceOptions;
  readonly #reopening = new SharedWork();
  #isFreed = false;

  private constructor(scheme: RawScheme, options: DeviceOptions, opened: Opened) {
    [this.scheme, this.#options, this.opened] = [scheme, options, opened];
  }

  /** Takes over the scheme, even if it fails. */
  static async load(scheme: RawScheme, options: DeviceOptions, job: Job): Promise<Loaded> {
    try {
      return new Loaded(scheme, options, await open(() => scheme, options, job));
    } catch (error) {
      scheme.free();
      throw error;
    }
  }

  async prove(
    trace: Uint8Array,
    publicValues: BigUint64Array,
    verify: boolean,
    job: Job,
  ): Promise<Uint8Array<ArrayBuffer>> {
    const found = this.opened;
    while (found.device.isLost && this.opened === found) {
      await this.#reopening.join(job, false, (shared) => this.#reopen(shared));
    }
    this.#check();
    const { prover, device } = this.opened;
    try {
      const proof = await runWithTask(RawTask, job, (task) => prover.prove(trace, publicValues, verify, task));
      // The last stage does not use the device, and so does not notice a disposal.
      this.#check();
      return proof;
    } catch (error) {
      device.isLost ||= hasCode(error, 'device-lost');
      throw error;
    }
  }

  free(): void {
    this.#isFreed = true;
    close(this.opened);
    this.scheme.free();
  }

  #check(): RawScheme {
    if (this.#isFreed) throw new PrimeshadeError('disposed', 'the Stark was disposed');
    return this.scheme;
  }

  async #reopen({ signal }: Job): Promise<void> {
    const opened = await open(() => this.#check(), this.#options, { signal, report() {} });
    close(this.#isFreed ? opened : this.opened);
    this.#check();
    this.opened = opened;
  }
}

/** `scheme` is asked for once the device is there, and may throw. */
async function open(scheme: () => RawScheme, options: DeviceOptions, job: Job): Promise<Opened> {
  const [context, info] = await openDevice({ load: loadWasm, RawDevice }, options);
  try {
    const prover = await runWithTask(RawTask, job, (task) => scheme().load(context, task));
    return { context, info, prover, device: watched(context.lost()) };
  } catch (error) {
    close({ context });
    throw error;
  }
}

function watched(lost: Promise<unknown>): Opened['device'] {
  const device = { isLost: false };
  void lost.then(() => Object.assign(device, { isLost: true }));
  return device;
}

function close({ context, prover }: Pick<Opened, 'context'> & Partial<Opened>): void {
  context.dispose();
  context.free();
  prover?.free();
}
