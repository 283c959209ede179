// Holds the part of a session's time that the timeline shows, and zooms and pans it.

/** @import { Span } from './scale.js' */
import { TimeScale } from './scale.js';

/**
 * Which long periods are shortened: those in which no agent works, those in which no child does, or none.
 * @typedef {'idle' | 'children' | 'none'} Shortening
 */

/** Transcripts give times in milliseconds, so a shorter view would show nothing more. */
const MIN_VIEW_MS = 100;
/** Zooming to a bar leaves room on each side, so that its neighbours show too. */
const MARGIN = 0.25;

/** One state of the view. It maps times to positions: 0 at the left edge of the track, and 1 at the right edge. */
export class Frame {
  /**
   * @param {TimeScale} scale
   * @param {number} left The position of the left edge on the whole scale.
   * @param {number} size The fraction of the whole scale that is in view.
   */
  constructor(scale, left, size) {
    this.scale = scale;
    this.size = Math.min(size, 1);
    this.left = Math.max(0, Math.min(left, 1 - this.size));
    this.start = this.timeAt(0);
    this.end = this.timeAt(1);
  }

  /** @param {number} at */
  positionOf(at) {
    return (this.scale.positionOf(at) - this.left) / this.size;
  }

  /** @param {number} position */
  timeAt(position) {
    return this.scale.timeAt(this.left + position * this.size);
  }

  /** @returns {Span[]} The positions of the shortened pauses that are in view, cut at the edges. */
  pauses() {
    const { left, size } = this;
    return this.scale
      .pauses()
      .filter(([from, to]) => to > left && from < left + size)
      .map(([from, to]) => [Math.max((from - left) / size, 0), Math.min((to - left) / size, 1)]);
  }
}

/**
 * Shows the whole session, however it grows, until the user zooms in. From then on it keeps the time at its left edge,
 * its length and the length of a shortened pause, so that nothing in view moves when the session grows.
 */
export class Viewport {
  /** @type {Span} */
  #range = [0, MIN_VIEW_MS];
  /** @type {Record<Shortening, Span[]>} The periods that each choice keeps at full length. */
  #work = { idle: [], children: [], none: [] };
  /** @type {{ start: number, length: number, pauseLength: number } | undefined} */
  #zoom;
  /** @type {Shortening} */
  #shortening = 'idle';
  /** Replaced on every change, so it can be an input of `memo`. */
  frame = new Frame(new TimeScale(this.#range, []), 0, 1);

  /** Whether any agent's times are known. */
  get hasWork() {
    return this.#work.idle.length > 0;
  }

  get isZoomed() {
    return this.#zoom !== undefined;
  }

  get canZoomIn() {
    return Math.round(this.frame.size * this.frame.scale.length) > MIN_VIEW_MS;
  }

  get shortening() {
    return this.#shortening;
  }

  /** A zoomed view keeps the times at both its edges. */
  set shortening(shortening) {
    const { start, end } = this.frame;
    const wasZoomed = this.isZoomed;
    this.#shortening = shortening;
    this.fit();
    if (wasZoomed) this.zoomTo([start, end], 0);
  }

  /**
   * Takes the turns of the root and of all other agents, in any order.
   * @param {Span[]} root
   * @param {Span[]} children
   */
  setWork(root, children) {
    const all = [...root, ...children];
    const [start, end] = extent(all) ?? [0, 0];
    this.#range = [start, Math.max(end, start + MIN_VIEW_MS)];
    this.#work = { idle: all, children, none: [this.#range] };
    this.#rebuild();
  }

  fit() {
    this.#zoom = undefined;
    this.#rebuild();
  }

  /**
   * @param {number} factor Above 1 to zoom in.
   * @param {number} anchor The position whose time stays in place.
   */
  zoomBy(factor, anchor) {
    const { left, size, scale } = this.frame;
    const newSize = Math.max(size / factor, MIN_VIEW_MS / scale.length);
    this.#show(left + anchor * (size - newSize), newSize);
  }

  /** @param {number} distance A fraction of the track's width. A positive one shows later times. */
  panBy(distance) {
    const { left, size } = this.frame;
    this.#show(left + distance * size, size);
  }

  /**
   * @param {Span} span
   * @param {number} [margin] The fraction of the span's length to leave free on each side.
   */
  zoomTo(span, margin = MARGIN) {
    const { scale } = this.frame;
    const [from, to] = span.map((at) => scale.positionOf(at));
    const size = Math.max((to - from) * (1 + 2 * margin), MIN_VIEW_MS / scale.length);
    this.#show((from + to - size) / 2, size);
  }

  /**
   * @param {number} left
   * @param {number} size
   */
  #show(left, size) {
    // Zooming in and then out by the same steps must fit again, in spite of rounding errors.
    if (size > 0.9999) return this.isZoomed ? this.fit() : undefined;
    const { scale } = this.frame;
    this.frame = new Frame(scale, left, size);
    this.#zoom = { start: this.frame.start, length: size * scale.length, pauseLength: scale.pauseLength };
  }

  #rebuild() {
    const zoom = this.#zoom;
    const scale = new TimeScale(this.#range, this.#work[this.#shortening], zoom?.pauseLength);
    this.frame = new Frame(scale, zoom ? scale.positionOf(zoom.start) : 0, zoom ? zoom.length / scale.length : 1);
  }
}

/**
 * Returns the shortest span that contains all the given ones.
 * @param {Span[]} spans
 * @returns {Span | undefined}
 */
export function extent(spans) {
  if (spans.length === 0) return undefined;
  return spans.reduce((all, [start, end]) => [Math.min(all[0], start), Math.max(all[1], end)]);
}
