// Renders the strip below the timeline, which describes the selected row or bar.

/** @import { TreeRow } from '/client/ui/entries.js' */
/** @import { Actions, Chart } from './parts.js' */
import { h } from '/client/ui/dom.js';
import { shownStatus } from '/client/ui/entries.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { openButton } from '/client/ui/open-button.js';
import { barsOf } from './bars.js';
import { barTimes } from './lane.js';
import { control, rowName } from './parts.js';
import { extent } from './viewport.js';

/**
 * Until something is selected, the strip says how to use the timeline.
 * @param {TreeRow | undefined} row
 * @param {number | undefined} turn
 * @param {Chart} chart
 * @param {Actions} actions
 */
export function details(row, turn, chart, actions) {
  const { words } = chart;
  const help = [
    h('p.help.for-mouse', null, words.get('web.timeline.help')),
    h('p.help.for-touch', null, words.get('web.timeline.helpTouch')),
  ];
  return h(
    'section.bar-details',
    { 'aria-label': words.get('web.timeline.details') },
    row ? [summary(row, turn, chart), controls(row, turn, chart, actions), figures(row, turn, chart)] : help,
  );
}

/**
 * @param {TreeRow} row
 * @param {number | undefined} turn
 * @param {Chart} chart
 */
function summary(row, turn, chart) {
  const { words } = chart;
  const bars = barsOf(row.agent, chart);
  const bar = turn !== undefined && bars.length > 1 ? bars[turn] : undefined;
  const { state, label } =
    bar && !bar.ongoing ? { state: bar.state, label: words.named('status', bar.state) } : shownStatus(row, chart);
  const count = words.number(bars.length);
  return h(
    'p.about',
    { 'aria-live': 'polite' },
    statusIcon(state),
    h('b.clip', null, rowName(row)),
    bar && h('span.figure', null, words.get('web.timeline.turn', { number: words.number(Number(turn) + 1), count })),
    h('span.status', { 'data-state': state }, label),
  );
}

/**
 * A turn has no tokens of its own, so an agent with several turns has its figures marked as totals.
 * @param {TreeRow} row
 * @param {number | undefined} turn
 * @param {Chart} chart
 */
function figures(row, turn, chart) {
  const { agent } = row;
  if (!agent) return null;
  const { words } = chart;
  const bars = barsOf(agent, chart);
  const span = extent(bars.map((bar) => bar.span));
  const bar = turn !== undefined && bars.length > 1 ? bars[turn] : undefined;
  const period = span ? barTimes({ ...bars[bars.length - 1], span }, chart)[0] : words.get('web.timeline.noTimes');
  const hasTokens = agent.usage.certainty !== 'unknown';
  const totals = [shownStatus(row, chart).time, hasTokens && words.tokensAndCost(agent.usage)];
  const total = totals.filter(Boolean).join(' · ');
  const lines = [
    bar ? barTimes(bar, chart).join(' · ') : period,
    bars.length > 1 ? words.get('web.timeline.inAll', { figures: total }) : total,
    words.tokenKinds(agent.usage),
  ];
  return h(
    'p.numbers',
    null,
    lines.map((line) => line && h('span', null, line)),
  );
}

/**
 * @param {TreeRow} row
 * @param {number | undefined} turn
 * @param {Chart} chart
 * @param {Actions} actions
 */
function controls(row, turn, chart, actions) {
  const count = barsOf(row.agent, chart).length;
  const [previous, next, zoom, open] = ['previousTurn', 'nextTurn', 'zoomToBar', 'open'].map((name) =>
    chart.words.get(`web.timeline.${name}`),
  );
  const isLast = turn === count - 1;
  return h(
    'div.controls',
    null,
    count > 1 && [
      control(
        { label: previous, shortcut: '[', enabled: turn !== 0, onclick: () => actions.stepTurn(-1) },
        icon('left'),
      ),
      control({ label: next, shortcut: ']', enabled: !isLast, onclick: () => actions.stepTurn(1) }, icon('right')),
    ],
    count > 0 && control({ label: zoom, shortcut: 'Z', onclick: () => actions.zoomTo(row, turn) }, icon('zoom')),
    row.agent && openButton(row, { class: 'button' }, open),
  );
}
