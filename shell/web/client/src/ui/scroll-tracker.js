// Tells the user's scrolling from a list's own, and knows whether the user is at the end.

/** Scrolling down to this close to the end counts as reaching it. Scrolling up by any distance leaves it. */
const END_TOLERANCE_PX = 8;

/** Watches one scrolling element. All scrolling by code must go through `moveTo`. */
export class ScrollTracker {
  atEnd = false;
  /** Whether the user last moved up. A position near the end then does not count as the end. */
  #isLeaving = false;
  /** @type {{ top: number, max: number } | undefined} Unset while the element is hidden. */
  #last;
  #scroller;

  /**
   * @param {HTMLElement} scroller
   * @param {() => void} onChange Called when the wheel has changed `atEnd`.
   */
  constructor(scroller, onChange) {
    this.#scroller = scroller;
    // A wheel's scrolling may begin a frame after its event. If the list grew in that frame, following the end would
    // cancel it.
    const onWheel = (/** @type {WheelEvent} */ { deltaX, deltaY, ctrlKey }) => {
      const { top, max } = this.#read();
      if (ctrlKey || Math.abs(deltaY) <= Math.abs(deltaX) || max - top > END_TOLERANCE_PX) return;
      this.#setAtEnd(deltaY > 0 || top === 0);
      onChange();
    };
    scroller.addEventListener('wheel', onWheel, { passive: true });
  }

  /** Returns whether the user has scrolled since the last call of this method or of `moveTo`. */
  takeMovement() {
    const last = this.#last;
    // Hiding an element can reset its scroll position, which is no movement by the user.
    this.#last = this.#scroller.clientHeight ? this.#read() : undefined;
    if (!last || !this.#last || this.#last.top === last.top) return false;
    const { top, max } = this.#last;
    // The browser moves the position up by itself when the content shrinks or the element grows.
    if (top < last.top && max < last.max && max - top <= 1) return false;
    if (top < last.top) this.#setAtEnd(false);
    else if (max - top <= END_TOLERANCE_PX) this.#setAtEnd(true);
    return true;
  }

  /**
   * Scrolls, unless the element is there already. A needless assignment would stop a smooth scroll.
   * @param {number} wanted
   */
  moveTo(wanted) {
    const { top, max } = this.#read();
    if (Math.abs(top - Math.max(0, Math.min(wanted, max))) >= 1) this.#scroller.scrollTop = wanted;
    this.#last = this.#read();
  }

  /** Whether the end has come into view without the user's scrolling, as when a row is folded. */
  showsEnd() {
    const { top, max } = this.#read();
    return max === 0 || (!this.#isLeaving && max - top <= 1);
  }

  /** @param {boolean} atEnd */
  #setAtEnd(atEnd) {
    this.atEnd = atEnd;
    this.#isLeaving = !atEnd;
  }

  #read() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    const max = scrollHeight - clientHeight;
    // Elastic scrolling goes past both ends and comes back.
    return { top: Math.max(0, Math.min(scrollTop, max)), max };
  }
}
