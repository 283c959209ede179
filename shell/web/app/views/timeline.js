// The <shell-timeline> element, which is the Timeline tab of a session.

/** @import { Agent } from '/types/model.js' */
/** @import { DrawContext } from '/client/ui/element.js' */
/** @import { TreeRow } from '/client/ui/entries.js' */
/** @import { Span } from '../time-scale.js' */
/** @typedef {{ scale: TimeScale, range: Span, maxTokens: number, zoomed: boolean }} Chart */
import { h, memo } from '/client/ui/dom.js';
import { elapsed, endTime, isActive, treeRows } from '/client/ui/entries.js';
import { statusIcon } from '/client/ui/icons.js';
import { openButton } from '/client/ui/open-button.js';
import { totalTokens } from '/client/ui/formatter.js';
import { TimeScale } from '../time-scale.js';
import { AgentList } from './agent-list.js';

const TICKS = [0, 0.25, 0.5, 0.75, 1];
/** The height of a row in pixels. It must match `timeline.css`. */
const LANE_HEIGHT = 30;
/** With more rows than this, the bars would be too short to see, so the axis covers only the rows near the viewport. */
const UNZOOMED_ROWS = 50;
/** A zoomed axis changes only once per this many scrolled rows, so that the bars do not move all the time. */
const ZOOM_STEP = 10;

/** Shows a bar for the time in which each agent ran, and a meter for the tokens that it used. */
export class TimelineElement extends AgentList {
  /** @type {{ inputs: unknown[], chart: Chart } | undefined} */
  #cache;

  /**
   * @protected
   * @param {DrawContext | undefined} context
   */
  draw(context) {
    if (!context) return;
    const rows = treeRows(context.session);
    const [start, end] = this.#rowsOnAxis(rows.length);
    const inputs = [rows, start, end, context.session.agents.some(isActive) && context.now];
    if (!this.#cache?.inputs.every((input, position) => input === inputs[position])) {
      this.#cache = { inputs, chart: chartOf(rows, [start, end], context.now) };
    }
    const { chart } = this.#cache;
    const heading = memo('axis', [chart, context.words], () => axis(chart, context));
    const list = { label: context.words.get('web.tab.timeline'), heading, rows, estimate: LANE_HEIGHT };
    this.drawList(list, (row, selected) =>
      memo('lane', [chart, row.source, selected, context.words], () => lane(row, selected, chart, context)),
    );
  }

  /**
   * Returns the range of rows whose times the axis covers.
   * @param {number} count
   */
  #rowsOnAxis(count) {
    if (count <= UNZOOMED_ROWS) return [0, count];
    const top = this.querySelector('.scroller')?.scrollTop ?? 0;
    const start = Math.floor(top / LANE_HEIGHT / ZOOM_STEP) * ZOOM_STEP;
    return [Math.max(start, 1), start + ZOOM_STEP + Math.ceil(this.clientHeight / LANE_HEIGHT)];
  }
}

/**
 * @param {Agent | undefined} agent
 * @param {number} now
 * @returns {Span[]} One span, or none if the agent's start time is unknown.
 */
function spanOf(agent, now) {
  return agent?.startedAt == null ? [] : [[agent.startedAt, Math.max(agent.startedAt, endTime(agent, now))]];
}

/**
 * @param {TreeRow[]} rows
 * @param {[start: number, end: number]} covered
 * @param {number} now
 * @returns {Chart}
 */
function chartOf(rows, [start, end], now) {
  const spans = rows.slice(start, end).flatMap((row) => spanOf(row.agent, now));
  const range = spans.reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])], spans[0] ?? [0, 0]);
  const work = rows.slice(Math.max(start, 1), end).flatMap((row) => spanOf(row.agent, now));
  const maxTokens = rows
    .slice(start, end)
    .reduce((maxTokens, { agent }) => Math.max(maxTokens, agent ? totalTokens(agent.usage) : 0), 1);
  return { range, scale: new TimeScale(range, work), maxTokens, zoomed: start > 0 };
}

/** @param {number} share */
function percent(share) {
  return `${(share * 100).toFixed(3)}%`;
}

/**
 * @param {Chart} chart
 * @param {DrawContext} context
 */
function axis({ scale, range, zoomed }, { words }) {
  const ticks = TICKS.map((position) =>
    h('span.tick', { style: { left: percent(position) } }, words.duration(scale.timeAt(position) - range[0])),
  );
  const pauses = scale
    .pauses()
    .map(([from, to]) => h('span.pause', { style: { left: percent(from), width: percent(to - from) } }));
  const shortened = pauses.length > 0 && words.get('web.timeline.shortened');
  const since = zoomed && range[0] > 0 && words.get('web.timeline.since', { time: words.moment(range[0]) });
  return h(
    'div.axis.lane',
    null,
    h('span.clip', null, since || shortened || words.get('web.timeline.agent')),
    h('span.track', { 'aria-hidden': 'true', title: shortened }, range[1] > range[0] && ticks, pauses),
    h('span.time', null, words.get('web.duration')),
    h('span.share', null, words.get('web.timeline.tokens')),
  );
}

/**
 * @param {TreeRow} row
 * @param {boolean} selected
 * @param {Chart} chart
 * @param {DrawContext} context
 */
function lane(row, selected, { scale, maxTokens }, { words, now }) {
  const { agent, source, state, label } = row;
  const bars = spanOf(agent, now).map((span) => {
    const [from, to] = span.map((at) => scale.positionOf(at));
    const title = span.map((at) => words.moment(at)).join(' – ');
    return h('span.bar', { title, 'data-state': state, style: { left: percent(from), width: percent(to - from) } });
  });
  const meter =
    agent && h('span.meter', null, h('span', { style: { width: percent(totalTokens(agent.usage) / maxTokens) } }));
  const name = h(
    'span.clip',
    { title: source.title },
    agent?.kind === 'root' || agent?.kind === 'housekeeping' ? agent.badge : source.title,
  );
  return openButton(
    row,
    {
      class: row.depth ? 'lane' : 'lane root',
      'aria-current': selected && 'true',
      style: { '--depth': Math.min(row.depth, 6) },
    },
    h('span.who', null, statusIcon(state), name),
    h(
      'span.track',
      null,
      bars,
      h(bars.length ? 'span.visually-hidden' : 'span.status', { 'data-state': state }, label),
    ),
    h('span.time.figure', null, elapsed(agent, words, now)),
    h(
      'span.share.figure',
      { title: agent && words.tokenKinds(agent.usage) },
      meter,
      agent && words.tokens(agent.usage),
    ),
  );
}
