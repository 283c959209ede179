// Chooses the ticks of the timeline's axis: round times on the local clock, far enough apart for their labels.

/** @import { Frame } from './viewport.js' */
/** @typedef {{ at: number, position: number, step: number }} Tick `at` is a multiple of `step` on the local clock. */

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const STEPS = [
  ...[1, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14].map((count) => count * DAY),
];

/**
 * Returns the ticks in view. None is inside a shortened pause. A period between two pauses that is too short to have a
 * multiple of the step gets the roundest time that it has.
 * @param {Frame} frame
 * @param {number} spacing The least distance between two ticks, as a fraction of the track's width.
 * @returns {Tick[]}
 */
export function ticksOf(frame, spacing) {
  const shortest = spacing * frame.size * frame.scale.length;
  const step = STEPS.find((step) => step >= shortest) ?? Math.ceil(shortest / DAY) * DAY;
  const coarseToFine = [step, ...STEPS.filter((finer) => finer < step).reverse()];
  /** @type {Tick[]} */
  const ticks = [];
  // The first position at which there is room for a tick, and its time.
  let free = 0;
  let freeAt = frame.start;
  for (const [start, periodEnd] of frame.scale.evenPeriods()) {
    if (free > 1 || start > frame.end) break;
    if (periodEnd < freeAt) continue;
    const end = Math.min(periodEnd, frame.end);
    const unit = coarseToFine.find((unit) => roundUp(Math.max(start, frame.start), unit) <= end);
    if (!unit) continue;
    for (
      let at = roundUp(Math.max(start, freeAt), unit);
      at <= end && free <= 1;
      at = roundUp(Math.max(freeAt, at + 1), unit)
    ) {
      const position = frame.positionOf(at);
      ticks.push({ at, position, step: unit });
      // A little less than the spacing, so that a rounding error cannot skip the next multiple.
      free = position + spacing * 0.99;
      freeAt = frame.timeAt(free);
    }
  }
  return ticks;
}

/**
 * Returns the first multiple of `step` on the local clock that is not before `at`.
 * @param {number} at
 * @param {number} step
 */
function roundUp(at, step) {
  const offsetAt = (/** @type {number} */ time) => new Date(time).getTimezoneOffset() * MINUTE;
  const local = Math.ceil((at - offsetAt(at)) / step) * step;
  const rounded = local + offsetAt(at);
  // Daylight saving time may begin or end before that multiple.
  const corrected = local + offsetAt(rounded);
  return corrected >= at && offsetAt(corrected) === offsetAt(rounded) ? corrected : rounded;
}
