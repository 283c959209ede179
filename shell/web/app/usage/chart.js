// `<shell-usage-chart>`: a bar for each day, week or month. Each bar is a link to its sessions.

/** @import { Share } from '/types/model.js' */
/** @import { UsageView } from '../views/usage.js' */
/** @import { Period } from './periods.js' */
import { h, oncePerFrame, render } from '/client/ui/dom.js';
import { href } from '../route.js';
import { chosenPeriod, chosenRange, chosenRow, REPORT_FIELDS, withChoices } from './choices.js';
import { amountOf, namedFigure, shareBar, shortCount, sideFigures } from './figures.js';
import { axisSlots, parsePeriod, periodFormat, periodOf, periodStart } from './periods.js';

/** @typedef {{ name: string, number: number, share: Share }} Bar */

/** Bars are never narrower than a finger or a mouse can hit. A chart with more of them than fit scrolls sideways. */
const MIN_SLOT_PX = matchMedia('(pointer: coarse)').matches ? 8 : 2;
const MIN_LABEL_PX = 56;
/** A chart of all time has at least this many slots, so that a single day does not fill it. */
const MIN_SLOTS = 7;

export class UsageChartElement extends HTMLElement {
  /** @type {UsageView | undefined} */
  #view;
  /** @type {string | undefined} The name of the bar that has the pointer or the focus. */
  #pointed;
  /** What the axis showed when it was last scrolled to its end. */
  #scrolledFor = '';
  #redraw = oncePerFrame(() => this.#draw());
  #resizeObserver = new ResizeObserver(this.#redraw);

  /** @param {UsageView} view */
  set view(view) {
    this.#view = view;
    this.#draw();
  }

  connectedCallback() {
    this.#resizeObserver.observe(this);
    this.#draw();
  }

  disconnectedCallback() {
    this.#resizeObserver.disconnect();
  }

