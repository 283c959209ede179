// The <offshoot-tree> element: an indented list of a session's agents, with keyboard navigation.

/** @import { SessionStore } from '../store.js' */
/** @import { DrawContext } from './element.js' */
/** @import { TreeRow } from './entries.js' */
import { findAgent } from '../lookup.js';
import { missingSession } from './connection.js';
import { h, memo, moveFocus, render } from './dom.js';
import { StoreElement } from './element.js';
import { isActive, kindLabel, shownStatus, treeRows } from './entries.js';
import { hasCost } from './formatter.js';
import { statusIcon } from './icons.js';
import { openButton } from './open-button.js';
import { infoButton } from './popover.js';
import { waitingFor } from './requests.js';
import { attachStyledShadow } from './theme.js';

const CSS = `
:host { display: block; overflow: auto; background: var(--background); container-type: inline-size; }
.empty { padding: 12px; color: var(--muted); }
.notice { position: sticky; top: 0; z-index: 1; background: var(--background); }
.notice .callout { margin: 4px 4px 0; background: var(--attention); }
[role=tree] { padding: 4px; }
.opener {
  display: flex; align-items: center; gap: 8px; width: 100%; height: 30px; border-radius: 6px; position: relative;
  padding: 0 8px 0 calc(8px + var(--depth) * 18px); content-visibility: auto; contain-intrinsic-size: auto 30px;
}
.opener[aria-selected=true] { background: var(--selected); }
.title { font-weight: 500; }
.kind { flex: 1 1 0; }
.status { margin-left: auto; }
.figure { text-align: right; }
.time, .tokens, .cost { min-width: 52px; }
.without-cost .cost { display: none; }
@container (width < 440px) { .kind, .tokens { display: none; } }
@media (pointer: coarse) { .opener { height: 38px; contain-intrinsic-size: auto 38px; } }
`;

/** `<offshoot-tree selected="AGENT">` lists a session's agents and launches. Choosing a row emits `offshoot-open`. */
export class TreeElement extends StoreElement {
  static observedAttributes = ['selected'];
  #root = attachStyledShadow(this, CSS);
  /** @type {string | undefined} */
  #lastFocusedId;

  /**
   * Focuses the row that last had the focus, or else the selected row, or else the root.
   * @param {FocusOptions} [options]
   */
  focus(options) {
    /** @type {HTMLElement | null} */ (this.#root.querySelector('[tabindex="0"]'))?.focus(options);
  }

  /**
   * @protected
   * @param {DrawContext | undefined} context
   */
  draw(context) {
    if (!context) return render(this.#root, missingSession(this.store, this.words));
    const rows = treeRows(context.session);
    const selected = findAgent(context.session, this.getAttribute('selected'));
    const tabStopRow =
      rows.find((row) => idOf(row) === this.#lastFocusedId) ?? rows.find((row) => row.source === selected) ?? rows[0];
    const items = rows.map((row) => {
      const inputs = [
        row.source,
        row.depth,
        row.source === selected,
        row === tabStopRow,
        isActive(row.agent) && context.now,
      ];
      return memo(row.key, [...inputs, context.words, context.offline], () =>
        item(row, context, row.source === selected, row === tabStopRow),
      );
    });
    const props = { role: 'tree', 'aria-label': context.words.get('web.tree'), onkeydown, onfocusin: this.#onFocusIn };
    // A column of nothing but dashes would only take room from the titles.
    const list = h('div', { ...props, class: !hasCost(context.session.agents[0].totalUsage) && 'without-cost' }, items);
    render(this.#root, [offlineNotice(this.store, context), list]);
  }

  /** @param {FocusEvent} event */
  #onFocusIn = (event) => {
    this.#lastFocusedId = /** @type {HTMLElement} */ (event.target).dataset.id;
    this.redraw();
  };
}

/**
 * The container is always there, because a screen reader announces only changes within a region that it knows.
 * @param {SessionStore | undefined} store
 * @param {DrawContext} context
 */
function offlineNotice(store, { words, offline }) {
  const state = h('strong', null, words.get(`web.connection.${store?.state}`));
  const cause = store?.error?.message;
  const text = [cause ? infoButton(state, () => cause) : state, ' ', words.get('web.connection.stale')];
  const notice = h('p.callout', { title: store?.error?.message }, statusIcon('lost'), h('span', null, text));
  return h('div.notice', { role: 'status' }, offline && notice);
}

/** @param {TreeRow} row */
function idOf(row) {
  return row.agent?.id ?? row.key;
}

/**
 * @param {TreeRow} row
 * @param {DrawContext} context
 * @param {boolean} selected
 * @param {boolean} tabStop
 */
function item(row, context, selected, tabStop) {
  const { words } = context;
  const { state, label, time } = shownStatus(row, context);
  const position = { 'aria-level': row.depth + 1, 'data-id': idOf(row), style: { '--depth': Math.min(row.depth, 8) } };
  return openButton(
    row,
    { role: 'treeitem', 'aria-selected': String(selected), tabindex: tabStop ? 0 : -1, ...position },
    statusIcon(state),
    h('span.title.clip', null, row.depth ? row.title : row.agent?.badge),
    h(
      'span.kind.clip.muted',
      { part: `kind ${state}` },
      (row.agent && waitingFor(row.agent, words)) || (row.depth > 0 && kindLabel(row, words)),
    ),
    h('span.status', { 'data-state': state, part: `status ${state}` }, label),
    h('span.figure.time', null, time),
    h('span.figure.tokens', null, row.agent && words.tokens(row.agent.usage)),
    h(
      'span.figure.cost',
      { title: row.agent && words.costNote(row.agent.usage) },
      row.agent && words.cost(row.agent.usage),
    ),
  );
}

/**
 * Left moves the focus to the parent, and Right moves it to the first child. `moveFocus` handles the other keys.
 * @param {KeyboardEvent} event
 */
function onkeydown(event) {
  const items = /** @type {HTMLElement[]} */ ([.../** @type {Element} */ (event.currentTarget).children]);
  const at = items.indexOf(/** @type {HTMLElement} */ (event.target));
  const depthDifference = (/** @type {HTMLElement | undefined} */ item) =>
    Number(item?.ariaLevel) - Number(items[at].ariaLevel);
  if (event.key === 'ArrowLeft')
    items.findLast((item, position) => position < at && depthDifference(item) < 0)?.focus();
  else if (event.key === 'ArrowRight' && depthDifference(items[at + 1]) > 0) items[at + 1].focus();
  else moveFocus(event, items);
}
