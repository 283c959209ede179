/**
 * Starts a reducer for one ACP connection. Each has its own memory, which is freed with it.
 * @param {AcpOptions} [options]
 * @returns {Promise<AcpConnection>}
 */
export function openAcp({ lang, catalog, scope, prices, wasm }?: AcpOptions): Promise<AcpConnection>;
/** Turns the traffic of one ACP connection into a store for each session. Emits `change` when `sessionIds` changes. */
export class AcpConnection extends EventTarget {
    /**
     * Call `openAcp` instead of this constructor.
     * @param {Sessions} sessions
     * @param {Catalog} catalog
     * @param {number} maxMessageBytes
     */
    constructor(sessions: Sessions, catalog: Catalog, maxMessageBytes: number);
    /**
     * The ids of the sessions, oldest first, until they are freed. Children's sessions are not listed. The array is the
     * same object until the list changes.
     */
    get sessionIds(): readonly string[];
    /**
     * Reads one message or batch. Give it those of both sides, in the order in which they were sent or received.
     *
     * A message that cannot be read does not throw. It adds to the `diagnostics` of the session that was used last.
     *
     * @param {'agent' | 'client'} from The sender.
     * @param {AcpMessage} message JSON text, its bytes, or an object.
     * @param {number | null} [at] When it was sent, in milliseconds since 1970. The default is now; `null` is unknown.
     */
    push(from: "agent" | "client", message: AcpMessage, at?: number | null): void;
    /**
     * Returns the store of a session. The same arguments give the same store. You can ask before the session has begun.
     * @param {string} sessionId
     * @param {Projection} [projection]
     */
    store(sessionId: string, projection?: Projection): import("./store.js").AcpStore;
    /**
     * Says whether your transport reaches the agent. Use `reconnecting` or `failed` when you have lost it and the agent
     * may still be at work. The elements then show that, and the sessions do not change.
     * @param {ConnectionState} state
     * @param {Error} [error]
     */
    setState(state: ConnectionState, error?: Error): void;
    /**
     * Says that the agent has exited. Open requests end, agents at work become `lost`, and the stores become `closed`.
     * You can go on to push the messages of a new connection: a session that it loads is `live` again, and its history
     * is shown once.
     * @param {number | null} [at]
     */
    close(at?: number | null): void;
    /**
     * Frees a session's memory, and ignores the agent's messages about it until the client loads or prompts it again. Its
     * stores become `closed` and never change again.
     * @param {string} sessionId
     */
    free(sessionId: string): void;
    #private;
}
export type AcpOptions = {
    /**
     * The language of labels, such as `zh-CN`. The default is English.
     */
    lang?: string | undefined;
    /**
     * Strings of your own, in place of `lang`. Missing ones keep their built-in text.
     */
    catalog?: Catalog | undefined;
    /**
     * How much to keep. The default, `full`, keeps everything.
     * `conversation` drops raw JSON and cuts long tool output. `tree` keeps no blocks.
     */
    scope?: "full" | "conversation" | "tree" | undefined;
    /**
     * Prices that are added to the built-in ones, as JSON text or an object in the
     * format of `prices.json`.
     */
    prices?: string | object | undefined;
    /**
     * The address, path or content of `offshoot-client/reducer.wasm`, if it has been moved.
     */
    wasm?: WasmSource | undefined;
};
import type { AcpMessage } from './message.js';
import type { Projection } from './feed.js';
import type { ConnectionState } from '../stream.js';
import type { Sessions } from '../../wasm/reducer.js';
import type { Catalog } from '../../types/model.js';
import type { WasmSource } from './load.js';
