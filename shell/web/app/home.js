/** @import { Client } from '/client/client.js' */
/** @import { ConnectionState } from '/client/stream.js' */
/** @import { Catalog, SessionPage, TeamList } from '/types/model.js' */

const PAGE = 40;
/** The least time between two fetches, since a busy home changes many times a second. */
const PAUSE_MS = 250;
/** A hidden tab has no stream, and asks this often so that its title can still call for attention. */
const HIDDEN_POLL_MS = 20_000;

/** A session moves up the list when it goes on after a pause this long. */
const BREAK_MS = 5 * 60_000;

/** The catalog, the list of sessions and the teams, kept current. */
export class Home {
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
  filtered = '';
  #limit = PAGE;
  /** @type {Map<string, { rank: number, updatedAt: number }>} */
  #ranks = new Map();
  #changed;
  #stream;
  #poll;
  #refreshSessions;

  /**
   * @param {Client} client
   * @param {() => void} changed
   */
  constructor(client, changed) {
    this.#changed = changed;
    this.#refreshSessions = this.#oneAtATime(async () => {
      const q = this.filter.trim();
      this.page = await client.sessions({ limit: this.#limit, q: q || undefined });
      this.filtered = q;
    });
    const refreshTeams = this.#oneAtATime(async () => void (this.teams = (await client.teams()).teams));
    const loadCatalog = this.#oneAtATime(async () => void (this.catalog ??= await client.catalog()));
    const refresh = () => [loadCatalog, this.#refreshSessions, refreshTeams].forEach((job) => job());
    this.#stream = client.watch(refresh, (state) => {
      this.state = state;
      changed();
    });
    this.#poll = setInterval(
      () => (document.hidden && this.state !== 'failed' ? refresh() : changed()),
      HIDDEN_POLL_MS,
    );
  }

  /** The sessions, newest first, except that those at work do not overtake each other under the pointer. */
  rows() {
    const ranked = (this.page?.sessions ?? []).map((row) => {
      const { id, updatedAt } = row;
      const known = this.#ranks.get(id);
      const rank = known && updatedAt - known.updatedAt < BREAK_MS ? known.rank : updatedAt;
      this.#ranks.set(id, { rank, updatedAt });
      return { row, rank };
    });
    return ranked.sort((a, b) => b.rank - a.rank).map(({ row }) => row);
  }

  /** @param {string} filter */
  search(filter) {
    [this.filter, this.#limit] = [filter, PAGE];
    this.#refreshSessions();
  }

  showMore() {
    this.#limit += PAGE;
    this.#refreshSessions();
  }

  close() {
    this.#stream.close();
    clearInterval(this.#poll);
  }

  /**
   * Asking while the job runs makes it run once more afterwards.
   * @param {() => Promise<void>} job
   */
  #oneAtATime(job) {
    let [running, asked] = [false, false];
    return async () => {
      asked = true;
      if (running) return;
      for (running = true; asked;) {
        asked = false;
        // The stream reports a lost connection, and says `changed` when it is back.
        await job().then(this.#changed, () => {});
        await new Promise((done) => setTimeout(done, PAUSE_MS));
      }
      running = false;
    };
  }
}
