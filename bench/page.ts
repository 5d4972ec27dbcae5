// The benchmark's side in the browser.

import { createContext } from 'primeshade';
import { coldProduct, coldTransform } from './cold.js';
import { bytewise, elementwise } from './elementwise.js';
import type { Group, Row, Settings } from './measure.js';
import { bn254, goldilocks } from './transforms.js';

const GROUPS: Record<string, Group> = {
  'ntt-goldilocks': goldilocks,
  'ntt-bn254': bn254,
  elementwise,
  bytewise,
  'cold-goldilocks': coldTransform('goldilocks'),
  'cold-bn254': coldTransform('bn254.fr'),
  'cold-bls12_381': coldProduct('bls12_381.fp'),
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
