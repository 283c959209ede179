// Renders the controls of the usage page, and the report: its totals, the chart, the groupings and the notes.

/** @import { Child } from '/client/ui/dom.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { Route } from '../route.js' */
/** @import { UsageView } from '../views/usage.js' */
/** @import { Measure } from './choices.js' */
import { h } from '/client/ui/dom.js';
import { hasCost, totalTokens } from '/client/ui/formatter.js';
import { href, navigateTo } from '../route.js';
import { readProblems } from '../views/request-notices.js';
import { chosenPeriod, chosenRange, MEASURES, PERIODS, RANGES, REPORT_FIELDS, withChoices } from './choices.js';
import { figure, shortCount, subagentPercent } from './figures.js';
import { dayName, today } from './periods.js';
import { groupCard } from './rows.js';

const GROUPINGS = /** @type {const} */ (['project', 'model', 'type', 'harness']);
const DEFAULT_CUSTOM_DAYS = 30;

/**
 * @param {Route} route
 * @param {Measure} measure
 * @param {Formatter} words
 */
export function usageControls(route, measure, words) {
  const { name, first = today() + 1 - DEFAULT_CUSTOM_DAYS, last = today() } = chosenRange(route);
  const valueOf = (/** @type {Event} */ event) => /** @type {HTMLInputElement} */ (event.target).value;
  /** @param {Event} event */
  const onchange = (event) => {
    const range = valueOf(event);
    const [from, to] = range === 'custom' ? [first, last].map(dayName) : [];
    navigateTo(withChoices(route, { range: range === 'all' ? undefined : range, from, to, period: undefined }));
  };
  const date = (/** @type {string} */ end) =>
    h(
      'label',
      null,
      words.get(`web.usage.${end}`),
      h('input.query-field', {
        type: 'date',
        name: end,
        max: '9999-01-01',
        onchange: (/** @type {Event} */ event) => location.replace(href(withChoices(route, { [end]: valueOf(event) }))),
      }),
    );
  const ranges = RANGES.map((value) => h('option', { value }, words.get(`web.usage.range.${value}`)));
  return h(
    'div.query-controls',
    null,
    h('select.query-field', { 'aria-label': words.get('web.usage.range'), '.value': name, onchange }, ranges),
    name === 'custom' && h('div.usage-dates', null, date('from'), date('to')),
    segments('measure', MEASURES, measure, 'web.usage.measure', route, words),
  );
}

/**
 * Renders a choice among a few values as a row of links.
 * @param {string} option
 * @param {readonly string[]} values
 * @param {string} chosen
 * @param {string} keyPrefix
 * @param {Route} route
 * @param {Formatter} words
 */
function segments(option, values, chosen, keyPrefix, route, words) {
  const links = values.map((value) =>
    h(
      'a',
      { href: href(withChoices(route, { [option]: value })), 'aria-current': value === chosen && 'true' },
      words.get(`${keyPrefix}.${value}`),
    ),
  );
  return h('div.usage-segments', { role: 'group', 'aria-label': words.get(`web.usage.${option}`) }, links);
}

/**
 * @param {UsageView} view
 * @param {string | undefined} zone
 */
export function usageOverview(view, zone) {
  const { report, route, measure, words } = view;
  const period = chosenPeriod(route, report);
  const hasUnknownCost = Object.values(report[REPORT_FIELDS[period]] ?? {}).some(({ total }) => !hasCost(total));
  return [
    totals(view),
    h(
      'section.usage-card.over-time',
      null,
      h('h2', null, words.get(`web.usage.overTime.${measure}`)),
      segments('period', PERIODS, period, 'web.usage.by', route, words),
      h('shell-usage-chart', { '.view': view }),
      h(
        'p.chart-legend',
        null,
        h('span', null, words.get('web.usage.main')),
        h('span.delegated', null, words.get('web.usage.subagents')),
        measure === 'cost' && hasUnknownCost && h('span.unknown', null, words.get('web.usage.costUnknown')),
      ),
    ),
    h(
      'div.usage-groups',
      null,
      GROUPINGS.map((by) => groupCard(by, view)),
    ),
    notes(view, zone),
  ];
}

/** @param {UsageView} view */
function totals({ report, route, words }) {
  const { total, subagents } = report;
  const percent = subagentPercent(report);
  const everyDigit = `${total.certainty === 'exact' ? '' : '≥'}${words.number(totalTokens(total))}`;
  /** @type {(key: string, value: string, detail: Child) => Child} */
  const tile = (key, value, detail) =>
    h('div', null, h('dt', null, words.get(key)), h('dd.amount', null, value), h('dd', null, detail));
  const allSessions = { href: href(withChoices(route, { by: 'all', group: undefined })) };
  return h(
    'dl.usage-totals',
    null,
    tile('web.cost.atList', words.cost(total), words.count('web.usage.requests', total.apiCalls)),
    tile('web.usage.measure.tokens', figure(total, 'tokens', words), total.certainty !== 'unknown' && everyDigit),
    tile(
      'web.usage.subagentCost',
      words.cost(subagents),
      words.get(percent ? 'web.usage.subagentShare' : 'web.usage.noSubagents', { percent }),
    ),
    tile(
      'web.sessions',
      words.number(report.sessions.length),
      h('a', allSessions, words.get('web.usage.sessions.list')),
    ),
  );
}

/**
 * Says what the figures mean and what they leave out, as the notes below the table of `offshoot usage` do.
 * @param {UsageView} view
 * @param {string | undefined} zone
 */
function notes({ report: { total, unrecorded, diagnostics }, words }, zone) {
  const models = total.cost?.unpriced.join(words.get('list.separator'));
  const lines = [
    words.tokenKinds(total),
    unrecorded && words.get('state.unrecorded', { count: shortCount(totalTokens(unrecorded)) }),
    total.certainty !== 'exact' && words.get('web.usage.lowerBound'),
    models && words.get('web.usage.unpriced', { models }),
    words.get('web.cost.list'),
    zone && words.get('web.usage.zone', { zone }),
  ];
  return h(
    'div.usage-notes',
    null,
    lines.map((line) => line && h('p', null, line)),
    readProblems(diagnostics, words),
  );
}
