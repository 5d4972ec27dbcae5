/// <reference lib="esnext.disposable" preserve="true" />

import { flag, optionsOf } from './arguments.js';
import { type Data, fileBytes } from './arrays.js';
import { type Context, contexts } from './context.js';
import { RawProver } from './generated/glue.js';
import { Handles } from './handles.js';
import { runTask, TASK_KEYS, type TaskOptions } from './task.js';

/** A proof in snarkjs's JSON form: projective points, in decimal. */
export interface Proof {
  pi_a: string[];
  pi_b: string[][];
  pi_c: string[];
  protocol: 'groth16';
  curve: 'bn128' | 'bls12381';
}

/** Whether a proof is verified before it is returned. */
export interface ProveOptions extends TaskOptions {
  /** The default is true. With false, a witness that breaks a constraint gives an invalid proof. */
  verify?: boolean | undefined;
}

const provers = new Handles<RawProver>('Prover');

/** A Groth16 proving key on the GPU. */
class Prover {
  /** @internal */
  constructor(raw: RawProver) {
    provers.adopt(this, raw);
  }

  /** Proves the witness in a `.wtns` file, with fresh blinding from the platform's secure generator. */
  async prove(wtns: Data | ArrayBuffer, options?: ProveOptions): Promise<{ proof: Proof; publicSignals: string[] }> {
    const given = optionsOf(options, ['verify', ...TASK_KEYS]);
    const { verify = true } = given;
    const [curve, ...values] = await runTask(given, (task) =>
      provers.of(this).prove(fileBytes('wtns', wtns), flag('verify', verify), task),
    );
    const pi_a = projective(values.slice(0, 2));
    const pi_b = projective(values.slice(2, 6));
    const pi_c = projective(values.slice(6, 8));
    return {
      proof: { pi_a: pi_a.flat(), pi_b, pi_c: pi_c.flat(), protocol: 'groth16', curve: curve as Proof['curve'] },
      publicSignals: values.slice(8),
    };
  }

  /** Frees the key's memory, once any proofs in progress have finished. */
  dispose(): void {
    provers.release(this);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

export type { Prover };

/** x, y and z from the parts of affine x and y. */
function projective(parts: string[]): string[][] {
  const [x, y] = [parts.slice(0, parts.length / 2), parts.slice(parts.length / 2)];
  const one = x.map((_, index) => (index === 0 ? '1' : '0'));
  return parts.every((part) => part === '0') ? [x, one, y] : [x, y, one];
}

/** Reads a snarkjs Groth16 `.zkey` file, checks it, and keeps its bases and coefficients on the GPU. */
export async function loadProver(gpu: Context, zkey: Data | ArrayBuffer, options?: TaskOptions): Promise<Prover> {
  const context = contexts.of(gpu, 'gpu');
  const raw = await runTask(optionsOf(options, TASK_KEYS), (task) =>
    RawProver.load(context, fileBytes('zkey', zkey), task),
  );
  return new Prover(raw);
}
