/**
 * A stream of server-sent events that reconnects and resumes. It uses `fetch`, because the built-in `EventSource` can
 * neither send the token in a header nor read the HTTP status.
 */
export class EventStream {
    /**
     * @param {{ http: Http, path: string[], query?: () => Query }} request
     * @param {StreamListener} listener
     */
    constructor(request: {
        http: Http;
        path: string[];
        query?: () => Query;
    }, listener: StreamListener);
    /**
     * Reconnects with the current query. A hidden tab stays disconnected, because a browser allows only six connections
     * to one host across all tabs.
     */
    reopen: () => void;
    close(): void;
    #private;
}
/**
 * The state of the connection to the host. `failed` is final: the host rejected the request, and a retry cannot help.
 */
export type ConnectionState = "connecting" | "live" | "reconnecting" | "failed";
export type StreamListener = {
    /**
     * If this callback throws, the stream reconnects without resuming.
     */
    onEvent: (event: any) => void;
    onState: (state: ConnectionState, error?: Error) => void;
};
import type { Http } from './http.js';
import type { Query } from './http.js';
