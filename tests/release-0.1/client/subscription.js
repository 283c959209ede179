/** @import { Patch, Resolution } from '../types/model.js' */
/** @import { Http } from './http.js' */
/** @import { Conversation } from './store.js' */
/** @import { ConnectionState } from './stream.js' */
import { Pages } from './pages.js';
import { SessionStore } from './store.js';
import { EventStream } from './stream.js';

/** A session on a host, kept current over one stream however many of its conversations are open. */
export class Subscription extends SessionStore {
  /** @type {ConnectionState} */
  state = 'connecting';
  #http;
  #path;
  #stream;
  /** @type {Map<Pages, string>} */
  #agents = new Map();

  /**
   * Use `Client.subscribe`.
   * @param {Http} http
   * @param {string} sessionId
   */
  constructor(http, sessionId) {
    super();
    this.#http = http;
    this.#path = ['sessions', sessionId];
    const query = () => ({ agent: [...new Set(this.#agents.values())] });
    this.#stream = new EventStream(
      { http, path: [...this.#path, 'events'], query },
      {
        onEvent: (patch) => this.apply(patch),
        onState: (state, error) => {
          [this.state, this.error] = [state, error];
          if (state === 'live' && !this.catalog) this.#loadCatalog();
          this.changed();
        },
      },
    );
  }

  async #loadCatalog() {
    // A failure here is a lost connection, and the next `live` tries again.
    this.catalog = await this.#http.json(['catalog']).catch(() => this.catalog);
    this.changed();
  }

  /** @param {Patch} patch */
  apply(patch) {
    for (const [pages, agentId] of this.#agents) {
      if (patch.type === 'snapshot') pages.reset();
      else if ((patch.type === 'block' || patch.type === 'text') && patch.agentId === agentId) pages.apply(patch);
    }
    // The pages hold the blocks, so the session must not.
    if (patch.type === 'agent') delete patch.agent.blocks;
    super.apply(patch);
  }

  /**
   * @param {string} agentId The agent's own id, and no alias.
   * @returns {Conversation}
   */
  conversation(agentId) {
    const path = [...this.#path, 'agents', agentId];
    const pages = new Pages(
      (range) => this.#http.json([...path, 'blocks'], range),
      () => this.changed(),
    );
    this.#agents.set(pages, agentId);
    this.#stream.reopen();
    pages.want(0, 0);
    return {
      count: () => pages.total,
      at: (index) => pages.at(index),
      want: (start, end) => pages.want(start, end),
      findLaunch: async (call) => {
        /** @type {Resolution | undefined} */
        const launch = await this.#http.json([...path, 'launches', call]).catch(() => undefined);
        return launch?.index ?? undefined;
      },
      close: () => {
        pages.close();
        this.#agents.delete(pages);
      },
    };
  }

  /** Ends the stream. */
  close() {
    this.#stream.close();
    for (const pages of this.#agents.keys()) pages.close();
  }
}
