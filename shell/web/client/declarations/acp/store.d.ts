/** One session of an `AcpConnection`. Its `session` is absent until a message has been about that session. */
export class AcpStore extends SessionStore {
    /**
     * Call `AcpConnection.store` instead of this constructor.
     * @param {SessionFeed} feed
     * @param {View} view
     * @param {Catalog} catalog
     */
    constructor(feed: SessionFeed, view: View, catalog: Catalog);
    /**
     * Calls `listener` with a snapshot, and then with the patches of each message. Use it to keep a `SessionStore`
     * elsewhere, for example in the page while the reducer runs in a worker.
     * @param {(patches: Patch[]) => void} listener
     * @returns {() => void} A function that stops the calls.
     */
    onPatches(listener: (patches: Patch[]) => void): () => void;
    #private;
}
import { SessionStore } from '../store.js';
import type { Patch } from '../../types/model.js';
import type { SessionFeed } from './feed.js';
import type { View } from './feed.js';
import type { Catalog } from '../../types/model.js';
