// Stopping work, and freeing what it has made.

/** Calls `react` with the reason once the signal is aborted, which may be now. Gives a way to stop listening. */
export function onAbort(signal: AbortSignal, react: (reason: unknown) => void): () => void {
  const listener = (): void => react(signal.reason);
  signal.addEventListener('abort', listener);
  if (signal.aborted) listener();
  return () => signal.removeEventListener('abort', listener);
}

/** Stops waiting for work that cannot itself be stopped. */
export function abortable<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject).finally(onAbort(signal, reject));
  });
}

/** Gives the work a controller that is aborted with the signal, and in any case once the work ends. */
export async function withController<T>(
  signal: AbortSignal,
  work: (controller: AbortController) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const unlink = onAbort(signal, (reason) => controller.abort(reason));
  try {
    return await work(controller);
  } finally {
    unlink();
    controller.abort();
  }
}

/** Frees a result that nobody will get, if it holds anything. */
export function discard(result: unknown): void {
  (result as { free?(): void } | undefined)?.free?.();
}
