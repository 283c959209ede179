// The <shell-timeline> element, which is the Timeline tab of a session. Its parts are in `../timeline`.

/** @import { DrawContext } from '/client/ui/element.js' */
/** @import { TreeRow } from '/client/ui/entries.js' */
/** @import { Actions, Chart } from '../timeline/parts.js' */
import { memo, sameInputs } from '/client/ui/dom.js';
import { isActive, treeRows } from '/client/ui/entries.js';
import { totalTokens } from '/client/ui/formatter.js';
import { ViewMemory } from '/client/ui/view-memory.js';
import { axis, toolbar } from '../timeline/axis.js';
import { barsOf, spansOf } from '../timeline/bars.js';
import { Clock } from '../timeline/clock.js';
import { details } from '../timeline/details.js';
import { Gestures } from '../timeline/gestures.js';
import { lane } from '../timeline/lane.js';
import { extent, Viewport } from '../timeline/viewport.js';
import { AgentList } from './agent-list.js';

/**
 * What the user has chosen on one session's timeline: the zoom, and the selected row and bar. With `followsRows`, the
 * axis fits the rows in view as they scroll, until the user zooms or pans.
 * @typedef {{ viewport: Viewport, followsRows?: boolean, rowKey?: string, turn?: number }} Choices
 */

/** The height of a row in pixels, as `timeline.css` gives it on a wide screen. */
const LANE_HEIGHT = 30;
/** How much a button or a key zooms. */
const ZOOM_STEP = 2;
/** How far a key pans, as a fraction of the track's width. */
const PAN_STEP = 0.15;
/** The room on each side when several rows are fitted, as a fraction of their time. */
const ROWS_MARGIN = 0.03;
/** With more rows than this, most bars would be too short to see in the whole session, so the axis follows the rows. */
const MANY_ROWS = 50;
/** Stepping to a turn zooms in if its bar is narrower than this. */
const READABLE_PX = 8;

/** @type {ViewMemory<Choices>} The element is removed with its tab, so it cannot keep these itself. */
const memory = new ViewMemory();

/** Shows a bar for each turn of each agent, on an axis that zooms and pans, and a meter for the agent's tokens. */
export class TimelineElement extends AgentList {
  /** @type {Choices} */
  #choices = { viewport: new Viewport() };
  /** @type {unknown[]} What the viewport's work and `#maxTokens` were computed from. */
  #inputs = [];
  #maxTokens = 1;
  /** @type {unknown[]} What the axis was last fitted to while it follows the rows. */
  #followed = [];
  /** @type {Chart | undefined} The latest drawing. */
  #chart;

  /** @type {Actions} */
  #actions = {
    zoomIn: () => this.#move((viewport) => viewport.zoomBy(ZOOM_STEP, this.#zoomAnchor())),
    zoomOut: () => this.#move((viewport) => viewport.zoomBy(1 / ZOOM_STEP, this.#zoomAnchor())),
    fit: () => this.#move((viewport) => viewport.fit()),
    fitRows: () => this.#fitRows(),
    shorten: (shortening) => {
      this.#choices.viewport.shortening = shortening;
      this.redraw();
    },
    select: (row, turn) => {
      Object.assign(this.#choices, { rowKey: row.key, turn });
      this.redraw();
    },
    zoomTo: (row, turn) => {
      this.#actions.select(row, turn);
      const span = this.#selectedSpan();
      if (span) this.#move((viewport) => viewport.zoomTo(span));
    },
    stepTurn: (direction) => this.#stepTurn(direction),
  };

