// The worker's context, which its jobs share.

import { type Context, createContext } from 'primeshade';

let opening: Promise<Context> | undefined;

/** After the device is lost, this opens another. */
export function openGpu(): Promise<Context> {
  opening ??= createContext().then((gpu) => {
    void gpu.lost.then(() => (opening = undefined));
    return gpu;
  });
  return opening;
}
