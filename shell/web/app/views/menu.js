// The subagent menu in a session's header.

/** @import { Agent } from '/types/model.js' */
/** @import { AppState } from './common.js' */
import { h } from '/client/ui/dom.js';
import { icon, statusIcon } from '/client/ui/icons.js';

/**
 * Renders the "N subagents" button, and the popover with the tree that it opens.
 * @param {Agent} root
 * @param {string | undefined} selected
 * @param {AppState} state
 */
export function subagentMenu({ subtree }, selected, { store, words }) {
  const label = words.count('subagents', subtree.agents);
  const name = subtree.working ? `${label}, ${words.count('web.running', subtree.working)}` : label;
  const button = {
    type: 'button',
    id: 'menu-button',
    popovertarget: 'menu',
    'aria-haspopup': 'tree',
    'aria-label': name,
  };
  // The tree is created only when the menu opens, so that a closed menu does not render hundreds of rows.
  /** @param {ToggleEvent} event */
  const onbeforetoggle = ({ newState, target }) => {
    const menu = /** @type {HTMLElement} */ (target);
    if (newState === 'closed') return;
    const box = /** @type {HTMLElement} */ (menu.previousElementSibling).getBoundingClientRect();
    menu.style.setProperty('--top', `${box.bottom + 6}px`);
    menu.style.setProperty('--right', `${innerWidth - box.right}px`);
    const tree = Object.assign(document.createElement('offshoot-tree'), { store });
    if (selected) tree.setAttribute('selected', selected);
    menu.replaceChildren(tree);
    requestAnimationFrame(() => tree.focus());
  };
  return [
    h(
      'button.button',
      button,
      subtree.working ? statusIcon('running') : icon('branch'),
      h('span.menu-label', null, label),
      h('span.menu-count', null, words.number(subtree.agents)),
      icon('down'),
    ),
    h('div.menu', { id: 'menu', popover: 'auto', onbeforetoggle, ontoggle, 'onoffshoot-open': close, onfocusout }),
  ];
}

/** @param {ToggleEvent} event */
function ontoggle({ newState, target }) {
  if (newState === 'closed') /** @type {HTMLElement} */ (target).replaceChildren();
}

/** @param {FocusEvent} event */
function onfocusout(event) {
  if (event.relatedTarget instanceof Element && !event.relatedTarget.closest('#menu, #menu-button')) close(event);
}

/** @param {Event} event */
function close({ currentTarget }) {
  /** @type {HTMLElement} */ (currentTarget).togglePopover(false);
}
