/** Server-sent events that reconnect and resume. `EventSource` can neither send a token header nor see a status. */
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
    /** Connects again, with the query as it is now. A hidden tab gives up its share of the browser's six connections. */
    reopen: () => void;
    close(): void;
    #private;
}
/**
 * `failed` is final: the host refused, and asking again would not help.
 */
export type ConnectionState = "connecting" | "live" | "reconnecting" | "failed";
export type StreamListener = {
    /**
     * If it throws, the stream starts again from the beginning.
     */
    onEvent: (event: any) => void;
    onState: (state: ConnectionState, error?: Error) => void;
};
import type { Http } from './http.js';
import type { Query } from './http.js';
