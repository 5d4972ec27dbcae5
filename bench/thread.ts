// Waiting, and watching the page's thread.

const TICK_MS = 10;

export const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Gives a function that stops watching, and tells the longest gap between a timer's ticks. */
export function watchThread(): () => number {
  let [last, longest] = [performance.now(), 0];
  const tick = (): number => {
    [longest, last] = [Math.max(longest, performance.now() - last), performance.now()];
    return longest;
  };
  const timer = setInterval(tick, TICK_MS);
  return () => {
    clearInterval(timer);
    return tick();
  };
}
