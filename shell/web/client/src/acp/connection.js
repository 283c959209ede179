// `AcpConnection` gives the messages of one ACP connection to the WebAssembly module, and tells the stores of the
// sessions that they have changed. All knowledge of ACP is in the module.

/** @import { Catalog } from '../../types/model.js' */
/** @import { Sessions } from '../../wasm/reducer.js' */
/** @import { ConnectionState } from '../stream.js' */
/** @import { Call, Projection } from './feed.js' */
/** @import { WasmSource } from './load.js' */
/** @import { AcpMessage } from './message.js' */
import createBindings, { BUILT_IN_PRICES } from '../../wasm/reducer.js';
import { builtInCatalog } from '../catalog.js';
import { SessionFeed } from './feed.js';
import { loadModule } from './load.js';
import { messageBytes } from './message.js';

/**
 * @typedef {object} AcpOptions
 * @property {string} [lang] The language of labels, such as `zh-CN`. The default is English.
 * @property {Catalog} [catalog] Strings of your own, in place of `lang`. Missing ones keep their built-in text.
 * @property {'full' | 'conversation' | 'tree'} [scope] How much to keep. The default, `full`, keeps everything.
 *   `conversation` drops raw JSON and cuts long tool output. `tree` keeps no blocks.
 * @property {string | object} [prices] Prices that are added to the built-in ones, as JSON text or an object in the
 *   format of `prices.json`.
 * @property {WasmSource} [wasm] The address, path or content of `offshoot-client/reducer.wasm`, if it has been moved.
 */

const SCOPES = ['full', 'conversation', 'tree'];

/**
 * Starts a reducer for one ACP connection. Each has its own memory, which is freed with it.
 * @param {AcpOptions} [options]
 * @returns {Promise<AcpConnection>}
 */
export async function openAcp({ lang, catalog = builtInCatalog(lang), scope = 'full', prices, wasm } = {}) {
  if (!SCOPES.includes(scope)) throw new TypeError(`the scope must be one of ${SCOPES.join(', ')}`);
  const bindings = createBindings();
  bindings.initSync({ module: await loadModule(wasm) });
  const strings = JSON.stringify({ ...builtInCatalog(catalog.language).strings, ...catalog.strings });
  const sessions = new bindings.Sessions(catalog.language, strings, scope);
  sessions.addPrices(BUILT_IN_PRICES);
  const problem = prices && sessions.addPrices(typeof prices === 'string' ? prices : JSON.stringify(prices));
  if (problem) throw new TypeError(`cannot use the prices: ${problem}`);
  return new AcpConnection(sessions, catalog, bindings.maxMessageBytes());
}

/** Turns the traffic of one ACP connection into a store for each session. Emits `change` when `sessionIds` changes. */
export class AcpConnection extends EventTarget {
  /**
   * Absent once the module has stopped.
   * @type {Sessions | undefined}
   */
  #sessions;
  #catalog;
  #maxMessageBytes;
  /** @type {Map<string, SessionFeed>} */
  #feeds = new Map();
  /** @type {Set<string>} */
  #ids = new Set();
  /** @type {readonly string[] | undefined} */
  #idList;
  /** @type {ConnectionState} */
  #state = 'live';
  /** @type {Error | undefined} */
  #error;

  /**
   * Call `openAcp` instead of this constructor.
   * @param {Sessions} sessions
   * @param {Catalog} catalog
   * @param {number} maxMessageBytes
   */
  constructor(sessions, catalog, maxMessageBytes) {
    super();
    this.#sessions = sessions;
    this.#catalog = catalog;
    this.#maxMessageBytes = maxMessageBytes;
  }

