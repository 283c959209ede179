// Renders the page of one team: its members, its task board and the messages between members.

/** @import { Member, Session, Task, Team } from '/types/model.js' */
/** @import { Markup } from '/client/markup/markup.js' */
/** @import { Child } from '/client/ui/dom.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { AppState, SessionState } from './common.js' */
import { findAgent } from '/client/lookup.js';
import { h, memo } from '/client/ui/dom.js';
import { agentEntry } from '/client/ui/entries.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { markdown } from '/client/ui/markdown.js';
import { openButton } from '/client/ui/open-button.js';
import { href } from '../route.js';
import { shownChild } from './child.js';
import { emptyState, titleBar } from './common.js';
import { teamFacts, progress, teamStatusBadge } from './teams.js';

const STATUSES = ['pending', 'in_progress', 'completed'];
/** A task's description is folded if it has more characters or lines than this. */
const SHORT_DESCRIPTION = { characters: 160, lines: 3 };

/**
 * @param {Session | undefined} session
 * @param {AppState} state
 */
export function teamPage(session, state) {
  const { home, route, words } = state;
  const teams = session?.teams ?? home.teams?.flatMap((listed) => (listed.sessionId ? [] : listed.team));
  const team = teams?.find(({ name }) => name === route.part);
  if (!team) return [titleBar(words, words.get('web.teams')), emptyState(words, 'web.team.unknown')];
  const toSession = h(
    'a.button',
    { href: href({ page: 'session', sessionId: route.sessionId }) },
    words.get('web.team.session'),
  );
  const header = h(
    'header.ruled',
    null,
    titleBar(words, team.name, [teamStatusBadge(team, words), session && toSession]),
    teamFacts(team, words),
  );
  return [header, teamSheet(team, session, state, state.store?.markup ?? home.markup)];
}

/**
 * Renders a team's purpose, members, tasks and messages.
 * @param {Team} team
 * @param {Session | undefined} session
 * @param {SessionState} state
 * @param {Markup} [markup]
 */
export function teamSheet(team, session, state, markup = state.store?.markup) {
  const { words } = state;
  const members = h(
    'ul.members',
    null,
    team.members.map((each) => member(each, session, state)),
  );
  return h(
    'div.sheet',
    { tabindex: 0, role: 'group', 'aria-label': team.name },
    team.description && h('p.purpose', null, team.description),
    section(words.get('web.members'), team.members.length, members),
    memo('tasks', [team, words], () =>
      section(words.get('web.tasks'), team.tasks.length, [progress(team, words), taskBoard(team, words)]),
    ),
    memo('messages', [team, words, markup], () =>
      section(words.get('web.team.messages'), team.messages.length, messages(team, words, markup)),
    ),
  );
}

/**
 * @param {string} title
 * @param {number} count
 * @param {Child} body
 */
function section(title, count, body) {
  return h('section', null, h('h2', null, title, ' ', h('span.figure', null, count)), body);
}

/**
 * @param {Member} member
 * @param {Session | undefined} session
 * @param {SessionState} state
 */
function member({ name, agentId, agentType, model, status, left }, session, { route, words }) {
  const agent = session && findAgent(session, agentId);
  const entry = agent && agentEntry(agent);
  const state = entry?.state ?? status ?? 'unknown';
  const label = entry?.label ?? words.named('status', state);
  const cells = [
    statusIcon(state),
    h('b.clip', null, name),
    h('span.clip.muted', null, agentType),
    h('span.model.clip.muted', null, model ?? agent?.model),
    h('span.status', { 'data-state': state }, left ? `${label} · ${words.get('web.member.left')}` : label),
  ];
  const props = { class: 'member', 'aria-current': agent && agent === shownChild(session, route) && 'true' };
  return h('li', { key: name }, entry ? openButton(entry, props, cells, icon('right')) : h('div', props, cells));
}

/**
 * @param {Team} team
 * @param {Formatter} words
 */
function taskBoard({ tasks }, words) {
  const groups = Map.groupBy(tasks, (each) => each.status);
  const done = new Set(groups.get('completed')?.map(({ id }) => id));
  const columns = [...new Set([...STATUSES, ...groups.keys()])].map((status) => {
    const same = groups.get(status) ?? [];
    const heading = h(
      'h3',
      null,
      statusIcon(status === 'in_progress' ? 'current' : status),
      words.named('web.step', status),
      ' ',
      h('span.figure', null, same.length),
    );
    return h(
      'div.column',
      { key: status, 'data-status': status },
      heading,
      h(
        'ul',
        null,
        same.map((each) => task(each, done, words)),
      ),
    );
  });
  return tasks.length > 0 && h('div.board', null, columns);
}

/**
 * @param {Task} task
 * @param {Set<string>} done
 * @param {Formatter} words
 */
function task({ id, subject, description, owner, blockedBy }, done, words) {
  /** @type {(key: string, ids: string[]) => string | false} */
  const taskReferences = (key, ids) =>
    ids.length > 0 && words.get(key, { tasks: ids.map((other) => `#${other}`).join(', ') });
  const blocked = taskReferences(
    'web.task.blockedBy',
    blockedBy.filter((other) => !done.has(other)),
  );
  const after = taskReferences(
    'web.task.after',
    blockedBy.filter((other) => done.has(other)),
  );
  return h(
    'li.task',
    { key: id },
    h('p', null, h('span.figure', null, `#${id} `), h('b', null, subject)),
    description && taskDescription(description, words),
    h(
      'p.tags',
      null,
      h('span.badge.clip', null, owner ?? words.get('web.task.unowned')),
      blocked && h('span.blocked', null, blocked),
      after && h('span.muted', null, after),
    ),
  );
}

/**
 * Renders a short description whole, and the start of a long one with a control that unfolds it.
 * @param {string} text
 * @param {Formatter} words
 */
function taskDescription(text, words) {
  const { characters, lines } = SHORT_DESCRIPTION;
  const isLong = text.length > characters || text.split('\n').length > lines;
  const labels = [h('span.more', null, words.get('web.more')), h('span.less', null, words.get('web.less'))];
  return [h('p.description', null, text), isLong && h('details', null, h('summary', null, labels))];
}

/**
 * @param {Team} team
 * @param {Formatter} words
 * @param {Markup | undefined} markup
 */
function messages(team, words, markup) {
  const items = team.messages.map(({ from, to, text, at }) =>
    memo('message', [from, to, text, at, words, markup], () => {
      const who = h('span.clip', null, h('b', null, from), h('span.muted', null, ` → ${to}`));
      return h(
        'li',
        null,
        h('p.envelope', null, who, at != null && h('span.figure', null, words.moment(at))),
        markdown(text, markup),
      );
    }),
  );
  return items.length ? h('ol.messages', null, items) : h('p.muted', null, words.get('web.messages.none'));
}
