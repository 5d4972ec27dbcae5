import { assert } from 'chai';
import { fflonk, groth16, plonk, zKey } from 'snarkjs';

export async function assertVerifies(key, { proof, publicSignals }, system = 'groth16') {
  assert.isTrue(
    await { groth16, plonk, fflonk }[system].verify(await zKey.exportVerificationKey(key), publicSignals, proof),
  );
}