  /**
   * The ids of the sessions, oldest first, until they are freed. Children's sessions are not listed. The array is the
   * same object until the list changes.
   */
  get sessionIds() {
    return (this.#idList ??= Object.freeze([...this.#ids]));
  }

  /**
   * Reads one message or batch. Give it those of both sides, in the order in which they were sent or received.
   *
   * A message that cannot be read does not throw. It adds to the `diagnostics` of the session that was used last.
   *
   * @param {'agent' | 'client'} from The sender.
   * @param {AcpMessage} message JSON text, its bytes, or an object.
   * @param {number | null} [at] When it was sent, in milliseconds since 1970. The default is now; `null` is unknown.
   */
  push(from, message, at = Date.now()) {
    if (from !== 'agent' && from !== 'client') throw new TypeError("the sender must be 'agent' or 'client'");
    const bytes = messageBytes(message, this.#maxMessageBytes);
    const time = validTime(at);
    if (this.#state === 'closed') this.setState('live');
    this.#update(this.#call((sessions) => sessions.push(from === 'agent', bytes, time)) ?? []);
  }

  /**
   * Returns the store of a session. The same arguments give the same store. You can ask before the session has begun.
   * @param {string} sessionId
   * @param {Projection} [projection]
   */
  store(sessionId, projection = {}) {
    if (typeof sessionId !== 'string') throw new TypeError('a session id must be a string; is sessionIds still empty?');
    return this.#feed(sessionId).store(projection, this.#state, this.#error);
  }

  /**
   * Says whether your transport reaches the agent. Use `reconnecting` or `failed` when you have lost it and the agent
   * may still be at work. The elements then show that, and the sessions do not change.
   * @param {ConnectionState} state
   * @param {Error} [error]
   */
  setState(state, error) {
    if (!this.#sessions) return;
    this.#state = state;
    this.#error = error;
    this.#notifyAll();
  }

  /**
   * Says that the agent has exited. Open requests end, agents at work become `lost`, and the stores become `closed`.
   * You can go on to push the messages of a new connection: a session that it loads is `live` again, and its history
   * is shown once.
   * @param {number | null} [at]
   */
  close(at = Date.now()) {
    const time = validTime(at);
    this.#update(this.#call((sessions) => sessions.close(time)) ?? []);
    this.setState('closed');
  }

  /**
   * Frees a session's memory, and ignores the agent's messages about it until the client loads or prompts it again. Its
   * stores become `closed` and never change again.
   * @param {string} sessionId
   */
  free(sessionId) {
    this.#feeds.get(sessionId)?.refresh();
    this.#call((sessions) => sessions.remove(sessionId));
    this.#update([[sessionId, 'removed']]);
  }

  /** @param {string} id */
  #feed(id) {
    const feed = this.#feeds.get(id) ?? new SessionFeed(id, this.#catalog, this.#call);
    this.#feeds.set(id, feed);
    return feed;
  }

  /** @param {[sessionId: string, outcome: 'changed' | 'closed' | 'removed'][]} outcomes */
  #update(outcomes) {
    let listChanged = false;
    const feeds = [];
    for (const [id, outcome] of outcomes) {
      const feed = this.#feed(id);
      feeds.push(feed);
      if (outcome === 'removed') {
        feed.detach();
        this.#feeds.delete(id);
        if (this.#ids.delete(id)) listChanged = true;
      } else {
        feed.closed = outcome === 'closed';
        feed.markStale();
        listChanged ||= !this.#ids.has(id);
        this.#ids.add(id);
      }
    }
    // Listeners run last, because they may read any session or push a message.
    if (listChanged) this.#idList = undefined;
    for (const feed of feeds) feed.notify(this.#state, this.#error);
    if (listChanged) this.dispatchEvent(new Event('change'));
  }

  #notifyAll() {
    for (const feed of this.#feeds.values()) feed.notify(this.#state, this.#error);
  }

  /**
   * The module throws only if it has run out of memory or has a bug, and its state cannot be trusted after that. The
   * stores then keep their last session and become `failed`.
   * @type {Call}
   */
  #call = (use) => {
    if (!this.#sessions) return undefined;
    try {
      const json = use(this.#sessions);
      return json && JSON.parse(json);
    } catch (cause) {
      this.#sessions = undefined;
      this.#state = 'failed';
      this.#error = new Error('the reducer has stopped', { cause });
      // This can happen while a framework reads a store to render it, and a change must not be emitted then.
      queueMicrotask(() => this.#notifyAll());
      return undefined;
    }
  };
}

/** @param {number | null} at */
function validTime(at) {
  if (at === null || Number.isFinite(at)) return at;
  throw new TypeError('a time must be a number of milliseconds, or null');
}
