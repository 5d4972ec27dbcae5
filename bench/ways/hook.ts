import { accelerate } from 'primeshade/snarkjs';
import { prove as withSnarkjs } from './snarkjs.js';
import type { Way } from './way.js';

export const prove: Way = (request) => {
  void accelerate();
  return withSnarkjs(request);
};
