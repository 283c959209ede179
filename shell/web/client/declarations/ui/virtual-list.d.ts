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
    /** Whether the list is scrolled to its end. With `sticksToEnd`, such a list stays at the end as it grows. */
    atEnd: boolean;
    /** The indexes of the rendered rows, as `[start, end]` with `end` excluded. */
    range: number[];
    /**
     * Makes the next `draw` scroll this row into view.
     * @param {number} index
     */
    reveal(index: number): void;
    /**
     * Renders the rows near the viewport, and corrects the scroll position so that the visible content does not jump. For
     * example, if a row above the viewport turns out 20 px taller than its estimate, the list scrolls down by 20 px.
     * @param {number} count
     * @param {(index: number) => Child} row Renders a row. Returns nothing if the row is not loaded yet.
     * @param {(index: number) => string | number} [key]
     */
    draw(count: number, row: (index: number) => Child, key?: (index: number) => string | number): void;
    #private;
}
import type { Child } from './dom.js';
