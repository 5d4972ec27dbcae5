// Waiting, and watching the page's thread.

const TICK_MS = 10;

export const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Gives a function that stops watching, and tells the longest gap between a timer's ticks. No task was longer than that. */
export function watchThread(): () => Promise<string> {
  let [last, longest] = [performance.now(), 0];
  const timer = setInterval(() => {
    [longest, last] = [Math.max(longest, performance.now() - last), performance.now()];
  }, TICK_MS);
  return async () => {
    // The task that is running now has to end first.
    await sleep(2 * TICK_MS);
    clearInterval(timer);
    return `longest gap ${Math.round(longest)}`;
  };
}
