// Renders the hits of a search, grouped by session. Each hit is a link to its block.

/** @import { Hit } from '/types/model.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
/** @import { AppState } from '../views/common.js' */
/** @import { Search } from './store.js' */
import { h, memo } from '/client/ui/dom.js';
import { icon } from '/client/ui/icons.js';
import { href } from '../route.js';

/** A session shows this many hits until it is unfolded, so that one long session does not hide the others. */
const FOLDED_HITS = 4;

/**
 * @param {Search} search
 * @param {AppState} state
 * @param {(target: string, firstNew: number) => void} unfold
 */
export function hitGroups(search, { home, words }, unfold) {
  const projects = home.projects.add([...search.sessions.values()].map(([hit]) => hit.project));
  return [...search.sessions].map(([target, hits], position) => {
    const isFolded = !search.unfolded.has(target) && hits.length > FOLDED_HITS + 1;
    // The last session may have more hits on the next page.
    const isPartial = search.more && position === search.sessions.size - 1;
    return memo(target, [search, hits.length, isFolded, isPartial, words, projects.size], () => {
      const [{ sessionTitle, sessionId, project, harness }] = hits;
      const title = h('a', { href: href({ page: 'session', sessionId: target }) }, sessionTitle ?? sessionId);
      const count = `${isPartial ? '≥' : ''}${words.count('web.search.hits', hits.length)}`;
      const facts = [projects.name(project), words.named('web.harness', harness), count];
      const items = (isFolded ? hits.slice(0, FOLDED_HITS) : hits).map((hit) =>
        h('li', null, hitLink(hit, target, search.query.q, words)),
      );
      return h(
        'section.hit-group',
        { 'data-session': target },
        h('h2', null, title),
        h('p.hit-facts', null, facts.filter(Boolean).join(' · ')),
        h('ul', null, items),
        isFolded &&
          h(
            'button.text-button',
            { type: 'button', onclick: () => unfold(target, FOLDED_HITS) },
            words.get('web.search.unfold', { count: words.number(hits.length - FOLDED_HITS) }),
          ),
      );
    });
  });
}

/**
 * @param {Hit} hit
 * @param {string} sessionId
 * @param {string} q
 * @param {Formatter} words
 */
function hitLink(hit, sessionId, q, words) {
  const isChild = hit.agentKind !== 'root';
  const child = isChild ? { agentId: hit.agentId } : undefined;
  const to = href({
    page: 'session',
    sessionId,
    child,
    options: { block: String(hit.index), q, at: hit.at?.toString() },
  });
  const kind = [hit.toolName, words.named('web.search.kind', hit.kind)].filter(Boolean).join(' · ');
  return h(
    'a.hit',
    { href: to },
    h(
      'span.hit-source',
      null,
      isChild && icon('branch'),
      h('b.clip', null, hit.agentTitle),
      h('span.badge.clip', null, kind),
      hit.inherited && h('span.badge', null, words.get('web.block.inherited')),
      hit.at != null && h('span.figure', null, words.moment(hit.at)),
    ),
    h('span.snippet', { class: hit.kind.startsWith('tool') && 'code' }, snippet(hit)),
  );
}

/**
 * The host counts code points, while the indexes of a string count UTF-16 units.
 * @param {Hit} hit
 */
function snippet({ snippet, matchStart, matchEnd }) {
  const characters = [...snippet];
  const part = (/** @type {number} */ start, /** @type {number} */ end) =>
    characters
      .slice(start, end)
      .join('')
      .replace(/\p{Cc}/gu, ' ');
  return [part(0, matchStart), h('mark', null, part(matchStart, matchEnd)), part(matchEnd, characters.length)];
}
