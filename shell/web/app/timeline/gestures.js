// Turns the wheel, dragging and pinching on the timeline into zooming and panning.

/**
 * @typedef {object} GestureTarget
 * @property {(factor: number, anchor: number) => void} zoomBy `anchor` is a position on the track, from 0 to 1.
 * @property {(distance: number) => void} panBy `distance` is a fraction of the track's width.
 */
/** @typedef {{ x: number, y: number }} Point */

/** A pointer that has moved less than this may still be a click or a tap. */
const DRAG_THRESHOLD_PX = 5;
/** The wheel's movement that doubles the zoom. */
const DOUBLING_PX = 60;
/** A pinch on a trackpad sends many small movements, and a notch of a mouse wheel one large one, which this limits. */
const MAX_WHEEL_STEP_PX = 30;
/** The size of a wheel's movement that is given in lines or pages. */
const LINE_PX = 20;

/**
 * Listens to the pointers and the wheel over the axis and the rows. The plain wheel and a vertical swipe are left to
 * the browser, which scrolls the rows.
 */
export class Gestures {
  /** @type {Map<number, Point>} Where each pressed pointer was when it last moved the view. */
  #pointers = new Map();
  #hasDragged = false;
  #element;
  #target;

  /**
   * @param {HTMLElement} element It contains an `.axis` with a `.track`, and a `.scroller`.
   * @param {GestureTarget} target
   */
  constructor(element, target) {
    this.#element = element;
    this.#target = target;
    element.addEventListener('wheel', (event) => this.#onWheel(event), { passive: false });
    element.addEventListener('pointerdown', (event) => this.#onPress(event));
    element.addEventListener('pointermove', (event) => this.#onMove(event));
    element.addEventListener('pointerup', (event) => this.#onRelease(event));
    element.addEventListener('pointercancel', (event) => this.#onRelease(event));
    element.addEventListener('click', (event) => this.#onClick(event), { capture: true });
    // Without this, two fingers that move up or down would scroll the rows, and the browser would cancel the pinch.
    const keepPinch = (/** @type {TouchEvent} */ event) => {
      if (this.#pointers.size > 1 && event.cancelable) event.preventDefault();
    };
    element.addEventListener('touchmove', keepPinch, { passive: false });
  }

  get #scroller() {
    return /** @type {HTMLElement} */ (this.#element.querySelector('.scroller'));
  }

  get #track() {
    return /** @type {HTMLElement} */ (this.#element.querySelector('.axis .track')).getBoundingClientRect();
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    if (!isIn(event, '.axis, .scroller')) return;
    const { left, width } = this.#track;
    const position = (event.clientX - left) / width;
    const [x, y] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? LINE_PX : 1));
    const hasZoomKey = event.ctrlKey || event.metaKey;
    const scrolls = [this.#scroller, document.documentElement].some((box) => box.scrollHeight > box.clientHeight);
    if (!hasZoomKey && (event.shiftKey || Math.abs(x) > Math.abs(y))) {
      this.#target.panBy((x || y) / width);
    } else if (hasZoomKey || isIn(event, '.axis .track') || (!scrolls && position >= 0 && position <= 1)) {
      const step = clamp(y, -MAX_WHEEL_STEP_PX, MAX_WHEEL_STEP_PX);
      this.#target.zoomBy(2 ** (-step / DOUBLING_PX), clamp(position, 0, 1));
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  #onPress(event) {
    if (event.isPrimary) {
      this.#pointers.clear();
      this.#hasDragged = false;
    }
    const isOnScrollbar = event.target === this.#scroller && event.offsetX >= this.#scroller.clientWidth;
    if (event.button !== 0 || isOnScrollbar || !isIn(event, '.axis, .scroller')) return;
    this.#pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    if (this.#pointers.size > 1) this.#startDrag();
  }

  /** @param {PointerEvent} event */
  #onMove(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    // The button was released outside the element, before the drag began.
    if (event.buttons === 0) return this.#onRelease(event);
    const to = { x: event.clientX, y: event.clientY };
    const isMouse = event.pointerType === 'mouse';
    if (!this.#hasDragged) {
      const [x, y] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
      if (Math.max(x, y) < DRAG_THRESHOLD_PX || (!isMouse && y > x)) return;
      this.#startDrag();
    }
    this.#pointers.set(event.pointerId, to);
    const { left, width } = this.#track;
    const other = [...this.#pointers.values()].find((point) => point !== to);
    if (other) {
      // The other finger has not moved in this event, so the time under it stays in place.
      const spread = (/** @type {Point} */ { x, y }) => Math.max(Math.hypot(x - other.x, y - other.y), 1);
      this.#target.zoomBy(spread(to) / spread(from), clamp((other.x - left) / width, 0, 1));
    } else {
      this.#target.panBy((from.x - to.x) / width);
      if (isMouse) this.#scroller.scrollTop += from.y - to.y;
    }
  }

  /** The element takes the pointers, because the bar under one may leave the view, and with it the page. */
  #startDrag() {
    this.#hasDragged = true;
    this.#element.toggleAttribute('data-dragging', true);
    for (const id of this.#pointers.keys()) this.#element.setPointerCapture(id);
  }

  /** @param {PointerEvent} event */
  #onRelease(event) {
    this.#pointers.delete(event.pointerId);
    if (this.#pointers.size === 0) this.#element.removeAttribute('data-dragging');
  }

  /**
   * The click that ends a drag must not open or select anything. A click that a key has caused has no `detail`.
   * @param {MouseEvent} event
   */
  #onClick(event) {
    if (this.#hasDragged && event.detail > 0) event.stopPropagation();
  }
}

/**
 * @param {Event} event
 * @param {string} selector
 */
function isIn(event, selector) {
  return event.target instanceof Element && event.target.closest(selector) !== null;
}

/** @type {(value: number, min: number, max: number) => number} */
function clamp(value, min, max) {
  return Math.max(min, Math.min(value, max));
}