  constructor() {
    super();
    new Gestures(this, {
      zoomBy: (factor, anchor) => this.#move((viewport) => viewport.zoomBy(factor, anchor)),
      panBy: (distance) => this.#move((viewport) => viewport.panBy(distance)),
    });
    this.addEventListener('keydown', (event) => this.#onKeyDown(event));
  }

  /**
   * @protected
   * @param {DrawContext | undefined} context
   */
  draw(context) {
    if (!context) return;
    const { session, words, now, offline } = context;
    const rows = treeRows(session);
    this.#choices = memory.get(session, this.localName) ?? firstChoices(rows.length);
    memory.set(session, this.localName, this.#choices);
    this.#measureWork(rows, context);
    const { viewport, rowKey, turn } = this.#choices;
    const { frame } = viewport;
    const width = this.#trackWidth();
    const maxTokens = this.#maxTokens;
    const clock = Clock.of(this.closest('[lang]')?.getAttribute('lang') || 'en');
    const chart = (this.#chart = { ...context, frame, width, clock, maxTokens });
    const heading = [
      toolbar(viewport, chart, this.#actions),
      axis(chart, viewport.hasWork),
      details(this.#selectedRow(), turn, chart, this.#actions),
    ];
    this.drawList({ label: words.get('web.tab.timeline'), heading, rows, estimate: LANE_HEIGHT }, (row, isOpen) => {
      const isSelected = row.key === rowKey;
      const state = { isOpen, isSelected, turn: isSelected ? turn : undefined };
      const time = isActive(row.agent) && now;
      const inputs = [
        row.source,
        row.depth,
        frame,
        width,
        maxTokens,
        words,
        clock,
        time,
        offline,
        ...Object.values(state),
      ];
      return memo('lane', inputs, () => lane(row, state, chart, this.#actions));
    });
    if (this.#choices.followsRows) this.#followRows();
    // The first drawing has no track to measure.
    if (this.#trackWidth() !== width) this.redraw();
  }

  #trackWidth() {
    return this.querySelector('.axis .track')?.clientWidth ?? 0;
  }

  /**
   * Goes through all the rows, but only if the session has changed or a bar is growing.
   * @param {TreeRow[]} rows
   * @param {DrawContext} context
   */
  #measureWork(rows, context) {
    const { viewport } = this.#choices;
    const inputs = [viewport, rows, context.offline, context.session.agents.some(isActive) && context.now];
    if (sameInputs(inputs, this.#inputs)) return;
    this.#inputs = inputs;
    const children = rows.slice(1);
    viewport.setWork(spansOf(rows.slice(0, 1), context), spansOf(children, context));
    this.#maxTokens = children.reduce((most, { agent }) => Math.max(most, agent ? totalTokens(agent.usage) : 0), 1);
  }

  /** @param {(viewport: Viewport) => void} change */
  #move(change) {
    this.#choices.followsRows = false;
    change(this.#choices.viewport);
    this.redraw();
  }

  #selectedRow() {
    const { rowKey } = this.#choices;
    return this.#chart && rowKey ? treeRows(this.#chart.session).find(({ key }) => key === rowKey) : undefined;
  }

  #barsOfSelectedRow() {
    return this.#chart ? barsOf(this.#selectedRow()?.agent, this.#chart) : [];
  }

  #selectedSpan() {
    const { turn } = this.#choices;
    const spans = this.#barsOfSelectedRow().map(({ span }) => span);
    return extent(turn === undefined ? spans : spans.slice(turn, turn + 1));
  }

  /** Buttons and keys zoom around the middle of the selection if that is in view, and else around that of the track. */
  #zoomAnchor() {
    const positions = this.#selectedSpan()?.map((at) => this.#choices.viewport.frame.positionOf(at));
    const middle = positions ? (positions[0] + positions[1]) / 2 : -1;
    return middle >= 0 && middle <= 1 ? middle : 0.5;
  }

  /** The root is left out, because its turns span the whole session. */
  #childrenInView() {
    const view = this.querySelector('.scroller')?.getBoundingClientRect();
    if (!this.#chart || !view) return [];
    const rows = treeRows(this.#chart.session);
    return [...this.querySelectorAll('.row')].flatMap((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      const row = rows[Number(element.getAttribute('data-index'))];
      return row?.depth && bottom > view.top && top < view.bottom ? [row] : [];
    });
  }

  #fitRows() {
    if (!this.#chart) return;
    const span = extent(spansOf(this.#childrenInView(), this.#chart));
    if (span) this.#move((viewport) => viewport.zoomTo(span, ROWS_MARGIN));
    this.#choices.followsRows = treeRows(this.#chart.session).length > MANY_ROWS;
  }

  /** The last row in view is no input, because selecting a bar can hide that row, and must not move the bar. */
  #followRows() {
    const inputs = [this.#childrenInView()[0]?.key, this.#inputs, this.clientHeight, this.#choices.viewport.shortening];
    if (sameInputs(inputs, this.#followed)) return;
    this.#followed = inputs;
    this.#fitRows();
  }

  /** @param {1 | -1} direction */
  #stepTurn(direction) {
    const row = this.#selectedRow();
    const bars = this.#barsOfSelectedRow();
    const turn = (this.#choices.turn ?? (direction > 0 ? -1 : bars.length)) + direction;
    if (!row || !bars[turn]) return;
    const [from, to] = bars[turn].span.map((at) => this.#choices.viewport.frame.positionOf(at));
    const isReadable = from >= 0 && to <= 1 && (to - from) * this.#trackWidth() >= READABLE_PX;
    if (isReadable) this.#actions.select(row, turn);
    else this.#actions.zoomTo(row, turn);
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown(event) {
    if (event.target instanceof HTMLSelectElement) return;
    // Some keyboards need AltGr for a bracket, and Windows reports that as Control and Alt.
    const hasModifier = event.ctrlKey || event.metaKey || (event.altKey && event.key.startsWith('Arrow'));
    if (hasModifier && !event.getModifierState('AltGraph')) return;
    const { zoomIn, zoomOut, fit, fitRows, zoomTo, stepTurn } = this.#actions;
    const row = this.#selectedRow();
    const action = new Map([
      ['+', zoomIn],
      ['=', zoomIn],
      ['-', zoomOut],
      ['0', fit],
      ['f', fitRows],
      ['z', () => row && zoomTo(row, this.#choices.turn)],
      ['[', () => stepTurn(-1)],
      [']', () => stepTurn(1)],
      ['arrowleft', () => this.#move((viewport) => viewport.panBy(-PAN_STEP))],
      ['arrowright', () => this.#move((viewport) => viewport.panBy(PAN_STEP))],
    ]).get(event.key.toLowerCase());
    if (!action) return;
    event.preventDefault();
    action();
  }
}

/**
 * @param {number} rowCount
 * @returns {Choices}
 */
function firstChoices(rowCount) {
  const viewport = new Viewport();
  const followsRows = rowCount > MANY_ROWS;
  if (followsRows) viewport.shortening = 'children';
  return { viewport, followsRows };
}
