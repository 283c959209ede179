// Loads the hits of a search a page at a time, and keeps recent searches so that Back returns to the same results.

/** @import { Client, SelectionQuery } from '/client/client.js' */
/** @import { Diagnostic, Hit, SearchResults } from '/types/model.js' */
import { noteInHistory } from '../history-state.js';
import { LatestRequest } from '../latest-request.js';

const FIRST_PAGE = 200;
/** The host searches from the newest session again for each page, so later pages are as large as it allows. */
const LATER_PAGE = 1000;
const MAX_KEPT_SEARCHES = 10;

/** @type {Map<string, Search>} Recent searches by the id that their entry in the browser's history has. */
const kept = new Map();

/** One search: its hits so far, and what the user has done with them. */
export class Search {
  onChange = () => {};
  /** @type {Map<string, Hit[]>} The hits by `HARNESS:ID` of their session, the newest session first. */
  sessions = new Map();
  /** @type {Diagnostic[]} */
  diagnostics = [];
  more = false;
  /** @type {Set<string>} The sessions whose hits are all shown. */
  unfolded = new Set();
  scrollTop = 0;
  /** @type {string | undefined} The link of the hit that was opened last. */
  opened;
  /** @type {LatestRequest<SearchResults>} */
  request = new LatestRequest(() => this.#settled());
  /** @type {Set<string>} Sessions move while they are at work, so a later page can repeat a hit. */
  #seen = new Set();
  #offset = 0;

  /**
   * Returns the search of the current entry in the browser's history. It is a new one on the first visit.
   * @param {Client} client
   * @param {SelectionQuery & { q: string }} query
   */
  static ofHistoryEntry(client, query) {
    const search = kept.get(history.state?.search);
    const isSame = search?.client === client && JSON.stringify(search.query) === JSON.stringify(query);
    return isSame ? search : Search.start(client, query);
  }

  /**
   * @param {Client} client
   * @param {SelectionQuery & { q: string }} query
   */
  static start(client, query) {
    const search = new Search(client, query);
    const id = crypto.randomUUID();
    noteInHistory({ search: id });
    kept.set(id, search);
    if (kept.size > MAX_KEPT_SEARCHES) kept.delete([...kept.keys()][0]);
    return search;
  }

  /**
   * @param {Client} client
   * @param {SelectionQuery & { q: string }} query
   */
  constructor(client, query) {
    this.client = client;
    this.query = query;
  }

  get count() {
    return this.#seen.size;
  }

  /** Requests the next page, or again the one that failed. */
  loadPage() {
    const page = { offset: this.#offset, limit: this.#offset ? LATER_PAGE : FIRST_PAGE };
    if (this.request.error) this.request.abort();
    this.request.run(page, (signal) => this.client.search({ ...this.query, ...page }, { signal }));
    this.onChange();
  }

  #settled() {
    const { value, error } = this.request;
    if (value && !error) {
      for (const hit of value.hits) this.#add(hit);
      this.#offset += value.hits.length;
      this.more = value.more;
      this.diagnostics = value.diagnostics;
    }
    this.onChange();
  }

  /** @param {Hit} hit */
  #add(hit) {
    const target = `${hit.harness}:${hit.sessionId}`;
    const key = JSON.stringify([target, hit.agentId, hit.index]);
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    const hits = this.sessions.get(target) ?? [];
    hits.push(hit);
    this.sessions.set(target, hits);
  }
}
