// Renders the list of all teams as cards. The page of a single team reuses the badge, counts and progress bar.

/** @import { Team } from '/types/model.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { AppState } from './common.js' */
import { h, memo } from '/client/ui/dom.js';
import { isActive } from '/client/ui/entries.js';
import { href } from '../route.js';
import { emptyState, factList, loading, titleBar } from './common.js';

/** @param {AppState} state */
export function teamsPage({ home, words }) {
  const { teams } = home;
  const header = h('header.ruled', null, titleBar(words, words.get('web.teams')));
  if (!teams?.length) return [header, teams ? emptyState(words, 'web.teams.none') : loading(words)];
  const cards = () =>
    h(
      'ul.cards',
      null,
      // The link names the harness, because another harness may have a session with the same id.
      teams.map(({ sessionId, harness, team }) => card(sessionId ? `${harness}:${sessionId}` : undefined, team, words)),
    );
  return [header, h('div.sheet', null, memo('cards', [teams, words], cards))];
}

/**
 * @param {string | undefined} sessionId
 * @param {Team} team
 * @param {Formatter} words
 */
function card(sessionId, team, words) {
  const link = h(
    'a.card',
    { href: href({ page: sessionId ? 'team' : 'teams', sessionId, part: team.name }) },
    h('div.card-title', null, h('h2.clip', null, team.name), teamStatusBadge(team, words)),
    h('p.description', null, team.description),
    teamFacts(team, words),
    progress(team, words),
  );
  return h('li', { key: `${sessionId}/${team.name}` }, link);
}

/**
 * @param {Team} team
 * @param {Formatter} words
 */
export function teamStatusBadge({ active }, words) {
  return h('span.badge', { class: active && 'active' }, words.get(active ? 'web.team.active' : 'web.team.ended'));
}

/**
 * @param {Team} team
 * @param {Formatter} words
 */
export function teamFacts({ members, tasks }, words) {
  return factList(
    words.get('web.team.members', { active: members.filter(isActive).length, total: members.length }),
    words.count('web.team.underway', tasks.filter((task) => task.status === 'in_progress').length),
  );
}

/**
 * @param {Team} team
 * @param {Formatter} words
 */
export function progress({ tasks }, words) {
  const [done, underway] = ['completed', 'in_progress'].map(
    (status) => tasks.filter((task) => task.status === status).length,
  );
  const text = tasks.length ? words.get('web.progress', { done, total: tasks.length }) : words.get('web.tasks.none');
  const values = { 'aria-valuenow': done, 'aria-valuemax': tasks.length || 1, 'aria-valuetext': text };
  const part = (/** @type {number} */ count) => ({ style: { width: `${(100 * count) / (tasks.length || 1)}%` } });
  const bar = h(
    'span.progress-bar',
    { role: 'progressbar', 'aria-label': words.get('web.tasks'), ...values },
    h('span.done', part(done)),
    h('span.underway', part(underway)),
  );
  return h('div.progress', null, bar, h('span.figure', { 'aria-hidden': 'true' }, text));
}
