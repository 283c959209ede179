/**
 * A stream of events that reconnects and resumes. Where no WebSocket can be opened, as under a page's content security
 * policy or with an older host, it reads server-sent events. It uses `fetch` for those, because the built-in
 * `EventSource` can neither send the token in a header nor read the HTTP status.
 */
export class EventStream {
    /**
     * @param {{ http: Http, path: string[], query?: () => Query, whileHidden?: boolean }} request With `whileHidden`, a
     * WebSocket stays open in a hidden tab. An HTTP connection never does, because all tabs share six of them.
     * @param {StreamListener} listener
     */
    constructor(request: {
        http: Http;
        path: string[];
        query?: () => Query;
        whileHidden?: boolean;
    }, listener: StreamListener);
    /** Reconnects with the current query. Several calls in a row make one connection. */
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
