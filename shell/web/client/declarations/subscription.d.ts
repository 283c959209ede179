/** A session on a host, kept current over one stream however many of its conversations are open. */
export class Subscription extends SessionStore {
    /**
     * Use `Client.subscribe`.
     * @param {Http} http
     * @param {string} sessionId
     */
    constructor(http: Http, sessionId: string);
    /** Ends the stream. */
    close(): void;
    #private;
}
import { SessionStore } from './store.js';
import type { Http } from './http.js';
