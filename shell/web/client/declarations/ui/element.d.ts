/** @typedef {{ session: Session, words: Words, now: number }} Scene */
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
     * @param {Scene | undefined} _scene Absent while there is nothing to draw.
     */
    protected draw(_scene: Scene | undefined): void;
    #private;
}
export type Scene = {
    session: Session;
    words: Words;
    now: number;
};
import type { SessionStore } from '../store.js';
import type { Session } from '../../types/model.js';
import { Words } from './words.js';
