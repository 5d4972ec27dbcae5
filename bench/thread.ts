// Waiting, and watching the page's thread.

const TICK_MS = 10;

export const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Gives a function that stops watching, and says how long the thread was held. A gap between a timer's ticks may be several
 * tasks, so it also counts the single tasks of over 50 ms. Only Chromium reports those.
 */
export function watchThread(): () => Promise<string> {
  let [last, longest, longTasks] = [performance.now(), 0, 0];
  const timer = setInterval(() => {
    [longest, last] = [Math.max(longest, performance.now() - last), performance.now()];
  }, TICK_MS);
  const observer = new PerformanceObserver((tasks) => {
    longTasks += tasks.getEntries().length;
  });
  const seesTasks = PerformanceObserver.supportedEntryTypes.includes('longtask');
  if (seesTasks) observer.observe({ type: 'longtask' });
  return async () => {
    // The task that is running now has to end first.
    await sleep(2 * TICK_MS);
    clearInterval(timer);
    longTasks += observer.takeRecords().length;
    observer.disconnect();
    return `longest gap ${Math.round(longest)}${seesTasks ? `, ${longTasks} long tasks` : ''}`;
  };
}
