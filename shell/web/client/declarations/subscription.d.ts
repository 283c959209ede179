/** A live session on a host. It uses a single event stream, even when several of its conversations are open. */
export class Subscription extends SessionStore {
    /**
     * Call `Client.subscribe` instead of this constructor.
     * @param {Http} http
     * @param {string} sessionId
     * @param {SubscribeOptions} [options]
     */
    constructor(http: Http, sessionId: string, { expectsConversation }?: SubscribeOptions);
    /** Closes the event stream and stops loading blocks. */
    close(): void;
    #private;
}
export type SubscribeOptions = {
    /**
     * Say so if you will show a conversation at once. The host then reads the
     * session's files once, and not first for the tree and again for the blocks.
     */
    expectsConversation?: boolean | undefined;
};
import { SessionStore } from './store.js';
import type { Http } from './http.js';
