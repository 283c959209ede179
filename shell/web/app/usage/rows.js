// Renders the usage by project, model, agent type and harness, and the sessions that make up one row or bar.

/** @import { UsageGrouping } from '/client/client.js' */
/** @import { Share, UsageSessions } from '/types/model.js' */
/** @import { Child, Props } from '/client/ui/dom.js' */
/** @import { UsageView } from '../views/usage.js' */
/** @import { UsageStore } from './store.js' */
import { h, moveFocus } from '/client/ui/dom.js';
import { totalTokens } from '/client/ui/formatter.js';
import { icon } from '/client/ui/icons.js';
import { href } from '../route.js';
import { loading } from '../views/common.js';
import { failureNotice } from '../views/request-notices.js';
import { chosenRow, REPORT_FIELDS, withChoices } from './choices.js';
import { amountOf, figure, namedFigure, shareBar, sideFigures } from './figures.js';
import { parsePeriod, periodFormat } from './periods.js';
import { MAX_SESSIONS } from './store.js';

/** The report's name for a project, model or agent type that was not recorded. */
const UNKNOWN = 'unknown';
const FOLDED_ROWS = 6;

/**
 * Renders the rows of one grouping, the largest first.
 * @param {'project' | 'model' | 'type' | 'harness'} by
 * @param {UsageView} view
 */
export function groupCard(by, view) {
  const { report, route, measure, words } = view;
  const rows = Object.entries(report[REPORT_FIELDS[by]] ?? {}).sort(
    ([, a], [, b]) =>
      amountOf(b.total, measure) - amountOf(a.total, measure) || totalTokens(b.total) - totalTokens(a.total),
  );
  const unfolded = route.options?.all?.split(',') ?? [];
  const isUnfolded = unfolded.includes(by);
  const chosen = chosenRow(route);
  const items = (isUnfolded ? rows : rows.slice(0, FOLDED_ROWS)).map(([group, share]) => {
    const props = {
      href: href(withChoices(route, { by, group })),
      'aria-current': chosen?.by === by && chosen.group === group && 'true',
    };
    return h('li', { key: group }, shareLink(props, groupName(by, group, view), share, rows[0][1], view));
  });
  const all = (isUnfolded ? unfolded.filter((other) => other !== by) : [...unfolded, by]).join();
  const fold = h(
    'button.text-button',
    { type: 'button', onclick: () => location.replace(href(withChoices(route, { all }))) },
    isUnfolded ? words.get('web.less') : words.get('web.others', { count: words.number(rows.length - FOLDED_ROWS) }),
  );
  return h(
    'section.usage-card',
    { 'aria-labelledby': `usage-${by}` },
    h('h2', { id: `usage-${by}` }, words.get(`web.usage.by.${by}`)),
    h('ul', { onkeydown }, items),
    rows.length > FOLDED_ROWS && fold,
  );
}

/**
 * Renders the pane with the sessions of the chosen row.
 * @param {{ by?: UsageGrouping, group?: string }} row
 * @param {UsageSessions | undefined} page
 * @param {UsageStore} store
 * @param {UsageView} view
 */
export function sessionsPane({ by, group = '' }, page, store, view) {
  const { route, measure, words } = view;
  const name = by ? groupName(by, group, view) : words.get('web.usage.sessions.all');
  const close = {
    href: href(withChoices(route, { by: undefined, group: undefined })),
    'aria-label': words.get('web.close'),
  };
  const kind = [by && words.get(`web.usage.by.${by}`), by === 'project' && group !== UNKNOWN && group];
  const header = h(
    'header.ruled',
    null,
    h('div.title-bar', null, h('h2', { tabindex: -1 }, name), h('a.icon-button', close, icon('close'))),
    h(
      'div.pane-summary',
      null,
      by && h('p', null, kind.filter(Boolean).join(' · ')),
      page &&
        page.count > 0 && [
          h(
            'p',
            null,
            h('b', null, namedFigure(page.total, measure, words)),
            ` · ${words.count('web.usage.sessions', page.count)}`,
          ),
          h('p', null, sideFigures(page, measure, words)),
          h('p', null, words.tokenKinds(page.total)),
        ],
    ),
  );
  const { error } = store.sessions;
  return h(
    'section.usage-sessions',
    { 'aria-label': words.get('web.usage.sessions.of', { name }) },
    header,
    error && failureNotice('web.usage.failed', error, () => store.refresh(), words),
    page ? sessionList(page, store, view) : !error && loading(words),
  );
}

/**
 * @param {UsageSessions} page
 * @param {UsageStore} store
 * @param {UsageView} view
 */
function sessionList({ sessions, count }, store, view) {
  const { words, projects } = view;
  if (!count) return h('div.blank', null, h('p', null, words.get('web.usage.sessions.none')));
  const items = sessions.map((session) => {
    // The link names the harness, because another harness may have a session with the same id.
    const sessionId = `${session.harness}:${session.id}`;
    const about = [
      projects.name(session.project),
      words.named('web.harness', session.harness),
      words.ago(session.updatedAt, Date.now()),
    ];
    const title = [session.title ?? session.id, h('small', null, about.filter(Boolean).join(' · '))];
    const props = { href: href({ page: 'session', sessionId }) };
    return h('li', { key: sessionId }, shareLink(props, title, session, sessions[0], view));
  });
  const more =
    sessions.length < MAX_SESSIONS
      ? h(
          'button.text-button',
          { type: 'button', onclick: () => store.showMoreSessions() },
          words.get('web.usage.sessions.more'),
        )
      : h('p.muted', null, words.get('web.usage.sessions.capped'));
  return h('div.pane-list', { 'data-scroll': 'sessions' }, h('ul', { onkeydown }, items), count > items.length && more);
}

/**
 * @param {Props} props
 * @param {Child} name
 * @param {Share} share
 * @param {Share} largest
 * @param {UsageView} view
 */
function shareLink(props, name, share, largest, { measure, words }) {
  return h(
    'a.usage-row',
    props,
    h('span.share-name', null, name),
    h('b.share-amount', null, figure(share.total, measure, words)),
    shareBar(share, measure, amountOf(largest.total, measure)),
    h('span.share-side', null, sideFigures(share, measure, words)),
  );
}

/**
 * @param {UsageGrouping} by
 * @param {string} group
 * @param {UsageView} view
 */
function groupName(by, group, { words, projects, language }) {
  if (!group || group === UNKNOWN) return words.get(by === 'project' ? 'web.project.none' : 'web.usage.unknown');
  if (by === 'project') return projects.name(group);
  if (by === 'harness') return words.named('web.harness', group);
  if (by === 'type') return group === 'root' || group === 'housekeeping' ? words.get(`kind.${group}`) : group;
  if (by === 'model') return group;
  const number = parsePeriod(by, group);
  return Number.isNaN(number) ? group : periodFormat(by, language)(number);
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  moveFocus(event, /** @type {Element} */ (event.currentTarget).querySelectorAll('a'));
}