  #draw() {
    if (!this.#view || !this.isConnected) return;
    const { report, route, measure, words, language } = this.#view;
    const period = chosenPeriod(route, report);
    const bars = Object.entries(report[REPORT_FIELDS[period]] ?? {})
      .map(([name, share]) => ({ name, number: parsePeriod(period, name), share }))
      .sort((a, b) => a.number - b.number);
    const slots = slotsFor(bars, period, chosenRange(route));
    const steps = axisSteps(Math.max(...bars.map(({ share }) => amountOf(share.total, measure))), measure);
    const row = chosenRow(route);
    const selected = bars.find(({ name }) => row?.by === period && name === row.group);
    const shown = bars.find(({ name }) => name === this.#pointed) ?? selected;
    const tabStop = shown ?? bars.at(-1);
    const describe = periodFormat(period, language);
    const slotOf = new Map(slots.map((number, slot) => [number, slot]));
    /** @param {Bar} bar */
    const link = (bar) => {
      const { name, number, share } = bar;
      const figures = `${namedFigure(share.total, measure, words)} · ${sideFigures(share, measure, words)}`;
      const props = {
        key: name,
        href: href(withChoices(route, { by: period, group: name })),
        style: { '--slot': slotOf.get(number) },
        tabindex: bar === tabStop ? 0 : -1,
        'aria-label': `${describe(number)}: ${figures}`,
        'aria-current': bar === selected && 'true',
        onpointermove: () => this.#point(name),
        onfocus: () => this.#point(name),
      };
      return h('a.chart-bar', props, shareBar(share, measure, steps[steps.length - 1]));
    };
    const gaps = slots.flatMap((number, slot) =>
      number === undefined ? h('span.chart-gap', { style: { '--slot': slot } }) : [],
    );
    const slotWidth = Math.max(MIN_SLOT_PX, (this.clientWidth - MIN_LABEL_PX) / slots.length);
    const hints = ['advice', slotWidth === MIN_SLOT_PX && 'scrolls', gaps.length > 0 && 'shortened'];
    const readout = shown
      ? [
          h('b', null, `${describe(shown.number)} · ${namedFigure(shown.share.total, measure, words)}`),
          h('span', null, sideFigures(shown.share, measure, words)),
        ]
      : hints.map((hint) => hint && h('span', null, words.get(`web.usage.chart.${hint}`)));
    const plot = {
      role: 'group',
      'aria-label': words.get(`web.usage.overTime.${measure}`),
      style: { '--slots': slots.length, '--steps': steps.length - 1, 'min-width': `${slots.length * MIN_SLOT_PX}px` },
      onkeydown,
      onpointerleave: () => this.#point(undefined),
    };
    render(this, [
      h('p.chart-readout', null, readout),
      h(
        'div.chart-amounts',
        { 'aria-hidden': 'true' },
        steps.map((step) => h('span', null, axisLabel(step, measure, language))),
      ),
      h(
        'div.chart-scroller',
        null,
        h('div.chart-plot', plot, gaps, bars.map(link), dateLabels(slots, slotWidth, period, language)),
      ),
    ]);
    this.#scrollToLatest(`${period} ${slots.length} ${this.clientWidth}`);
  }

  /** @param {string} axis */
  #scrollToLatest(axis) {
    if (axis === this.#scrolledFor) return;
    this.#scrolledFor = axis;
    const scroller = /** @type {HTMLElement} */ (this.querySelector('.chart-scroller'));
    const bar = /** @type {HTMLElement | null} */ (this.querySelector('.chart-bar[tabindex="0"]'));
    if (bar) scroller.scrollLeft = bar.offsetLeft - scroller.clientWidth / 2;
  }

  /** @param {string | undefined} name */
  #point(name) {
    if (name === this.#pointed) return;
    this.#pointed = name;
    this.#redraw();
  }
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const bars = [.../** @type {Element} */ (event.currentTarget).querySelectorAll('a')];
  const at = bars.findIndex((bar) => bar === event.target);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key];
  if (to === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  bars[to]?.focus();
}

/**
 * @param {Bar[]} bars
 * @param {Period} period
 * @param {{ first?: number, last?: number }} range
 */
function slotsFor(bars, period, { first, last }) {
  const numbers = bars.map(({ number }) => number);
  if (last !== undefined) numbers.push(periodOf(period, last));
  numbers.push(first === undefined ? Math.max(...numbers) + 1 - MIN_SLOTS : periodOf(period, first));
  return axisSlots(numbers);
}

/**
 * Returns up to six round amounts, from zero to one that no bar exceeds.
 * @param {number} largest
 * @param {string} measure
 */
function axisSteps(largest, measure) {
  const least = Math.max((largest || 1) / 5, measure === 'tokens' ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return Array.from({ length: Math.ceil((largest || 1) / step) + 1 }, (_, index) => index * step);
}

/**
 * @param {number} amount
 * @param {string} measure
 * @param {string} language
 */
function axisLabel(amount, measure, language) {
  if (measure === 'tokens') return shortCount(amount).replace('.0', '');
  const places = { minimumFractionDigits: Number.isInteger(amount) ? 0 : 2, maximumFractionDigits: 8 };
  return `$${amount.toLocaleString(language, places)}`;
}

/**
 * Renders as many dates below the bars as fit. The year is on a second line.
 * @param {(number | undefined)[]} slots
 * @param {number} slotWidth
 * @param {Period} period
 * @param {string} language
 */
function dateLabels(slots, slotWidth, period, language) {
  const date = new Intl.DateTimeFormat(language, {
    month: 'short',
    day: period === 'month' ? undefined : 'numeric',
    timeZone: 'UTC',
  });
  const step = Math.ceil(MIN_LABEL_PX / slotWidth);
  // A label is centred on its slot, so one at the very edge would be cut.
  const margin = Math.floor(step / 2);
  const scrolls = slotWidth === MIN_SLOT_PX;
  let lastYear = NaN;
  const labels = slots.map((number, slot) => {
    const fromEnd = slots.length - 1 - slot - margin;
    if (number === undefined || slot < margin || fromEnd < 0 || fromEnd % step) return undefined;
    const start = periodStart(period, number);
    const year = start.getUTCFullYear();
    const isNewYear = year !== lastYear;
    lastYear = year;
    const lines = [date.format(start), (isNewYear || scrolls) && h('small', null, year)];
    return h('span', { style: { '--slot': slot } }, lines);
  });
  return h('div.chart-dates', { 'aria-hidden': 'true' }, labels);
}
