// Renders the bar above every page that says who needs input, and the buttons that lead to a request.

/** @import { Child, Props } from '/client/ui/dom.js' */
/** @import { OpenRequest } from '../requests.js' */
/** @import { AppState } from './common.js' */
import { h, moveFocus } from '/client/ui/dom.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { openButton } from '/client/ui/open-button.js';
import { askerName, requestText, showsAsker } from '../requests.js';
import { sessionTarget } from '../route.js';
import { sessionTitle } from './common.js';

const LIST_ID = 'requests';

/**
 * The bar has one request, and a list of all behind a button. While an agent that asks is open, the bar has the next
 * request, so that choosing it again and again goes through them all.
 * @param {AppState} state
 */
export function attentionBar(state) {
  const { home, route, words } = state;
  const { requests } = home;
  const shown = requests.findIndex((open) => showsAsker(route, open));
  const following = [...requests.slice(shown + 1), ...requests];
  const next = following.find((open) => !showsAsker(route, open)) ?? requests[0];
  const content = next && [
    requestButton(
      next,
      state,
      { class: 'request' },
      statusIcon('waiting'),
      h('span.status', null, words.get('status.waiting')),
      requestSummary(next, state),
      icon('right'),
    ),
    requests.length > 1 && requestList(state),
  ];
  // The live region stays in the page, because a screen reader announces only what is added to an existing one.
  const label = next && { role: 'region', 'aria-label': words.get('status.waiting') };
  return h('div.needs-input', { 'aria-live': 'polite', ...label }, content);
}

/**
 * Renders a button that opens the agent that asks. It is guarded like every other button that opens an agent.
 * @param {OpenRequest} open
 * @param {AppState} state
 * @param {Props} props
 * @param {Child[]} children
 */
export function requestButton(open, { home }, props, ...children) {
  /** @param {Event} event */
  const go = (event) => {
    // The agent need not be in the open session, which is where the shell would look for it.
    event.stopPropagation();
    /** @type {HTMLElement | null} */ (document.querySelector(`#${LIST_ID}:popover-open`))?.hidePopover();
    home.goToRequest(open);
  };
  const entry = { target: { agentId: open.request.agentId }, detail: open.child?.detail };
  return openButton(entry, { 'data-state': 'waiting', 'onoffshoot-open': go, ...props }, children);
}

/**
 * @param {OpenRequest} open
 * @param {AppState} state
 */
function requestSummary(open, { home, words }) {
  const asked = [askerName(open), requestText(open, words)].filter(Boolean).join(' · ');
  const where = [home.projects.name(open.row.project), words.ago(open.since, Date.now())].filter(Boolean).join(' · ');
  return [
    h('b.clip', null, sessionTitle(open.row, words)),
    h('span.asked.clip', null, asked),
    h('span.where.figure', { 'aria-live': 'off' }, where),
  ];
}

/** @param {AppState} state */
function requestList(state) {
  const { home, route, words } = state;
  const items = home.requests.map((open) => {
    const props = { class: 'request', 'aria-current': showsAsker(route, open) && 'true' };
    const key = [sessionTarget(open.row), open.request.agentId, open.request.toolCallId].join('/');
    return h('li', { key }, requestButton(open, state, props, statusIcon('waiting'), requestSummary(open, state)));
  });
  const onkeydown = (/** @type {KeyboardEvent} */ event) =>
    moveFocus(event, /** @type {Element} */ (event.currentTarget).querySelectorAll('button'));
  const count = words.get('web.attention.all', { count: words.number(items.length) });
  return h(
    'div.all-requests',
    { onkeydown },
    h('button.button', { type: 'button', popovertarget: LIST_ID }, count, icon('down')),
    h('ul.menu', { id: LIST_ID, popover: 'auto', 'aria-live': 'off' }, items),
  );
}
