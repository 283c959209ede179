// Formats the times of the timeline on the local 24-hour clock.

import { DAY, MINUTE, SECOND } from './ticks.js';

/** @type {Map<string, Clock>} */
const clocks = new Map();

/** Formats times for one language. */
export class Clock {
  #minutes;
  #seconds;
  #fractions;
  #day;
  #date;

  /**
   * Returns the cached clock for a language.
   * @param {string} language
   */
  static of(language) {
    const clock = clocks.get(language) ?? new Clock(language);
    clocks.set(language, clock);
    return clock;
  }

  /** @param {string} language */
  constructor(language) {
    const time = /** @type {const} */ ({ hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
    this.#minutes = new Intl.DateTimeFormat(language, time);
    this.#seconds = new Intl.DateTimeFormat(language, { ...time, second: '2-digit' });
    this.#fractions = new Intl.DateTimeFormat(language, { ...time, second: '2-digit', fractionalSecondDigits: 2 });
    this.#day = new Intl.DateTimeFormat(language, { month: 'short', day: 'numeric' });
    this.#date = new Intl.DateTimeFormat(language, { dateStyle: 'medium' });
  }

  /** @param {number} at */
  day(at) {
    return this.#day.format(at);
  }

  /**
   * Formats the time of day with the digits that `step` needs. Empty if the step is whole days.
   * @param {number} at
   * @param {number} step
   */
  time(at, step) {
    if (step >= DAY) return '';
    if (step >= MINUTE) return this.#minutes.format(at);
    return (step >= SECOND ? this.#seconds : this.#fractions).format(at);
  }

  /**
   * Formats a period, such as "Feb 11, 2026 21:17:14 – 21:18:41". The date is repeated only if it changes.
   * @param {number} start
   * @param {number | string} end A time, or a word such as "now".
   */
  period(start, end) {
    return `${this.#date.format(start)} ${this.times(start, end)}`;
  }

  /**
   * Formats a period without the date of its start.
   * @param {number} start
   * @param {number | string} end
   */
  times(start, end) {
    const from = this.#seconds.format(start);
    if (typeof end === 'string') return `${from} – ${end}`;
    const isSameDay = this.#date.format(end) === this.#date.format(start);
    return `${from} – ${isSameDay ? '' : `${this.day(end)} `}${this.#seconds.format(end)}`;
  }
}
