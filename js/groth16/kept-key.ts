// A key that `createGroth16` keeps between proofs.

import { type Context, contexts } from '../context.js';
import { type VerificationKey, verificationKeyJson } from '../formats/groth16-json.js';
import { type KeyShape, RawKey, type RawProver } from '../generated/glue.js';
import { SharedWork } from '../jobs.js';
import type { Job } from '../task.js';
import { uploadKey } from './load.js';

/** One reading of a key's file. It is on the GPU, or in the host's memory for as long as proofs go to the fallback. */
export class KeptKey {
  readonly header: RawKey;
  readonly shape: KeyShape;
  /** The whole file, which the fallback needs. */
  bytes: Uint8Array | undefined;
  #onGpu: { gpu: Context; prover: RawProver } | undefined;
  #verificationKey: VerificationKey | undefined;
  readonly #uploading = new SharedWork();

  private constructor(header: RawKey) {
    this.header = header;
    this.shape = header.shape();
  }

  static inMemory(bytes: Uint8Array): KeptKey {
    return Object.assign(new KeptKey(RawKey.parse(bytes)), { bytes });
  }

  static onGpu(gpu: Context, prover: RawProver): KeptKey {
    const key = new KeptKey(prover.key());
    key.#onGpu = { gpu, prover };
    return key;
  }

  get verificationKey(): VerificationKey {
    this.#verificationKey ??= verificationKeyJson(this.header.verificationKey());
    return this.#verificationKey;
  }

  /** Uploads its bytes if it is not on that context yet. It gives nothing if it has none. */
  async proverOn(gpu: Context, job: Job): Promise<RawProver | undefined> {
    while (this.#onGpu?.gpu !== gpu) {
      const { bytes } = this;
      if (!bytes) return undefined;
      await this.#uploading.join(job, async (job) => {
        const prover = await uploadKey(contexts.of(gpu), bytes, job);
        this.#onGpu?.prover.free();
        this.#onGpu = { gpu, prover };
      });
    }
    return this.#onGpu.prover;
  }

  free(): void {
    this.header.free();
    this.#onGpu?.prover.free();
  }
}
