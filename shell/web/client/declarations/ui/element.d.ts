/** @typedef {{ session: Session, words: Formatter, now: number }} DrawContext */
/** An element that renders a store after each change, and also once a second to update the elapsed times. */
export class StoreElement extends HTMLElement {
    /**
     * Schedules a call of `draw` before the next frame.
     * @protected
     */
    protected redraw: () => void;
    set store(store: SessionStore | undefined);
    /** The store to render: a `Subscription`, or a `SessionStore` to which you apply patches yourself. */
    get store(): SessionStore | undefined;
    connectedCallback(): void;
    disconnectedCallback(): void;
    attributeChangedCallback(): void;
    /**
     * @protected
     * @param {DrawContext | undefined} _context Absent until the store has both a session and a catalog.
     */
    protected draw(_context: DrawContext | undefined): void;
    #private;
}
export type DrawContext = {
    session: Session;
    words: Formatter;
    now: number;
};
import type { SessionStore } from '../store.js';
import type { Session } from '../../types/model.js';
import { Formatter } from './formatter.js';
