// The benchmark's side in the browser.

import { createContext } from 'primeshade';
import type { Row } from '../harness/measure.js';
import { coldStarkMachine, starkMachine, starkVerifier } from './batch-stark.js';
import { coldProduct } from './cold.js';
import { bytewise, elementwise } from './elementwise.js';
import { extensions } from './extensions.js';
import { circuits, hookSizes, manyPublicSignals, synthetic } from './groth16.js';
import { download, email, fromInputs } from './groth16-sources.js';
import type { Group, Settings } from './group.js';
import { coldKzg, kzg } from './kzg.js';
import { latency } from './latency.js';
import { bn254Msm, coldMsm, otherMsm } from './msm.js';
import { points } from './points.js';
import { polynomials } from './polynomials.js';
import { coldCommit, stark } from './stark.js';
import { babybear, bn254, coldBn254, coldGoldilocks, goldilocks, koalabear } from './transforms.js';
import { coldStark, plonky3InWasm, starkBudgets, starkHeights, wholeStark } from './whole-stark.js';

const GROUPS: Record<string, Group> = {
  latency,
  'ntt-goldilocks': goldilocks,
  'ntt-babybear': babybear,
  'ntt-koalabear': koalabear,
  'ntt-bn254': bn254,
  elementwise,
  'polynomials-bn254': polynomials('bn254.fr', 22, 'ntt'),
  'polynomials-goldilocks': polynomials('goldilocks', 24, 'copy'),
  'polynomials-koalabear': polynomials('koalabear', 24, 'copy'),
  extensions,
  bytewise,
  'msm-bn254-g1': bn254Msm,
  'msm-bn254-g2': otherMsm('bn254', 'g2'),
  'msm-bls12_381-g1': otherMsm('bls12_381', 'g1'),
  points,
  'groth16-circuits': circuits,
  'groth16-inputs': fromInputs,
  'groth16-email': email,
  'groth16-download': download,
  'groth16-synthetic': synthetic,
  'groth16-public-signals': manyPublicSignals,
  'groth16-hook': hookSizes,
  kzg,
  'stark-goldilocks': stark('goldilocks'),
  'stark-babybear': stark('babybear'),
  'stark-koalabear': stark('koalabear'),
  'stark-lanes': wholeStark('lanes'),
  'stark-keccak': wholeStark('keccak'),
  'stark-heights': starkHeights,
  'stark-budgets': starkBudgets,
  'stark-machine': starkMachine,
  'stark-verifier': starkVerifier,
  'stark-wasm-lanes': plonky3InWasm('lanes'),
  'stark-wasm-keccak': plonky3InWasm('keccak'),
  'cold-goldilocks': coldGoldilocks,
  'cold-bn254': coldBn254,
  'cold-bls12_381': coldProduct('bls12_381.fp'),
  'cold-msm-bn254': coldMsm('bn254', 2 ** 20),
  'cold-msm-bls12_381': coldMsm('bls12_381', 2 ** 16),
  'cold-commit': coldCommit,
  'cold-kzg': coldKzg,
  'cold-stark-lanes': coldStark('lanes'),
  'cold-stark-keccak': coldStark('keccak'),
  'cold-stark-machine': coldStarkMachine,
};

export async function describe(): Promise<{ device: string; software: boolean; groups: string[] }> {
  using gpu = await createContext();
  const { vendor, architecture, software } = gpu.info;
  return { device: `${vendor} ${architecture}`.trim(), software, groups: Object.keys(GROUPS) };
}

export async function run(group: string, settings: Settings): Promise<Row[]> {
  const rows: Row[] = [];
  for await (const row of GROUPS[group]?.(settings) ?? []) rows.push(row);
  return rows;
}
