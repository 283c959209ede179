// `SessionFeed` connects the reducer of one session, in WebAssembly, to the stores of that session.

/** @import { Catalog, Patch, Session } from '../../types/model.js' */
/** @import { Sessions } from '../../wasm/reducer.js' */
/** @import { ConnectionState } from '../stream.js' */
import { applyPatches } from '../patch.js';
import { AcpStore } from './store.js';

/**
 * What a store leaves out. These are the SDK's `Session::safe` and `Session::compact`.
 * @typedef {object} Projection
 * @property {boolean} [safe] Leaves out the raw input, the output and the attachments of tool calls. It does not
 *   redact secrets.
 * @property {boolean} [compact] Leaves out the blocks of every agent but the root.
 */

/**
 * Calls the WebAssembly module, and parses the JSON that it returns. Gives `undefined` if the module has stopped.
 * @typedef {(use: (sessions: Sessions) => string | void) => any} Call
 */

/** @typedef {(patches: Patch[]) => void} PatchListener */

/**
 * One projection of a session.
 * @typedef {object} View
 * @property {number} bits
 * @property {Session} [session]
 * @property {number} seq The number of the last patch.
 * @property {Set<PatchListener>} patchListeners
 */

/**
 * The bits are those of `Projection` in `packages/wasm`.
 * @param {Projection} projection
 */
function projectionBits({ safe, compact }) {
  return (safe ? 1 : 0) | (compact ? 2 : 0);
}

/**
 * Brings the stores of one session up to date. That happens only when one of them is read, so a burst of messages,
 * such as a replay, costs one set of patches and not one for each message.
 */
export class SessionFeed {
  /** Whether the connection has let go of the session. */
  closed = false;
  #id;
  #catalog;
  /** @type {Call | undefined} */
  #call;
  #stale = true;
  /** @type {Map<View, AcpStore>} */
  #stores = new Map();
  /** @type {{ view: View, listener: PatchListener, patches: Patch[] }[]} */
  #deliveries = [];
  #isDelivering = false;

  /**
   * @param {string} id
   * @param {Catalog} catalog
   * @param {Call} call
   */
  constructor(id, catalog, call) {
    this.#id = id;
    this.#catalog = catalog;
    this.#call = call;
  }

  /**
   * @param {Projection} projection
   * @param {ConnectionState} state
   * @param {Error | undefined} error
   */
  store(projection, state, error) {
    const bits = projectionBits(projection);
    for (const [view, store] of this.#stores) if (view.bits === bits) return store;
    const view = { bits, seq: 0, patchListeners: new Set() };
    const store = new AcpStore(this, view, this.#catalog);
    store.setState(this.closed ? 'closed' : state, error);
    this.#stores.set(view, store);
    this.#stale = true;
    return store;
  }

  /** Records that the reducer has new events. */
  markStale() {
    this.#stale = true;
  }

  /**
   * Makes every store emit `change`.
   * @param {ConnectionState} state The state of the connection.
   * @param {Error | undefined} error
   */
  notify(state, error) {
    for (const [view, store] of this.#stores) {
      if (view.patchListeners.size) this.refresh();
      store.setState(this.closed ? 'closed' : state, error);
    }
  }

  /** Cuts the stores off from a reducer that is dropped. They keep the session that they have. */
  detach() {
    this.closed = true;
    this.#call = undefined;
  }

  refresh() {
    const call = this.#call;
    if (!this.#stale || !call || !this.#stores.size) return;
    this.#stale = false;
    const views = [...this.#stores.keys()];
    const started = views.filter((view) => view.session);
    const rootId = started[0]?.session?.id ?? '';
    const bits = Uint8Array.from(started, (view) => view.bits);
    /** @type {Patch[][]} */
    const drained = call((sessions) => sessions.drain(this.#id, rootId, bits)) ?? [];
    for (const view of views) {
      const patches = view.session ? (drained[started.indexOf(view)] ?? []) : this.#firstPatches(view, call);
      if (!patches.length) continue;
      view.session = applyPatches(view.session, patches);
      view.seq = patches[patches.length - 1].seq;
      for (const listener of view.patchListeners) this.#deliveries.push({ view, listener, patches });
    }
    // Listeners run last, because they may read any store of the session.
    this.#deliver();
  }

  /**
   * Calls `listener` with a snapshot of the view, if it has a session, and then with its patches.
   * @param {View} view
   * @param {PatchListener} listener
   */
  listen(view, listener) {
    this.refresh();
    const { seq, session } = view;
    view.patchListeners.add(listener);
    if (session) this.#deliveries.push({ view, listener, patches: [{ seq, type: 'snapshot', session }] });
    this.#deliver();
  }

  /** A listener may push a message. The patches of that message then wait, so that every listener gets all in order. */
  #deliver() {
    if (this.#isDelivering || !this.#deliveries.length) return;
    this.#isDelivering = true;
    for (const { view, listener, patches } of this.#deliveries) {
      try {
        if (view.patchListeners.has(listener)) listener(patches);
      } catch (error) {
        // As with an event's listener, the error is reported as uncaught and does not affect the other listeners.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
    this.#deliveries = [];
    this.#isDelivering = false;
  }

  /**
   * @param {View} view
   * @param {Call} call
   * @returns {Patch[]}
   */
  #firstPatches({ bits }, call) {
    const session = call((sessions) => sessions.snapshot(this.#id, bits));
    return session ? [{ seq: 0, type: 'snapshot', session }] : [];
  }

  /**
   * @param {string} dataId
   * @returns {{ mimeType?: string, data: string } | undefined}
   */
  attachment(dataId) {
    return this.#call?.((sessions) => sessions.attachment(this.#id, dataId)) ?? undefined;
  }
}
