/**
 * Brings the stores of one session up to date. That happens only when one of them is read, so a burst of messages,
 * such as a replay, costs one set of patches and not one for each message.
 */
export class SessionFeed {
    /**
     * @param {string} id
     * @param {Catalog} catalog
     * @param {Call} call
     */
    constructor(id: string, catalog: Catalog, call: Call);
    /** Whether the connection has let go of the session. */
    closed: boolean;
    /**
     * @param {Projection} projection
     * @param {ConnectionState} state
     * @param {Error | undefined} error
     */
    store(projection: Projection, state: ConnectionState, error: Error | undefined): AcpStore;
    /** Records that the reducer has new events. */
    markStale(): void;
    /**
     * Makes every store emit `change`.
     * @param {ConnectionState} state The state of the connection.
     * @param {Error | undefined} error
     */
    notify(state: ConnectionState, error: Error | undefined): void;
    /** Cuts the stores off from a reducer that is dropped. They keep the session that they have. */
    detach(): void;
    refresh(): void;
    /**
     * Calls `listener` with a snapshot of the view, if it has a session, and then with its patches.
     * @param {View} view
     * @param {PatchListener} listener
     */
    listen(view: View, listener: PatchListener): void;
    /**
     * @param {string} dataId
     * @returns {{ mimeType?: string, data: string } | undefined}
     */
    attachment(dataId: string): {
        mimeType?: string;
        data: string;
    } | undefined;
    #private;
}
/**
 * What a store leaves out. These are the SDK's `Session::safe` and `Session::compact`.
 */
export type Projection = {
    /**
     * Leaves out the raw input, the output and the attachments of tool calls. It does not
     * redact secrets.
     */
    safe?: boolean | undefined;
    /**
     * Leaves out the blocks of every agent but the root.
     */
    compact?: boolean | undefined;
};
/**
 * Calls the WebAssembly module, and parses the JSON that it returns. Gives `undefined` if the module has stopped.
 */
export type Call = (use: (sessions: Sessions) => string | void) => any;
export type PatchListener = (patches: Patch[]) => void;
/**
 * One projection of a session.
 */
export type View = {
    bits: number;
    session?: Session | undefined;
    /**
     * The number of the last patch.
     */
    seq: number;
    patchListeners: Set<PatchListener>;
};
import type { ConnectionState } from '../stream.js';
import { AcpStore } from './store.js';
import type { Catalog } from '../../types/model.js';
import type { Sessions } from '../../wasm/reducer.js';
import type { Patch } from '../../types/model.js';
import type { Session } from '../../types/model.js';
