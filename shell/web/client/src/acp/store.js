// `AcpStore` is a `SessionStore` that a reducer in WebAssembly keeps up to date.

/** @import { Catalog, Patch } from '../../types/model.js' */
/** @import { SessionFeed, View } from './feed.js' */
import { SessionStore } from '../store.js';

/** One session of an `AcpConnection`. Its `session` is absent until a message has been about that session. */
export class AcpStore extends SessionStore {
  #feed;
  #view;

  /**
   * Call `AcpConnection.store` instead of this constructor.
   * @param {SessionFeed} feed
   * @param {View} view
   * @param {Catalog} catalog
   */
  constructor(feed, view, catalog) {
    super(catalog);
    this.#feed = feed;
    this.#view = view;
    // The base class has `session` as a field, which would hide a getter of this class.
    const get = () => {
      feed.refresh();
      return view.session;
    };
    Object.defineProperty(this, 'session', { get });
  }

  /**
   * Calls `listener` with a snapshot, and then with the patches of each message. Use it to keep a `SessionStore`
   * elsewhere, for example in the page while the reducer runs in a worker.
   * @param {(patches: Patch[]) => void} listener
   * @returns {() => void} A function that stops the calls.
   */
  onPatches(listener) {
    this.#feed.listen(this.#view, listener);
    return () => void this.#view.patchListeners.delete(listener);
  }

  /**
   * Gives the content of an attachment that has a `dataId`.
   * @param {string} dataId
   * @returns {Promise<Blob>}
   */
  async attachment(dataId) {
    const content = this.#feed.attachment(dataId);
    if (!content) throw new Error(`this session has no attachment ${dataId}`);
    const bytes = Uint8Array.from(atob(content.data), (character) => character.charCodeAt(0));
    return new Blob([bytes], { type: content.mimeType });
  }
}
