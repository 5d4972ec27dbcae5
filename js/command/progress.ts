// A long call's progress, as a bar on a terminal. Anywhere else it shows nothing.

import type { TaskOptions } from '../task.js';
import { SingleBar } from './libraries.js';

export async function withProgressBar<T>(work: (options: TaskOptions) => Promise<T>): Promise<T> {
  // With line wrapping left on and the cursor left visible, an interrupt has nothing to put back.
  const bar = new SingleBar({
    format: '{bar} {percentage}% {stage}',
    barsize: 30,
    clearOnComplete: true,
    linewrap: true,
  });
  bar.start(1, 0, { stage: '' });
  try {
    return await work({ onProgress: ({ stage, fraction }) => bar.update(fraction, { stage }) });
  } finally {
    bar.stop();
  }
}
