// Keeps one piece of fetched data up to date, and knows when that fails.

/** The minimum time between two fetches of the same data. Active sessions can change many times a second. */
const THROTTLE_MS = 250;
const MAX_RETRY_MS = 4000;
/** A fetch that takes this long counts as failing until it ends. */
const STALLED_MS = 15_000;

/**
 * Runs a job on request. Runs never overlap: any number of requests during a run cause one more run afterwards. A run
 * that fails is repeated until one succeeds.
 */
export class Refresher {
  /** Whether the data may be out of date, because the last run failed or the current one is stalled. */
  failing = false;
  #job;
  #onChange;
  #running = false;
  #requested = false;
  #closed = false;
  #hasSucceeded = false;
  #retryMs = THROTTLE_MS;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retryTimer;

  /**
   * @param {() => Promise<unknown>} job
   * @param {() => void} onChange Called after each run, and when one stalls.
   */
  constructor(job, onChange) {
    this.#job = job;
    this.#onChange = onChange;
  }

  request = async () => {
    this.#requested = true;
    if (this.#running) return;
    this.#running = true;
    clearTimeout(this.#retryTimer);
    while (this.#requested && !this.#closed) {
      this.#requested = false;
      await this.#run();
      await new Promise((done) => setTimeout(done, THROTTLE_MS));
    }
    this.#running = false;
    this.#retryMs = this.failing ? Math.min(MAX_RETRY_MS, this.#retryMs * 2) : THROTTLE_MS;
    if (this.failing && !this.#closed) this.#retryTimer = setTimeout(this.request, this.#retryMs);
  };

  close() {
    this.#closed = true;
    clearTimeout(this.#retryTimer);
  }

  async #run() {
    // The first answer may be slow for a good reason: the host is still reading a large home.
    const stallTimer = this.#hasSucceeded ? setTimeout(() => this.#report(true), STALLED_MS) : undefined;
    const succeeded = await this.#job().then(
      () => true,
      () => false,
    );
    clearTimeout(stallTimer);
    this.#hasSucceeded ||= succeeded;
    this.#report(!succeeded);
  }

  /** @param {boolean} failing */
  #report(failing) {
    this.failing = failing;
    // A listener that throws must not end the loop.
    if (!this.#closed) queueMicrotask(this.#onChange);
  }
}
