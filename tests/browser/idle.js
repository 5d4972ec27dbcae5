// Work can outlast the call that starts it: a large MSM's affine additions compile and run their self-test later, and so
// do a key's tables. Spies and faults are on the prototypes, so they would catch that work in the next case.

/** Runs in the page, before any context is made, and defines `untilGpuIsIdle` there. It can use nothing outside itself. */
export function trackGpuWork() {
  const pending = new Set();
  const WAITS = [
    [GPUDevice, 'createComputePipelineAsync'],
    [GPUDevice, 'popErrorScope'],
    [GPUBuffer, 'mapAsync'],
  ];
  for (const [{ prototype }, name] of WAITS) {
    const original = prototype[name];
    prototype[name] = function (...args) {
      const wait = original.apply(this, args);
      pending.add(wait);
      // A rejection that the caller ignores stays unhandled.
      return wait.finally(() => pending.delete(wait));
    };
  }
  globalThis.untilGpuIsIdle = async () => {
    do {
      await Promise.allSettled(pending);
      // Work goes from one wait to its next in microtasks, which all come before a timer.
      await new Promise((resolve) => setTimeout(resolve));
    } while (pending.size > 0);
  };
}
