/** @import { Scene } from './element.js' */
/** @import { Row } from './entries.js' */
import { findAgent } from '../lookup.js';
import { h, memo, moveFocus, render } from './dom.js';
import { StoreElement } from './element.js';
import { elapsed, isActive, kindOf, treeRows } from './entries.js';
import { mark } from './icons.js';
import { opener } from './opener.js';
import { styledRoot } from './theme.js';

const CSS = `
:host { display: block; overflow: auto; background: var(--background); container-type: inline-size; }
[role=tree] { padding: 4px; }
.opener {
  display: flex; align-items: center; gap: 8px; width: 100%; height: 30px; border-radius: 6px; position: relative;
  padding: 0 8px 0 calc(8px + var(--depth) * 18px); content-visibility: auto; contain-intrinsic-size: auto 30px;
}
.opener[aria-selected=true] { background: var(--selected); }
.title { font-weight: 500; }
.kind { flex: 1 1 0; }
.status { margin-left: auto; }
.figure { min-width: 44px; text-align: right; }
@container (width < 440px) { .kind, .tokens { display: none; } }
`;

/** `<offshoot-tree selected="AGENT">`: a session's agents and launches. Choosing one sends `offshoot-open`. */
export class TreeElement extends StoreElement {
  static observedAttributes = ['selected'];
  #root = styledRoot(this, CSS);
  /** @type {string | undefined} */
  #visited;

  /**
   * Moves the focus to the row that last had it, or else to the selected one.
   * @param {FocusOptions} [options]
   */
  focus(options) {
    /** @type {HTMLElement | null} */ (this.#root.querySelector('[tabindex="0"]'))?.focus(options);
  }

  /**
   * @protected
   * @param {Scene | undefined} scene
   */
  draw(scene) {
    if (!scene) return render(this.#root, null);
    const rows = treeRows(scene.session);
    const selected = findAgent(scene.session, this.getAttribute('selected'));
    const stop =
      rows.find((row) => idOf(row) === this.#visited) ?? rows.find((row) => row.source === selected) ?? rows[0];
    const items = rows.map((row) => {
      const inputs = [row.source, row.depth, row.source === selected, row === stop, isActive(row.agent) && scene.now];
      return memo(row.key, [...inputs, scene.words], () => item(row, scene, row.source === selected, row === stop));
    });
    const props = { role: 'tree', 'aria-label': scene.words.get('web.tree'), onkeydown, onfocusin: this.#remember };
    render(this.#root, h('div', props, items));
  }

  /** @param {FocusEvent} event */
  #remember = (event) => {
    this.#visited = /** @type {HTMLElement} */ (event.target).dataset.id;
    this.redraw();
  };
}

/** @param {Row} row */
function idOf(row) {
  return row.agent?.id ?? row.key;
}

/**
 * @param {Row} row
 * @param {Scene} scene
 * @param {boolean} selected
 * @param {boolean} tabStop
 */
function item(row, { words, now }, selected, tabStop) {
  const place = { 'aria-level': row.depth + 1, 'data-id': idOf(row), style: { '--depth': Math.min(row.depth, 8) } };
  return opener(
    row,
    { role: 'treeitem', 'aria-selected': String(selected), tabindex: tabStop ? 0 : -1, ...place },
    mark(row.state),
    h('span.title.clip', null, row.depth ? row.source.title : row.agent?.badge),
    h('span.kind.clip.muted', null, row.depth > 0 && kindOf(row, words)),
    h('span.status', { 'data-state': row.state }, row.label),
    h('span.figure', null, elapsed(row.agent, words, now)),
    h('span.figure.tokens', null, row.agent && words.tokens(row.agent.usage)),
  );
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const items = /** @type {HTMLElement[]} */ ([.../** @type {Element} */ (event.currentTarget).children]);
  const at = items.indexOf(/** @type {HTMLElement} */ (event.target));
  const below = (/** @type {HTMLElement | undefined} */ item) => Number(item?.ariaLevel) - Number(items[at].ariaLevel);
  if (event.key === 'ArrowLeft') items.findLast((item, place) => place < at && below(item) < 0)?.focus();
  else if (event.key === 'ArrowRight' && below(items[at + 1]) > 0) items[at + 1].focus();
  else moveFocus(event, items);
}
