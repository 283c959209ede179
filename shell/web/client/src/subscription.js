// `Subscription` is a `SessionStore` that the host keeps up to date. The tree comes from an event stream, and the
// blocks of each open conversation are loaded on demand.

/** @import { BlockPage, Patch, Resolution } from '../types/model.js' */
/** @import { FetchPage } from './block-cache.js' */
/** @import { Http } from './http.js' */
/** @import { Conversation } from './store.js' */
/** @import { ConnectionState } from './stream.js' */
import { BlockCache } from './block-cache.js';
import { isBlockPatch } from './block-patch.js';
import { findLastBlock, findNextBlock } from './block-search.js';
import { isTemporary } from './http.js';
import { LaunchHandover } from './launch-handover.js';
import { hostMarkup } from './markup/host.js';
import { markdownOf } from './markup/texts.js';
import { applyPatch } from './patch.js';
import { SessionStore } from './store.js';
import { EventStream } from './stream.js';

/**
 * @typedef {object} SubscribeOptions
 * @property {boolean} [expectsConversation] Say so if you will show a conversation at once. The host then reads the
 *   session's files once, and not first for the tree and again for the blocks.
 */

const CATALOG_RETRY_MS = 1500;

/** A live session on a host. It uses a single event stream, even when several of its conversations are open. */
export class Subscription extends SessionStore {
  /** @type {ConnectionState} */
  state = 'connecting';
  #http;
  #path;
  #stream;
  /** @type {Map<BlockCache, string>} */
  #agentIdByCache = new Map();
  /** @type {{ state: ConnectionState, error?: Error }} */
  #streamState = { state: 'connecting' };
  /** @type {Map<BlockCache, Error>} The conversations whose last fetch failed. Each cache repeats its own. */
  #fetchErrors = new Map();
  #handover = new LaunchHandover((session) => {
    this.session = session;
    this.changed();
  });

  /**
   * Call `Client.subscribe` instead of this constructor.
   * @param {Http} http
   * @param {string} sessionId
   * @param {SubscribeOptions} [options]
   */
  constructor(http, sessionId, { expectsConversation = false } = {}) {
    super();
    this.#http = http;
    this.#path = ['sessions', sessionId];
    /** @type {SessionStore['markup']} */
    this.markup = hostMarkup(http, () => (this.markup = undefined));
    this.markup.addEventListener('change', () => this.state !== 'closed' && this.changed());
    const query = () => {
      const openAgents = [...new Set(this.#agentIdByCache.values())];
      return { patches: 2, agent: expectsConversation && !openAgents.length ? ['root'] : openAgents };
    };
    this.#stream = new EventStream(
      { http, path: [...this.#path, 'events'], query },
      {
        onEvent: (patch) => this.apply(patch),
        onState: (state, error) => {
          if (state === 'live' && !this.catalog) this.#loadCatalog();
          this.#streamState = { state, error };
          this.#updateState();
        },
      },
    );
  }

  /** The subscription is live only while its stream is connected and its conversations can be fetched. */
  #updateState() {
    if (this.state === 'closed') return;
    const { state, error } = this.#streamState;
    const [fetchError] = this.#fetchErrors.values();
    if (state === 'live' && fetchError) this.setState('reconnecting', fetchError);
    else this.setState(state, error);
  }

  async #loadCatalog() {
    this.catalog = await this.#http.json(['catalog']).catch(() => this.catalog);
    if (this.state === 'closed') return;
    if (this.catalog) return this.changed();
    // If the connection is lost, the next one repeats the request.
    const isConnected = () => this.state !== 'closed' && this.#streamState.state === 'live';
    setTimeout(() => isConnected() && this.#loadCatalog(), CATALOG_RETRY_MS);
  }

  /**
   * @param {BlockCache} cache
   * @param {Promise<BlockPage>} page A fetch for that cache.
   */
  async #noteOutcome(cache, page) {
    try {
      const blocks = await page;
      if (this.#fetchErrors.delete(cache)) this.#updateState();
      return blocks;
    } catch (error) {
      if (isTemporary(error) && this.#agentIdByCache.has(cache)) {
        this.#fetchErrors.set(cache, /** @type {Error} */ (error));
        this.#updateState();
      }
      throw error;
    }
  }

  /**
   * The Markdown of a page is parsed before its blocks are drawn, so that they do not change their height afterwards.
   * @param {string[]} path
   * @param {{ start?: number, limit: number }} range
   */
  async #fetchBlocks(path, range) {
    /** @type {BlockPage} */
    const page = await this.#http.json([...path, 'blocks'], range);
    await this.markup?.preload(page.blocks.map(markdownOf));
    return page;
  }

  /** @param {Patch} patch */
  apply(patch) {
    for (const [cache, agentId] of this.#agentIdByCache) {
      if (patch.type === 'snapshot') cache.reset();
      else if (isBlockPatch(patch) && patch.agentId === agentId) cache.apply(patch);
    }
    // The block caches hold the blocks, so the session must not keep a second copy.
    if (patch.type === 'agent') delete patch.agent.blocks;
    const before = this.#handover.held ?? this.session;
    this.#handover.step(before, patch, applyPatch(before, patch));
  }

  /**
   * @param {string} agentId The agent's id. An alias does not work here.
   * @returns {Conversation}
   */
  conversation(agentId) {
    const path = [...this.#path, 'agents', agentId];
    /** @type {BlockCache} */
    const cache = new BlockCache(
      (range) => this.#noteOutcome(cache, this.#fetchBlocks(path, range)),
      () => this.changed(),
    );
    /** @type {FetchPage} A search draws none of the blocks that it reads, so their Markdown is not parsed. */
    const read = (range) => this.#http.json([...path, 'blocks'], range);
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
      wholeCall: (call) => this.#http.json([...path, 'calls', call]),
      findLast: (test) => findLastBlock(read, cache, test),
      findNext: (start, test) => findNextBlock(read, start, test),
      close: () => {
        cache.close();
        this.#agentIdByCache.delete(cache);
        if (this.#fetchErrors.delete(cache)) this.#updateState();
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
    this.#handover.close();
    // No `change` follows `close`. The elements notice the state within a second, when they next draw their timers.
    if (this.state !== 'failed') this.state = 'closed';
    for (const cache of this.#agentIdByCache.keys()) cache.close();
  }
}
