/** An element that renders a store after each change, and also once a second to update the elapsed times. */
export class StoreElement extends HTMLElement {
    /**
     * Schedules a call of `draw` before the next frame.
     * @protected
     */
    protected redraw: () => void;
    /**
     * The store's strings, or else the built-in ones in the language of the page.
     * @protected
     */
    protected get words(): Formatter;
    set store(store: SessionStore | undefined);
    /** The store to render: an `AcpStore`, a `Subscription`, or a `SessionStore` to which you apply patches yourself. */
    get store(): SessionStore | undefined;
    connectedCallback(): void;
    /**
     * A property that was assigned before the element was defined is a plain one, which hides the setter. This deletes it
     * and assigns it again.
     * @protected
     * @param {string} name
     */
    protected adoptProperty(name: string): void;
    disconnectedCallback(): void;
    attributeChangedCallback(): void;
    /**
     * @protected
     * @param {DrawContext | undefined} _context Absent until the store has a session.
     */
    protected draw(_context: DrawContext | undefined): void;
    #private;
}
export type DrawContext = {
    session: Session;
    words: Formatter;
    markup?: Markup | undefined;
    now: number;
    /**
     * Whether the store has lost its source, so that the session may be out of date.
     */
    offline: boolean;
};
import { Formatter } from './formatter.js';
import type { SessionStore } from '../store.js';
import type { Session } from '../../types/model.js';
import type { Markup } from '../markup/markup.js';
