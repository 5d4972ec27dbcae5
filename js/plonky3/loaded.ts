// A scheme on a device of its own, which is opened again if it is lost.

import { abortable } from '../abort.js';
import { type ContextInfo, openDevice } from '../device.js';
import { DeviceManager, type ManagedDevice } from '../device-manager.js';
import { PrimeshadeError } from '../errors.js';
import { type RawContext, RawDevice, type RawProver, RawTask } from '../generated/plonky3-glue.js';
import { type Job, runWithTask } from '../task.js';
import { loadWasm, type Scheme } from './scheme.js';

type DeviceOptions = Parameters<typeof openDevice>[1];

/** A device with the scheme's prover on it. */
interface ProvingDevice extends ManagedDevice {
  context: RawContext;
  info: ContextInfo;
  prover: RawProver;
}

export class Loaded {
  readonly scheme: Scheme;
  readonly #devices: DeviceManager<ProvingDevice>;
  #isFreed = false;

  private constructor(scheme: Scheme, options: DeviceOptions, first: ProvingDevice) {
    const reopen = () => open(() => this.#check(), options, { signal: new AbortController().signal, report() {} });
    this.scheme = scheme;
    // Each loss rejects a proof, and the caller decides whether to try another. So reopening needs no bound of its own.
    this.#devices = new DeviceManager(first, { reopen, mostReopenings: Infinity });
  }

  /** Takes over the scheme, even if it fails. */
  static async load(scheme: Scheme, options: DeviceOptions, job: Job): Promise<Loaded> {
    try {
      return new Loaded(scheme, options, await open(() => scheme, options, job));
    } catch (error) {
      scheme.free();
      throw error;
    }
  }

  /** The last one that opened. */
  get device(): ProvingDevice {
    return this.#devices.latest as ProvingDevice;
  }

  async prove(
    traces: Uint8Array[],
    publicValues: BigUint64Array[],
    verify: boolean,
    job: Job,
  ): Promise<Uint8Array<ArrayBuffer>> {
    const { prover } = this.#devices.current ?? (await abortable(job.signal, this.#devices.open()));
    this.#check();
    const proof = await runWithTask(RawTask, job, (task) => prover.prove(traces, publicValues, verify, task));
    // The last stage does not use the device, and so does not notice a disposal.
    this.#check();
    return proof;
  }

  free(): void {
    this.#isFreed = true;
    this.#devices.close();
    this.scheme.free();
  }

  #check(): Scheme {
    if (this.#isFreed) throw new PrimeshadeError('disposed', 'the Stark was disposed');
    return this.scheme;
  }
}

/** `scheme` is asked for once the device is there, and may throw. */
async function open(scheme: () => Scheme, options: DeviceOptions, job: Job): Promise<ProvingDevice> {
  const [context, info] = await openDevice({ load: loadWasm, RawDevice }, options);
  let prover: RawProver | undefined;
  const dispose = (): void => {
    context.dispose();
    context.free();
    prover?.free();
  };
  try {
    prover = await runWithTask(RawTask, job, (task) => scheme().raw.load(context, task));
    return { context, info, prover, lost: context.lost(), dispose };
  } catch (error) {
    dispose();
    throw error;
  }
}
