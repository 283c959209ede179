/** @import { Agent } from '/types/model.js' */
/** @import { Scene } from '/client/ui/element.js' */
/** @import { Row } from '/client/ui/entries.js' */
/** @import { Span } from '../time-scale.js' */
/** @typedef {{ scale: TimeScale, whole: Span, most: number }} Chart */
import { h, memo } from '/client/ui/dom.js';
import { elapsed, endOf, isActive, treeRows } from '/client/ui/entries.js';
import { mark } from '/client/ui/icons.js';
import { opener } from '/client/ui/opener.js';
import { totalTokens } from '/client/ui/words.js';
import { TimeScale } from '../time-scale.js';
import { AgentList } from './agent-list.js';

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** A bar for each agent, nested, beside its share of the tokens. */
export class TimelineElement extends AgentList {
  /** @type {{ agents: Agent[], now: number | false, chart: Chart } | undefined} */
  #last;

  /**
   * @protected
   * @param {Scene | undefined} scene
   */
  draw(scene) {
    if (!scene) return;
    const { agents } = scene.session;
    const now = agents.some(isActive) && scene.now;
    if (this.#last?.agents !== agents || this.#last.now !== now)
      this.#last = { agents, now, chart: chartOf(agents, scene.now) };
    const { chart } = this.#last;
    const heading = memo('axis', [chart, scene.words], () => axis(chart, scene));
    const list = { label: scene.words.get('web.tab.timeline'), heading, rows: treeRows(scene.session), estimate: 30 };
    this.drawList(list, (row, selected) =>
      memo('lane', [chart, row.source, selected, scene.words], () => lane(row, selected, chart, scene)),
    );
  }
}

/**
 * @param {Agent | undefined} agent
 * @param {number} now
 * @returns {Span[]} One span, or none if its source has no times.
 */
function spanOf(agent, now) {
  return agent?.startedAt == null ? [] : [[agent.startedAt, Math.max(agent.startedAt, endOf(agent, now))]];
}

/**
 * @param {Agent[]} agents
 * @param {number} now
 * @returns {Chart}
 */
function chartOf(agents, now) {
  const spans = agents.flatMap((agent) => spanOf(agent, now));
  const whole = spans.reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])], spans[0] ?? [0, 0]);
  const work = agents.slice(1).flatMap((agent) => spanOf(agent, now));
  return {
    whole,
    scale: new TimeScale(whole, work),
    most: agents.reduce((most, agent) => Math.max(most, totalTokens(agent.usage)), 1),
  };
}

/** @param {number} share */
function percent(share) {
  return `${(share * 100).toFixed(3)}%`;
}

/**
 * @param {Chart} chart
 * @param {Scene} scene
 */
function axis({ scale, whole }, { words }) {
  const ticks = TICKS.map((place) =>
    h('span.tick', { style: { left: percent(place) } }, words.duration(scale.timeAt(place) - whole[0])),
  );
  const pauses = scale
    .pauses()
    .map(([from, to]) => h('span.pause', { style: { left: percent(from), width: percent(to - from) } }));
  return h(
    'div.axis.lane',
    null,
    h('span.clip', null, words.get(pauses.length ? 'web.timeline.shortened' : 'web.timeline.agent')),
    h('span.track', { 'aria-hidden': 'true' }, whole[1] > whole[0] && ticks, pauses),
    h('span.time', null, words.get('web.duration')),
    h('span.share', null, words.get('web.timeline.tokens')),
  );
}

/**
 * @param {Row} row
 * @param {boolean} selected
 * @param {Chart} chart
 * @param {Scene} scene
 */
function lane(row, selected, { scale, most }, { words, now }) {
  const { agent, source, state, label } = row;
  const bars = spanOf(agent, now).map((span) => {
    const [from, to] = span.map((at) => scale.placeOf(at));
    const title = span.map((at) => words.moment(at)).join(' – ');
    return h('span.bar', { title, 'data-state': state, style: { left: percent(from), width: percent(to - from) } });
  });
  const meter =
    agent && h('span.meter', null, h('span', { style: { width: percent(totalTokens(agent.usage) / most) } }));
  const name = h('span.clip', { title: source.title }, row.depth ? source.title : agent?.badge);
  return opener(
    row,
    {
      class: row.depth ? 'lane' : 'lane root',
      'aria-current': selected && 'true',
      style: { '--depth': Math.min(row.depth, 6) },
    },
    h('span.who', null, mark(state), name),
    h('span.track', null, bars, h(bars.length ? 'span.unseen' : 'span.status', { 'data-state': state }, label)),
    h('span.time.figure', null, elapsed(agent, words, now)),
    h(
      'span.share.figure',
      { title: agent && words.tokenKinds(agent.usage) },
      meter,
      agent && words.tokens(agent.usage),
    ),
  );
}
