/** A live session on a host. It uses a single event stream, even when several of its conversations are open. */
export class Subscription extends SessionStore {
    /**
     * Call `Client.subscribe` instead of this constructor.
     * @param {Http} http
     * @param {string} sessionId
     */
    constructor(http: Http, sessionId: string);
    /** Closes the event stream and stops loading blocks. */
    close(): void;
    #private;
}
import { SessionStore } from './store.js';
import type { Http } from './http.js';
