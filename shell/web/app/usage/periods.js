// The calendar of the usage page. Days, weeks and months are numbered, so that the empty ones between two are known.
// The numbers stand for dates without a time zone, because the host has already put each request in its local day.

/** @typedef {'day' | 'week' | 'month'} Period */

const DAY_MS = 86_400_000;
/** Day 0, 1 January 1970, was a Thursday. So week 0 began three days earlier. */
const WEEK_OFFSET = 3;
/** A longer gap is shortened. Otherwise one request with a wrong date could make the chart millions of bars wide. */
const MAX_GAP = 190;
const SHORTENED_GAP = 8;

/**
 * @param {number} year
 * @param {number} month From 1.
 * @param {number} day
 */
function dayNumber(year, month, day) {
  return new Date(0).setUTCFullYear(year, month - 1, day) / DAY_MS;
}

/** The number of the browser's current day. */
export function today() {
  const now = new Date();
  return dayNumber(now.getFullYear(), now.getMonth() + 1, now.getDate());
}

/**
 * The time at which a day begins in the browser's time zone.
 * @param {number} day
 */
export function localMidnight(day) {
  return new Date(1970, 0, 1 + day).toISOString();
}

/** @param {number} day */
export function dayName(day) {
  return new Date(day * DAY_MS).toISOString().split('T')[0];
}

/**
 * The number of the period that contains a day.
 * @param {Period} period
 * @param {number} day
 */
export function periodOf(period, day) {
  if (period === 'day') return day;
  if (period === 'week') return Math.floor((day + WEEK_OFFSET) / 7);
  const date = new Date(day * DAY_MS);
  return date.getUTCFullYear() * 12 + date.getUTCMonth();
}

/**
 * The number of a period that the host names `2026-01-31`, `2026-W05` or `2026-01`. It is `NaN` for any other text.
 * @param {Period} period
 * @param {string} name
 */
export function parsePeriod(period, name) {
  const [, year, part, day] = (/^(-?\d{1,6})-W?(\d\d)(?:-(\d\d))?$/.exec(name) ?? []).map(Number);
  if (period === 'day') return dayNumber(year, part, day);
  // The first ISO week of a year is the one that has 4 January.
  if (period === 'week') return periodOf('week', dayNumber(year, 1, 4)) + part - 1;
  return periodOf('month', dayNumber(year, part, 1));
}

/**
 * The first day of a period, as a date in UTC.
 * @param {Period} period
 * @param {number} number
 */
export function periodStart(period, number) {
  if (period === 'month') return new Date(dayNumber(0, number + 1, 1) * DAY_MS);
  return new Date((period === 'week' ? number * 7 - WEEK_OFFSET : number) * DAY_MS);
}

/**
 * Returns a function that writes a period in full, such as "Jan 26 – Feb 1, 2026".
 * @param {Period} period
 * @param {string} language
 * @returns {(number: number) => string}
 */
export function periodFormat(period, language) {
  /** @type {Record<Period, Intl.DateTimeFormatOptions>} */
  const options = {
    day: { weekday: 'short', month: 'short', day: 'numeric' },
    week: { month: 'short', day: 'numeric' },
    month: { month: 'long' },
  };
  const format = new Intl.DateTimeFormat(language, { ...options[period], year: 'numeric', timeZone: 'UTC' });
  return (number) => {
    const start = periodStart(period, number);
    return period === 'week' ? format.formatRange(start, start.getTime() + 6 * DAY_MS) : format.format(start);
  };
}

/**
 * Lays periods out on an axis, with a slot for each period from the first to the last.
 * @param {number[]} numbers The periods that must have a slot, in any order.
 * @returns {(number | undefined)[]} The period in each slot. The slots of a shortened gap have none.
 */
export function axisSlots(numbers) {
  /** @type {(number | undefined)[]} */
  const slots = [];
  const sorted = [...new Set(numbers)].sort((a, b) => a - b);
  for (const [index, number] of sorted.entries()) {
    const next = sorted[index + 1] ?? number + 1;
    if (next - number > MAX_GAP) slots.push(number, ...Array(SHORTENED_GAP));
    else for (let each = number; each < next; each++) slots.push(each);
  }
  return slots;
}
