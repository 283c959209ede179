// Renders one row of the timeline: an agent's name, a bar for each of its turns, its duration and its tokens.

/** @import { TreeRow } from '/client/ui/entries.js' */
/** @import { Bar } from './bars.js' */
/** @import { Actions, Chart } from './parts.js' */
import { h, memo } from '/client/ui/dom.js';
import { shownStatus } from '/client/ui/entries.js';
import { totalTokens } from '/client/ui/formatter.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { openButton } from '/client/ui/open-button.js';
import { barsOf } from './bars.js';
import { control, percent, rowName } from './parts.js';

/** A narrower bar gets a pin above it, so that it can be seen. It is never widened, which could fake an overlap. */
const MIN_BAR_PX = 2;
/** The width of a pin's head in `timeline-track.css`. */
const PIN_HEAD_PX = 5;
/** A click this close to a bar selects it, so that a finger can hit a pin. */
const REACH_PX = 16;
/** If all of a row's bars take less room than this, its times are written beside them. */
const CAPTION_BELOW_PX = 24;

/**
 * @param {TreeRow} row
 * @param {{ isOpen: boolean, isSelected: boolean, turn?: number }} state `isOpen` says that the child pane shows it.
 * @param {Chart} chart
 * @param {Actions} actions
 */
export function lane(row, { isOpen, isSelected, turn }, chart, actions) {
  const { words, maxTokens } = chart;
  const { agent } = row;
  const { state, label, time } = shownStatus(row, chart);
  const bars = barsOf(agent, chart);
  const name = rowName(row);
  const opener = () =>
    openButton(
      row,
      { class: 'who', 'aria-current': isOpen && 'true', style: { '--depth': Math.min(row.depth, 6) } },
      statusIcon(state),
      h('span.clip', { title: row.title }, name),
      h('span.visually-hidden', null, [label, time].filter(Boolean).join(', ')),
    );
  // The root often has more tokens than all its children together, so the meters compare only the children.
  const meter = () =>
    agent?.parentId &&
    h('span.meter', null, h('span', { style: { width: percent(totalTokens(agent.usage) / maxTokens) } }));
  const share = () => h('span.share.figure', null, meter(), agent && words.tokens(agent.usage));
  const zoom = { label: words.get('web.timeline.zoomTo', { name }), shortcut: 'Z', onclick: () => actions.zoomTo(row) };
  const turnAt = (/** @type {MouseEvent} */ event) => nearestTurn(event, bars, chart);
  const pointerEvents = {
    onclick: (/** @type {MouseEvent} */ event) => {
      // The keys then go on from this row.
      const track = /** @type {Element} */ (event.currentTarget);
      track.parentElement?.querySelector('button')?.focus({ preventScroll: true });
      actions.select(row, turnAt(event));
    },
    ondblclick: (/** @type {MouseEvent} */ event) => actions.zoomTo(row, turnAt(event)),
  };
  return h(
    'div.lane',
    {
      class: [row.depth === 0 && 'root', isSelected && 'selected'].filter(Boolean).join(' '),
      onfocusin: () => isSelected || actions.select(row),
    },
    memo('opener', [row.source, row.depth, isOpen, state, label, time], opener),
    h(
      'span.track',
      pointerEvents,
      bars.length > 0
        ? barsInView(bars, turn, chart)
        : h('span.status', { 'data-state': state, 'aria-hidden': 'true' }, label),
    ),
    h('span.time.figure', null, time),
    memo('share', [agent, maxTokens, words], share),
    // The Z key does the same, so Tab need not stop here in every row.
    bars.length > 0 && memo('zoom', [row.source, words], () => control({ ...zoom, tabindex: -1 }, icon('zoom'))),
  );
}

/**
 * Renders the bars that are in view, cut at the edges. If there are none, arrows point to where they are.
 * @param {Bar[]} bars
 * @param {number | undefined} selectedTurn
 * @param {Chart} chart
 */
function barsInView(bars, selectedTurn, chart) {
  const { frame, width } = chart;
  const isBefore = (/** @type {Bar} */ { span }) => span[1] < Math.floor(frame.start);
  const isAfter = (/** @type {Bar} */ { span }) => span[0] > Math.ceil(frame.end);
  const views = [];
  /** @type {Map<string, number>} The position of the latest pin of each state. */
  const pins = new Map();
  for (const [turn, bar] of bars.entries()) {
    if (isBefore(bar) || isAfter(bar)) continue;
    const from = frame.positionOf(bar.span[0]);
    const to = frame.positionOf(bar.span[1]);
    const isPin = (to - from) * width < MIN_BAR_PX;
    const isSelected = turn === selectedTurn;
    if (isPin) {
      // Of thousands of turns, most would be drawn on top of another that looks the same.
      if (!isSelected && Math.abs(from - (pins.get(bar.state) ?? -Infinity)) * width < PIN_HEAD_PX) continue;
      pins.set(bar.state, from);
    }
    const classes = { pin: isPin, selected: isSelected, 'open-start': from < 0, 'open-end': to > 1 || bar.ongoing };
    const left = Math.max(from, 0);
    views.push(
      h('span.bar', {
        class: Object.entries(classes)
          .flatMap(([name, applies]) => (applies ? name : []))
          .join(' '),
        'data-state': bar.state,
        style: { left: percent(left), width: percent(Math.max(Math.min(to, 1) - left, 0)) },
        // Formatting every bar's times on every frame would slow panning down.
        onpointerenter: (/** @type {Event} */ event) =>
          /** @type {Element} */ (event.currentTarget).setAttribute('title', barTimes(bar, chart).join(' · ')),
      }),
    );
  }
  if (views.length > 0) return [views, caption(bars, chart)];
  return [
    bars.some(isBefore) && h('span.elsewhere', null, icon('left')),
    bars.some(isAfter) && h('span.elsewhere.later', null, icon('right')),
  ];
}

/**
 * Writes the times beside a row's bars if those are too small to read. Pins of children that ran one after another can
 * share a pixel, and then only this tells them from children that ran together.
 * @param {Bar[]} bars
 * @param {Chart} chart
 */
function caption(bars, { frame, width, clock, words }) {
  const [start, lastEnd] = [bars[0].span[0], bars[bars.length - 1].span[1]];
  const [from, to] = [start, lastEnd].map((at) => frame.positionOf(at));
  if (to < from || (to - from) * width >= CAPTION_BELOW_PX) return null;
  const end = bars[bars.length - 1].ongoing ? words.get('web.timeline.now') : lastEnd;
  const style = from < 0.5 ? { left: percent(to) } : { right: percent(1 - from) };
  return h(
    'span.caption',
    { style },
    memo('times', [start, end, clock], () => h('span', null, clock.times(start, end))),
  );
}

/**
 * Formats when a bar began and ended, and how long it is.
 * @param {Bar} bar
 * @param {Chart} chart
 */
export function barTimes({ span: [start, end], ongoing }, { clock, words }) {
  return [clock.period(start, ongoing ? words.get('web.timeline.now') : end), words.duration(end - start)];
}

/**
 * Returns the index of the bar under a click on a track, or of the nearest one within reach.
 * @param {MouseEvent} event
 * @param {Bar[]} bars
 * @param {Chart} chart
 */
function nearestTurn(event, bars, { frame }) {
  const { left, width } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
  const position = (event.clientX - left) / width;
  let nearest;
  let least = REACH_PX / width;
  for (const [turn, { span }] of bars.entries()) {
    const distance = Math.max(frame.positionOf(span[0]) - position, position - frame.positionOf(span[1]), 0);
    if (distance >= least) continue;
    nearest = turn;
    least = distance;
  }
  return nearest;
}
