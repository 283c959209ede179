// The <shell-files> element, which lists the files that a session changed, each with the agents that changed it.

/** @import { Agent, Session } from '/types/model.js' */
/** @import { DrawContext } from '/client/ui/element.js' */
/** @import { Formatter } from '/client/ui/formatter.js' */
import { findAgent } from '/client/lookup.js';
import { h, sameInputs } from '/client/ui/dom.js';
import { agentEntry, agentName } from '/client/ui/entries.js';
import { icon } from '/client/ui/icons.js';
import { openButton } from '/client/ui/open-button.js';
import { wordMatcher } from '../word-matcher.js';
import { AgentList } from './agent-list.js';
import { baseName } from './common.js';
import { filterField, noMatch, shownCount } from './list-tools.js';

/** @typedef {{ key: string, agentIds: string[] }} FileRow The key is the path. */

/** A row shows this many of its agents until it is expanded. Hundreds may have changed one file. */
const FOLDED_EDITORS = 4;

/** The Files tab of the web shell and of an exported page. */
export class FilesElement extends AgentList {
  /** @type {{ inputs: unknown[], rows: FileRow[] } | undefined} */
  #cache;

  /**
   * @protected
   * @param {DrawContext | undefined} context
   */
  draw(context) {
    if (!context) return;
    const { session, words } = context;
    const filter = this.routeOptions?.filter?.trim() ?? '';
    const inputs = [session.files, filter, filter && session.agents];
    if (!this.#cache || !sameInputs(inputs, this.#cache.inputs)) {
      this.#cache = { inputs, rows: matchingFiles(session, filter) };
    }
    const { rows } = this.#cache;
    const tools = [
      filterField(words.get('web.files.filter')),
      shownCount(rows.length, session.files?.length ?? 0, words),
    ];
    const list = {
      label: words.get('web.filesChanged'),
      heading: h('div.list-tools', null, h('div.tool-row', null, tools)),
      empty: noMatch('web.files.noMatch', ['filter'], words),
      choices: filter,
      rows,
      estimate: 39,
    };
    this.drawList(list, (row) => h('div.changed-file', null, pathView(row.key), this.#editors(row, context)));
  }

  /**
   * @param {FileRow} row
   * @param {DrawContext} context
   */
  #editors({ key: path, agentIds }, { session, words }) {
    const folds = agentIds.length > FOLDED_EDITORS + 1;
    const isOpen = this.isExpanded(path);
    const agents = (folds && !isOpen ? agentIds.slice(0, FOLDED_EDITORS) : agentIds).flatMap(
      (id) => findAgent(session, id) ?? [],
    );
    const selected = this.getAttribute('selected');
    const toggle = h(
      'button.others',
      { type: 'button', 'aria-expanded': String(isOpen), onclick: () => this.toggleExpanded(path) },
      isOpen
        ? words.get('web.less')
        : words.get('web.others', { count: words.number(agentIds.length - FOLDED_EDITORS) }),
    );
    const buttons = agents.map((agent) => editorButton(agent, path, agent.id === selected, words));
    return h('span.editors', null, buttons, folds && toggle);
  }
}

/**
 * @param {Session} session
 * @param {string} filter
 * @returns {FileRow[]}
 */
function matchingFiles(session, filter) {
  const hasWords = wordMatcher(filter);
  const names = new Map(filter ? session.agents.map((agent) => [agent.id, agentName(agent)]) : []);
  return (session.files ?? [])
    .filter(({ path, agentIds }) => hasWords([path, ...agentIds.map((id) => names.get(id))]))
    .map(({ path, agentIds }) => ({ key: path, agentIds }));
}

/** @param {string} path */
function pathView(path) {
  const start = path.lastIndexOf(baseName(path));
  const folder = h('span.muted', null, path.slice(0, start));
  return h('span.file-path', null, icon('read'), h('code', null, folder, path.slice(start)));
}

/**
 * @param {Agent} agent
 * @param {string} path
 * @param {boolean} selected
 * @param {Formatter} words
 */
function editorButton(agent, path, selected, words) {
  const name = agentName(agent);
  const target = { agentId: agent.id, edit: path };
  const props = {
    key: agent.id,
    class: 'clip',
    'aria-label': words.get('web.files.openEdit', { name, path }),
    'aria-current': selected && 'true',
  };
  return openButton({ ...agentEntry(agent), target }, props, name);
}
