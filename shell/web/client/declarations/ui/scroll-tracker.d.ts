/** Watches one scrolling element. All scrolling by code must go through `moveTo`. */
export class ScrollTracker {
    /**
     * @param {HTMLElement} scroller
     * @param {() => void} onChange Called when the wheel has changed `atEnd`.
     */
    constructor(scroller: HTMLElement, onChange: () => void);
    atEnd: boolean;
    /** Returns whether the user has scrolled since the last call of this method or of `moveTo`. */
    takeMovement(): boolean;
    /**
     * Scrolls, unless the element is there already. A needless assignment would stop a smooth scroll.
     * @param {number} wanted
     */
    moveTo(wanted: number): void;
    /** Whether the end has come into view without the user's scrolling, as when a row is folded. */
    showsEnd(): boolean;
    #private;
}
