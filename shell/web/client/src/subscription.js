// `Subscription` is a `SessionStore` that the host keeps up to date. The tree comes from an event stream, and the
// blocks of each open conversation are loaded on demand.

/** @import { Patch, Resolution } from '../types/model.js' */
/** @import { Http } from './http.js' */
/** @import { Conversation } from './store.js' */
/** @import { ConnectionState } from './stream.js' */
import { BlockCache } from './block-cache.js';
import { isBlockPatch } from './block-patch.js';
import { SessionStore } from './store.js';
import { EventStream } from './stream.js';

/** A live session on a host. It uses a single event stream, even when several of its conversations are open. */
export class Subscription extends SessionStore {
  /** @type {ConnectionState} */
  state = 'connecting';
  #http;
  #path;
  #stream;
  /** @type {Map<BlockCache, string>} */
  #agentIdByCache = new Map();

  /**
   * Call `Client.subscribe` instead of this constructor.
   * @param {Http} http
   * @param {string} sessionId
   */
  constructor(http, sessionId) {
    super();
    this.#http = http;
    this.#path = ['sessions', sessionId];
    const query = () => ({ patches: 2, agent: [...new Set(this.#agentIdByCache.values())] });
    this.#stream = new EventStream(
      { http, path: [...this.#path, 'events'], query },
      {
        onEvent: (patch) => this.apply(patch),
        onState: (state, error) => {
          if (state === 'live' && !this.catalog) this.#loadCatalog();
          this.setState(state, error);
        },
      },
    );
  }

  async #loadCatalog() {
    // A failure here means that the connection was lost. The request is repeated when the state is `live` again.
    this.catalog = await this.#http.json(['catalog']).catch(() => this.catalog);
    this.changed();
  }

  /** @param {Patch} patch */
  apply(patch) {
    for (const [cache, agentId] of this.#agentIdByCache) {
      if (patch.type === 'snapshot') cache.reset();
      else if (isBlockPatch(patch) && patch.agentId === agentId) cache.apply(patch);
    }
    // The block caches hold the blocks, so the session must not keep a second copy.
    if (patch.type === 'agent') delete patch.agent.blocks;
    super.apply(patch);
  }

  /**
   * @param {string} agentId The agent's id. An alias does not work here.
   * @returns {Conversation}
   */
  conversation(agentId) {
    const path = [...this.#path, 'agents', agentId];
    const cache = new BlockCache(
      (range) => this.#http.json([...path, 'blocks'], range),
      () => this.changed(),
    );
    this.#agentIdByCache.set(cache, agentId);
    this.#stream.reopen();
    cache.want(0, 0);
    return {
      count: () => cache.total,
      at: (index) => cache.at(index),
      want: (start, end) => cache.want(start, end),
      findLaunch: async (call) => {
        /** @type {Resolution | undefined} */
        const launch = await this.#http.json([...path, 'launches', call]).catch(() => undefined);
        return launch?.index ?? undefined;
      },
      findLast: (test) => cache.findLast(test),
      close: () => {
        cache.close();
        this.#agentIdByCache.delete(cache);
      },
    };
  }

  /**
   * Fetches the content of an attachment that has a `dataId`.
   * @param {string} dataId
   * @returns {Promise<Blob>}
   */
  attachment(dataId) {
    return this.#http.blob([...this.#path, 'attachments', dataId]);
  }

  /** Closes the event stream and stops loading blocks. */
  close() {
    this.#stream.close();
    // No `change` follows `close`. The elements notice the state within a second, when they next draw their timers.
    if (this.state !== 'failed') this.state = 'closed';
    for (const cache of this.#agentIdByCache.keys()) cache.close();
  }
}
