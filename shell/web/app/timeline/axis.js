// Renders what is above and behind the timeline's rows: the toolbar, the axis, the grid lines and the pauses.

/** @import { Actions, Chart } from './parts.js' */
/** @import { Span } from './scale.js' */
/** @import { Shortening, Viewport } from './viewport.js' */
import { h, memo } from '/client/ui/dom.js';
import { icon } from '/client/ui/icons.js';
import { control, percent } from './parts.js';
import { ticksOf } from './ticks.js';

/** The room for a tick's label, such as "21:17:14.50", and the gap after it. */
const TICK_SPACING_PX = 76;
/** About the width of a digit. A tick at the right edge has a label only if that fits. */
const DIGIT_PX = 7;
/** A narrower pause is a plain mark on the axis, because hatching it behind the rows would only be noise. */
const MIN_HATCHED_PX = 4;
/** @type {Shortening[]} */
const SHORTENINGS = ['idle', 'children', 'none'];

/**
 * @param {Viewport} viewport
 * @param {Chart} chart
 * @param {Actions} actions
 */
export function toolbar(viewport, { frame, clock, words }, actions) {
  const { isZoomed, canZoomIn, hasWork, shortening } = viewport;
  const onchange = (/** @type {Event} */ event) =>
    actions.shorten(SHORTENINGS[/** @type {HTMLSelectElement} */ (event.target).selectedIndex]);
  const scale = h(
    'select',
    { 'aria-label': words.get('web.timeline.scale'), '.value': shortening, onchange },
    SHORTENINGS.map((value) => h('option', { value }, words.get(`web.timeline.scale.${value}`))),
  );
  const legend =
    frame.pauses().length > 0 && h('span.pause-key.figure', null, h('span.pause'), words.get('web.timeline.shortened'));
  const [zoomOut, zoomIn, fitRows, fit] = ['zoomOut', 'zoomIn', 'fitRows', 'fit'].map((name) =>
    words.get(`web.timeline.${name}`),
  );
  const zoom = h(
    'div.controls',
    null,
    control({ label: zoomOut, shortcut: '-', enabled: isZoomed, onclick: actions.zoomOut }, icon('minus')),
    control({ label: zoomIn, shortcut: '+', enabled: hasWork && canZoomIn, onclick: actions.zoomIn }, icon('plus')),
    control({ label: fitRows, shortcut: 'F', enabled: hasWork, onclick: actions.fitRows, class: 'button' }, fitRows),
    control({ label: fit, shortcut: '0', enabled: isZoomed, onclick: actions.fit, class: 'button' }, icon('fit'), fit),
  );
  // The edges are computed from positions, so a time on a whole second can come out a little below it.
  const [start, end] = [frame.start, frame.end].map(Math.round);
  const period = hasWork ? clock.period(start, end) : words.get('web.timeline.noTimes');
  return h('div.toolbar', null, h('span.period', null, period), legend, scale, zoom);
}

/**
 * Renders the axis, and the backdrop that continues its ticks and pauses behind the rows.
 * @param {Chart} chart
 * @param {boolean} hasWork
 */
export function axis(chart, hasWork) {
  const { frame, width, clock, words } = chart;
  const inputs = [frame, width, clock, words];
  const ticks = hasWork && width > 0 ? ticksOf(frame, TICK_SPACING_PX / width) : [];
  const label = (/** @type {number} */ index) => {
    const { at, position, step } = ticks[index];
    const time = clock.time(at, step);
    if ((1 - position) * width < (time || clock.day(at)).length * DIGIT_PX) return null;
    const isNewDay = !time || index === 0 || clock.day(ticks[index - 1].at) !== clock.day(at);
    return h('time.tick', { datetime: new Date(at).toISOString(), style: { left: percent(position) } }, [
      isNewDay && h('span.day', null, clock.day(at)),
      time,
    ]);
  };
  const heading = () =>
    h(
      'div.axis.lane',
      null,
      h('span.who', null, words.get('web.timeline.agent')),
      h('span.track', { 'aria-hidden': 'true' }, pauseMarks(chart, 0), [...ticks.keys()].map(label)),
      h('span.time', null, words.get('web.duration')),
      h('span.share', null, words.get('web.timeline.tokens')),
    );
  const backdrop = () => {
    const lines = ticks.map(({ position }) => h('span.grid-line', { style: { left: percent(position) } }));
    return h(
      'div.backdrop.lane',
      { 'aria-hidden': 'true' },
      h('span.track', null, pauseMarks(chart, MIN_HATCHED_PX), lines),
    );
  };
  return [memo('axis', inputs, heading), memo('backdrop', inputs, backdrop)];
}

/**
 * Renders the shortened pauses. A narrow one right after another mark is left out, so their number has a bound.
 * @param {Chart} chart
 * @param {number} minWidth Narrower pauses are left out.
 */
function pauseMarks({ frame, width }, minWidth) {
  /** @type {Span[]} */
  const marks = [];
  for (const [from, to] of frame.pauses()) {
    if ((to - from) * width < minWidth) continue;
    const last = marks.at(-1);
    if (!last || (to - last[1]) * width >= MIN_HATCHED_PX) marks.push([from, to]);
  }
  return marks.map(([from, to]) =>
    h('span.pause', {
      class: (to - from) * width < MIN_HATCHED_PX && 'narrow',
      style: { left: percent(from), width: percent(to - from) },
    }),
  );
}
