// Loads the usage report and the sessions of one of its rows. All requests share one scan of the home, which the host
// keeps, so only new work in the sessions causes another.

/** @import { Client, UsageGrouping } from '/client/client.js' */
/** @import { UsageReport, UsageSessions } from '/types/model.js' */
import { HostError } from '/client/index.js';
import { LatestRequest } from '../latest-request.js';

/** @typedef {{ since?: string, until?: string }} Times */
/** @typedef {{ by?: UsageGrouping, group?: string, order: 'cost' | 'tokens' }} Row */

const PAGE_SIZE = 30;
/** The most sessions that the host lists at once. */
export const MAX_SESSIONS = 1000;
const MAX_AGE_SECONDS = 600;
/** While sessions are at work, the pause between two scans is this many times as long as a scan. */
const PAUSE_PER_SCAN = 20;
const MIN_PAUSE_MS = 5000;

export class UsageStore {
  onChange = () => {};
  /** @type {LatestRequest<{ times: string, report: UsageReport }>} */
  report = new LatestRequest(() => this.onChange());
  /** @type {LatestRequest<{ row: string, page: UsageSessions }>} */
  sessions = new LatestRequest(() => this.onChange());
  /** @type {string | undefined} The browser's time zone. If the host does not know its name, the host's own is used. */
  zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  /** @type {Map<string, number>} The scroll positions, for a return from a session. */
  scrolled = new Map();
  #client;
  /** The number of the scan that is wanted, and of the last that has arrived. */
  #wantedScan = 1;
  #arrivedScan = 0;
  #nextScanAt = 0;
  /** @type {string | undefined} */
  #activity;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #row = '';
  #limit = PAGE_SIZE;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /**
   * Returns the report, which is still the last one while another time range loads.
   * @param {Times} times
   */
  loadReport(times) {
    const scan = this.#wantedScan;
    this.report.run([times, scan], async (signal) => {
      const began = Date.now();
      const isNewScan = scan !== this.#arrivedScan;
      const report = await this.#fetchReport({ ...times, maxAge: isNewScan ? 0 : MAX_AGE_SECONDS }, signal);
      if (isNewScan) this.#nextScanAt = Date.now() + Math.max(MIN_PAUSE_MS, PAUSE_PER_SCAN * (Date.now() - began));
      this.#arrivedScan = scan;
      return { times: JSON.stringify(times), report };
    });
    const { value } = this.report;
    return { report: value?.report, outdated: value?.times !== JSON.stringify(times) };
  }

  /**
   * Returns the sessions of a row once they have arrived.
   * @param {Times} times
   * @param {Row} chosen
   */
  loadSessions(times, chosen) {
    const row = JSON.stringify([times, chosen]);
    if (row !== this.#row) {
      this.#row = row;
      this.#limit = PAGE_SIZE;
      this.scrolled.delete('sessions');
    }
    // Wait for the report, so that the parts come from the same scan as the figure.
    if (!this.report.loading) {
      const query = { ...times, ...chosen, tz: this.zone, limit: this.#limit, maxAge: MAX_AGE_SECONDS };
      this.sessions.run([query, this.#arrivedScan], async (signal) => ({
        row,
        page: await this.#client.usageSessions(query, { signal }),
      }));
    }
    return this.sessions.value?.row === row ? this.sessions.value.page : undefined;
  }

  showMoreSessions() {
    this.#limit = Math.min(2 * this.#limit, MAX_SESSIONS);
    this.onChange();
  }

  /**
   * Plans another scan if the sessions have made requests since the last one.
   * @param {string} activity Any text that changes when they do.
   */
  noteActivity(activity) {
    this.#activity ??= activity;
    if (activity === this.#activity || this.#timer || this.report.loading) return;
    this.#timer = setTimeout(() => this.refresh(), this.#nextScanAt - Date.now());
  }

  refresh() {
    this.stop();
    this.#activity = undefined;
    this.#wantedScan++;
    this.onChange();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.report.abort();
    this.sessions.abort();
  }

  /**
   * @param {Times & { maxAge: number }} query
   * @param {AbortSignal} signal
   */
  async #fetchReport(query, signal) {
    try {
      return await this.#client.usage({ ...query, tz: this.zone }, { signal });
    } catch (error) {
      // Browsers give some zones their old names, such as Asia/Calcutta, which not every system still has.
      if (!(error instanceof HostError) || error.status !== 400 || !this.zone) throw error;
      const report = await this.#client.usage(query, { signal });
      this.zone = undefined;
      return report;
    }
  }
}
