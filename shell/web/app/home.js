/** @import { Client } from '/client/client.js' */
/** @import { ConnectionState } from '/client/stream.js' */
/** @import { Catalog, SessionPage, TeamList } from '/types/model.js' */

const PAGE_SIZE = 40;
/** The least time between two fetches, since a busy home changes many times a second. */
const THROTTLE_MS = 250;
/** A hidden tab has no stream, and asks this often so that its title can still call for attention. */
const HIDDEN_POLL_MS = 20_000;

/** A session moves up the list when it goes on after a pause this long. */
const RERANK_AFTER_MS = 5 * 60_000;

/** The catalog, the list of sessions and the teams, kept current. */
export class HomeStore {
  /** @type {Catalog | undefined} */
  catalog;
  /** @type {SessionPage | undefined} */
  page;
  /** @type {TeamList['teams'] | undefined} */
  teams;
  /** @type {ConnectionState} */
  state = 'connecting';
  filter = '';
  /** The filter that `page` answers. */
  appliedFilter = '';
  #limit = PAGE_SIZE;
  /** @type {Map<string, { rank: number, updatedAt: number }>} */
  #ranks = new Map();
  #onChange;
  #stream;
  #pollTimer;
  #refreshSessions;

  /**
   * @param {Client} client
   * @param {() => void} onChange
   */
  constructor(client, onChange) {
    this.#onChange = onChange;
    this.#refreshSessions = this.#throttled(async () => {
      const q = this.filter.trim();
      this.page = await client.sessions({ limit: this.#limit, q: q || undefined });
      this.appliedFilter = q;
    });
    const refreshTeams = this.#throttled(async () => void (this.teams = (await client.teams()).teams));
    const loadCatalog = this.#throttled(async () => void (this.catalog ??= await client.catalog()));
    const refresh = () => [loadCatalog, this.#refreshSessions, refreshTeams].forEach((job) => job());
    this.#stream = client.watch(refresh, (state) => {
      this.state = state;
      onChange();
    });
    this.#pollTimer = setInterval(
      () => (document.hidden && this.state !== 'failed' ? refresh() : onChange()),
      HIDDEN_POLL_MS,
    );
  }

  /** The sessions, newest first, except that those at work do not overtake each other under the pointer. */
  rows() {
    const ranked = (this.page?.sessions ?? []).map((row) => {
      const { id, updatedAt } = row;
      const previous = this.#ranks.get(id);
      const rank = previous && updatedAt - previous.updatedAt < RERANK_AFTER_MS ? previous.rank : updatedAt;
      this.#ranks.set(id, { rank, updatedAt });
      return { row, rank };
    });
    return ranked.sort((a, b) => b.rank - a.rank).map(({ row }) => row);
  }

  /** @param {string} filter */
  search(filter) {
    [this.filter, this.#limit] = [filter, PAGE_SIZE];
    this.#refreshSessions();
  }

  showMore() {
    this.#limit += PAGE_SIZE;
    this.#refreshSessions();
  }

  close() {
    this.#stream.close();
    clearInterval(this.#pollTimer);
  }

  /**
   * Asking while the job runs makes it run once more afterwards.
   * @param {() => Promise<void>} job
   */
  #throttled(job) {
    let [running, requested] = [false, false];
    return async () => {
      requested = true;
      if (running) return;
      for (running = true; requested;) {
        requested = false;
        // The stream reports a lost connection, and says `changed` when it is back.
        await job().then(this.#onChange, () => {});
        await new Promise((done) => setTimeout(done, THROTTLE_MS));
      }
      running = false;
    };
  }
}
