/** A virtual list whose rows can have any height. A row's height is estimated until the row has been rendered. */
export class VirtualList {
    /**
     * @param {HTMLElement} list An empty element whose parent scrolls.
     * @param {{ estimate: number, sticksToEnd?: boolean, redraw: () => void }} options `redraw` is called after a
     *   scroll or a resize, and must cause a call of `draw`.
     */
    constructor(list: HTMLElement, { estimate, sticksToEnd, redraw }: {
        estimate: number;
        sticksToEnd?: boolean;
        redraw: () => void;
    });
    /**
     * Save it and assign it to a new list to go on reading there.
     * @type {Place}
     */
    place: Place;
    /** @readonly */
    readonly heights: RowHeights;
    /** @readonly */
    readonly rows: RowWindow;
    /** @readonly */
    readonly scroller: HTMLElement;
    set atEnd(atEnd: boolean);
    /** Whether the list is scrolled to its end. With `sticksToEnd`, such a list stays at the end as it grows. */
    get atEnd(): boolean;
    /** Whether the list keeps its end in view, rather than its place. */
    get followsEnd(): boolean;
    /** The indexes of the rows near the viewport, as `[start, end]` with `end` excluded. */
    get range(): number[];
    /**
     * Makes the next `draw` put a row at `offset` below the top of the viewport.
     * @param {number} index
     * @param {number} [offset]
     */
    reveal(index: number, offset?: number): void;
    /**
     * Makes the event's row the one that stays where it is on the screen.
     * @param {Event} event
     */
    holdRowOf({ target }: Event): void;
    /**
     * Renders the rows near the place, and scrolls to it.
     * @param {number} count
     * @param {RowSource['row']} row
     * @param {RowSource['key']} [key]
     */
    draw(count: number, row: RowSource["row"], key?: RowSource["key"]): void;
    /** Draws the same rows at once, so that a key's effect is there before the next key. */
    drawNow(): void;
    #private;
}
export type Place = {
    index: number;
    /**
     * The distance from the top of the viewport down to the top of the row.
     */
    offset: number;
    /**
     * The keys of the row and of the next one, which find it if rows move.
     */
    keys?: (string | number)[] | undefined;
    /**
     * The row's size, by which the offset is scaled at another width.
     */
    size?: {
        width: number;
        height: number;
    } | undefined;
};
import { RowHeights } from './row-heights.js';
import { RowWindow } from './row-window.js';
import type { RowSource } from './row-window.js';
