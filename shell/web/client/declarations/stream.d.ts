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
 * The state of the connection to a source. After `failed` a retry cannot help, for example because the host rejected
 * the request. `closed` means that the app or the agent has ended the connection.
 */
export type ConnectionState = "connecting" | "live" | "reconnecting" | "failed" | "closed";
export type StreamListener = {
    /**
     * If this callback throws, the stream reconnects without resuming.
     */
    onEvent: (event: any) => void;
    onState: (state: ConnectionState, error?: Error) => void;
};
import type { Http } from './http.js';
import type { Query } from './http.js';
