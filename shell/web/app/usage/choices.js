// Reads the choices of the usage page from its link. A value that makes no sense is taken as absent.

/** @import { UsageGrouping } from '/client/client.js' */
/** @import { UsageReport } from '/types/model.js' */
/** @import { Route } from '../route.js' */
/** @import { Period } from './periods.js' */
import { hasCost } from '/client/ui/formatter.js';
import { localMidnight, parsePeriod, today } from './periods.js';

/** @typedef {'cost' | 'tokens'} Measure */

/** A number is a count of days that ends with today. */
export const RANGES = ['all', '1', '7', '30', '90', '365', 'custom'];
export const MEASURES = /** @type {const} */ (['cost', 'tokens']);
export const PERIODS = /** @type {const} */ (['day', 'week', 'month']);
/** The field of the report that has the rows of each grouping. */
export const REPORT_FIELDS = /** @type {const} */ ({
  project: 'byProject',
  model: 'byModel',
  type: 'byAgentType',
  harness: 'byHarness',
  day: 'byDay',
  week: 'byWeek',
  month: 'byMonth',
});
/** The longest spans, in days, that the chart shows by day and by week unless the user chooses. */
const MAX_DAYS = 62;
const MAX_DAYS_BY_WEEK = 210;
/** The host takes no time outside the years 0 to 9999. */
const LAST_DAY = parsePeriod('day', '9999-12-01');

/**
 * The chosen time range, with its first and last day if it has them. The default is all time, which is never empty.
 * @param {Route} route
 */
export function chosenRange({ options = {} }) {
  const name = RANGES.find((range) => range === options.range) ?? 'all';
  /** @type {number | undefined} */
  let first;
  /** @type {number | undefined} */
  let last;
  if (name === 'custom') {
    first = chosenDay(options.from);
    last = chosenDay(options.to);
    if (first !== undefined && last !== undefined && first > last) [first, last] = [last, first];
  } else if (name !== 'all') {
    last = today();
    first = last + 1 - Number(name);
  }
  const since = first === undefined ? undefined : localMidnight(first);
  const until = last === undefined ? undefined : localMidnight(last + 1);
  return { name, first, last, times: { since, until } };
}

/** @param {string} [text] */
function chosenDay(text = '') {
  const day = /^(?!0000)\d{4}-/.test(text) ? parsePeriod('day', text) : NaN;
  return day <= LAST_DAY ? day : undefined;
}

/**
 * The default is the cost, unless none is known.
 * @param {Route} route
 * @param {UsageReport | undefined} report
 * @returns {Measure}
 */
export function chosenMeasure({ options }, report) {
  const byDefault = !report?.sessions.length || hasCost(report.total) ? 'cost' : 'tokens';
  return MEASURES.find((measure) => measure === options?.measure) ?? byDefault;
}

/**
 * The default depends on the span that the chart covers.
 * @param {Route} route
 * @param {UsageReport} report
 * @returns {Period}
 */
export function chosenPeriod(route, report) {
  const days = Object.keys(report.byDay).map((name) => parsePeriod('day', name));
  const { first = Math.min(...days), last = Math.max(...days) } = chosenRange(route);
  const fitting = last - first <= MAX_DAYS ? 'day' : last - first <= MAX_DAYS_BY_WEEK ? 'week' : 'month';
  return PERIODS.find((period) => period === route.options?.period) ?? fitting;
}

/**
 * The row whose sessions are listed. It has no `by` if that is the total.
 * @param {Route} route
 * @returns {{ by?: UsageGrouping, group?: string } | undefined}
 */
export function chosenRow({ options: { by = '', group = '' } = {} }) {
  if (by === 'all') return {};
  return Object.hasOwn(REPORT_FIELDS, by) ? { by: /** @type {UsageGrouping} */ (by), group } : undefined;
}

/**
 * The same page with some choices changed.
 * @param {Route} route
 * @param {Record<string, string | undefined>} changes
 * @returns {Route}
 */
export function withChoices(route, changes) {
  return { page: route.page, options: { ...route.options, ...changes } };
}
