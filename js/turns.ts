// Long runs of work that would otherwise be one task, and hold up the page.

/** In milliseconds. */
const LONGEST_TURN = 15;

/** Resolves in a task of its own. A timer would do, but one in a hidden tab waits for a second. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(undefined);
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
  });
}

export class Turns {
  #start = performance.now();

  /** Gives a promise to wait for if the turn has lasted long enough, and otherwise nothing. */
  pause(): Promise<void> | undefined {
    if (performance.now() - this.#start < LONGEST_TURN) return undefined;
    return nextTask().then(() => {
      this.#start = performance.now();
    });
  }
}
