// Renders the start page: the sessions that need input, those at work, and the most recent of the others.

/** @import { Child } from '/client/ui/dom.js' */
/** @import { SessionRow } from '/types/model.js' */
/** @import { AppState } from './common.js' */
import { h } from '/client/ui/dom.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { href, sessionTarget } from '../route.js';
import { emptyState, loading, sessionTitle, titleBar } from './common.js';
import { workCard } from './work-card.js';

const MAX_RECENT = 12;

/** @param {AppState} state */
export function startPage(state) {
  const { home, words } = state;
  const { atWork, newest } = home;
  const header = h('header.ruled', null, titleBar(words, words.get('web.nav.start')));
  if (!atWork?.length && !newest?.length)
    return [header, atWork && newest ? emptyState(words, 'web.sessions.none') : loading(words)];
  // The sessions that need input are in the order of their requests, as in the bar above the page.
  const waiting = new Set(home.requests.map(({ row }) => row));
  const working = atWork?.filter((row) => !waiting.has(row)) ?? [];
  const listed = new Set(atWork?.map(sessionTarget));
  const recent = newest?.filter((row) => !listed.has(sessionTarget(row))).slice(0, MAX_RECENT) ?? [];
  const cards = (/** @type {SessionRow[]} */ rows) =>
    h(
      'ul.work-cards',
      null,
      rows.map((row) => workCard(row, state)),
    );
  const nothing = atWork ? h('p.idle', null, words.get('web.start.idle')) : loading(words);
  const sheet = h(
    'div.sheet.start',
    { class: state.connection !== 'live' && 'offline' },
    waiting.size > 0 && section('waiting', words.get('status.waiting'), waiting.size, cards([...waiting])),
    working.length > 0 && section('working', words.get('web.start.atWork'), working.length, cards(working)),
    !atWork?.length && section('working', words.get('web.start.atWork'), 0, nothing),
    recent.length > 0 && section('recent', words.get('web.start.recent'), 0, recentList(recent, state)),
    h('a.button.to-all', { href: href({ page: 'sessions' }) }, words.get('web.start.all'), icon('right')),
  );
  return [header, sheet];
}

/**
 * @param {string} key
 * @param {string} title
 * @param {number} count Not shown if it is 0.
 * @param {Child} body
 */
function section(key, title, count, body) {
  const heading = h('h2', null, title, count > 0 && [' ', h('span.figure', null, count)]);
  return h('section', { key, 'data-group': key }, heading, body);
}

/**
 * @param {SessionRow[]} rows
 * @param {AppState} state
 */
function recentList(rows, { home, words }) {
  const items = rows.map((row) => {
    const about = [
      home.projects.name(row.project),
      words.named('web.harness', row.harness),
      row.subtree.agents && words.count('subagents', row.subtree.agents),
    ];
    const link = h(
      'a',
      { href: href({ page: 'session', sessionId: sessionTarget(row) }) },
      statusIcon(row.status),
      h('b.clip', null, sessionTitle(row, words)),
      h('span.visually-hidden', null, row.statusLabel),
      h('span.about.clip', null, about.filter(Boolean).join(' · ')),
      h('span.spent.figure', null, words.tokensAndCost(row.totalUsage)),
      h('span.when.figure', null, words.ago(row.updatedAt, Date.now())),
    );
    return h('li', { key: sessionTarget(row) }, link);
  });
  return h('ul.recent', null, items);
}
