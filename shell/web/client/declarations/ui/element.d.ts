/** @typedef {{ session: Session, words: Formatter, now: number }} DrawContext */
/** An element that draws a store: after each change, and every second for the timers. */
export class StoreElement extends HTMLElement {
    /**
     * Draws again before the next frame.
     * @protected
     */
    protected redraw: () => void;
    set store(store: SessionStore | undefined);
    /** What to draw: a subscription, or a store that you feed with patches. */
    get store(): SessionStore | undefined;
    connectedCallback(): void;
    disconnectedCallback(): void;
    attributeChangedCallback(): void;
    /**
     * @protected
     * @param {DrawContext | undefined} _context Absent while there is nothing to draw.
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
