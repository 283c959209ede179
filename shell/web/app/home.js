// Loads the data that does not belong to one session: the session list, the sessions at work, the teams and the
// catalog of strings. "Home" means the user's home directory, in which the host finds the sessions.

/** @import { Client } from '/client/client.js' */
/** @import { ConnectionState } from '/client/stream.js' */
/** @import { Catalog, SessionPage, SessionRow, TeamList } from '/types/model.js' */
/** @import { OpenRequest } from './requests.js' */
import { ProjectNames } from './projects.js';
import { Refresher } from './refresher.js';
import { goToRequest, openRequests } from './requests.js';
import { sessionTarget } from './route.js';

const PAGE_SIZE = 40;
/** A hidden tab that cannot open a WebSocket has no event stream. It polls instead, to keep its title true. */
const HIDDEN_POLL_MS = 20_000;

/** A session moves up the list only when it continues after a pause of at least this length. */
const RERANK_AFTER_MS = 5 * 60_000;

/** Holds the catalog, the session list and the teams, and fetches them again when the host signals a change. */
export class HomeStore {
  /** @type {Catalog | undefined} */
  catalog;
  /** @type {SessionPage | undefined} */
  page;
  /** @type {SessionRow[] | undefined} All sessions at work, whatever the list's filter and length. */
  atWork;
  /** @type {OpenRequest[]} */
  requests = [];
  /** @type {SessionRow[] | undefined} The newest sessions, whatever the filter. Current only on the start page. */
  newest;
  /** @type {TeamList['teams'] | undefined} Current only on the pages of teams. */
  teams;
  /** @type {ConnectionState} */
  state = 'connecting';
  /** @type {Error | undefined} Why the state is `reconnecting` or `failed`. */
  error;
  /** Parses the messages of a team whose session is gone. */
  markup;
  projects = new ProjectNames();
  filter = '';
  /** The filter with which `page` was fetched. It lags behind `filter` while a request is pending. */
  appliedFilter = '';
  #limit = PAGE_SIZE;
  /** @type {Map<string, { rank: number, updatedAt: number }>} */
  #ranks = new Map();
  #onChange;
  #stream;
  #pollTimer;
  #refreshSessions;
  #refreshPageData;
  #client;
  /** @type {Refresher[]} */
  #refreshers = [];
  #closing = new AbortController();
  /** @type {string | undefined} */
  #shownPage;

  /**
   * @param {Client} client
   * @param {() => void} onChange
   */
  constructor(client, onChange) {
    this.#client = client;
    this.#onChange = onChange;
    this.markup = client.markup();
    this.markup.addEventListener('change', onChange);
    this.#refreshSessions = this.#throttled(async () => {
      const q = this.filter.trim();
      this.page = await client.sessions({ limit: this.#limit, q: q || undefined });
      this.appliedFilter = q;
      if (!q) this.newest = this.page.sessions;
      this.projects.add(this.page.sessions.map((row) => row.project));
    });
    const refreshAtWork = this.#throttled(async () => {
      this.atWork = (await client.attention()).sessions;
      this.requests = openRequests(this.atWork);
      this.projects.add(this.atWork.map((row) => row.project));
    });
    this.#refreshPageData = this.#throttled(async () => {
      if (this.#shownPage === 'teams') this.teams = (await client.teams()).teams;
      if (this.#shownPage !== '' || !this.filter.trim()) return;
      this.newest = (await client.sessions({ limit: PAGE_SIZE })).sessions;
      this.projects.add(this.newest.map((row) => row.project));
    });
    const loadCatalog = this.#throttled(async () => {
      this.catalog ??= await client.catalog();
    });
    const refresh = () => {
      loadCatalog();
      refreshAtWork();
      // A hidden tab shows only its title.
      if (document.hidden) return;
      this.#refreshSessions();
      this.#refreshPageData();
    };
    const { signal } = this.#closing;
    document.addEventListener('visibilitychange', () => this.state === 'live' && refresh(), { signal });
    this.#stream = client.watch(refresh, (state, error) => {
      this.state = state;
      this.error = error;
      if (state === 'failed') this.close();
      onChange();
    });
    this.#pollTimer = setInterval(() => {
      if (document.hidden && this.state === 'connecting') refresh();
      else onChange();
    }, HIDDEN_POLL_MS);
  }

  /** Whether some data may be out of date, because fetching it fails. */
  get failing() {
    return this.#refreshers.some((refresher) => refresher.failing);
  }

  /**
   * Returns the sessions, newest first. A session keeps its rank while it is continuously active. Otherwise two running
   * sessions would swap places on every update, just as the user tries to click one.
   */
  rows() {
    const ranked = (this.page?.sessions ?? []).map((row) => {
      const { updatedAt } = row;
      const target = sessionTarget(row);
      const previous = this.#ranks.get(target);
      const rank = previous && updatedAt - previous.updatedAt < RERANK_AFTER_MS ? previous.rank : updatedAt;
      this.#ranks.set(target, { rank, updatedAt });
      return { row, rank };
    });
    return ranked.sort((a, b) => b.rank - a.rank).map(({ row }) => row);
  }

  /** @param {string} filter */
  search(filter) {
    this.filter = filter;
    this.#limit = PAGE_SIZE;
    this.#refreshSessions();
  }

  /**
   * Says which page is shown, so that what only one page needs is not fetched on the others.
   * @param {string} page
   */
  show(page) {
    if (page === this.#shownPage) return;
    this.#shownPage = page;
    this.#refreshPageData();
  }

  /** @param {OpenRequest} open */
  goToRequest(open) {
    return goToRequest(this.#client, open);
  }

  showMore() {
    this.#limit += PAGE_SIZE;
    this.#refreshSessions();
  }

  close() {
    this.#stream.close();
    clearInterval(this.#pollTimer);
    this.#closing.abort();
    for (const refresher of this.#refreshers) refresher.close();
  }

  /**
   * Returns a function that asks for a run of the job. Runs never overlap, and one that fails is repeated.
   * @param {() => Promise<void>} job
   */
  #throttled(job) {
    const refresher = new Refresher(job, this.#onChange);
    this.#refreshers.push(refresher);
    return refresher.request;
  }
}
