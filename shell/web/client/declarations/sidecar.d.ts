/**
 * Starts the host on a free port and connects to it. The host ends with this process, even after a crash, because its
 * standard input then closes.
 * @param {SidecarOptions} [options]
 * @returns {Promise<Sidecar>}
 */
export function startSidecar({ binary, allowOrigins, lang, env, demo }?: SidecarOptions): Promise<Sidecar>;
export type SidecarOptions = {
    /**
     * The program to run. The default is the one that the `offshoot` package has installed.
     */
    binary?: string | undefined;
    /**
     * The origins of the pages that will use `url`, such as `app://main`.
     */
    allowOrigins?: string[] | undefined;
    /**
     * The language of labels, such as `zh-CN`. One that is not built in gets English.
     */
    lang?: string | undefined;
    /**
     * The environment. The default is that of this process.
     */
    env?: Record<string, string | undefined> | undefined;
    /**
     * Serves sample sessions instead of the user's.
     */
    demo?: boolean | undefined;
};
export type Sidecar = {
    client: Client;
    /**
     * The address with its token, for `connect` in a page.
     */
    url: string;
    /**
     * Stops the process, and waits for its end.
     */
    close: () => Promise<void>;
};
import type { Client } from './client.js';
