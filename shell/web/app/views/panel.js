// The <shell-panel> element, which is the Subagents tab of a session.

/** @import { Agent } from '/types/model.js' */
/** @import { DrawContext } from '/client/ui/element.js' */
/** @import { TreeRow } from '/client/ui/entries.js' */
/** @import { AgentQuery } from '../agent-query.js' */
import { findAgent } from '/client/lookup.js';
import { clippedText } from '/client/ui/clipped-text.js';
import { h, memo, sameInputs } from '/client/ui/dom.js';
import { agentTitle, elapsed, kindLabel, treeRows } from '/client/ui/entries.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { agentSummary } from '/client/ui/launch.js';
import { markdown } from '/client/ui/markdown.js';
import { openButton } from '/client/ui/open-button.js';
import { detailList, infoButton } from '/client/ui/popover.js';
import { AMOUNTS, inShownOrder, isFiltered, parseQuery, selectRows } from '../agent-query.js';
import { AgentList } from './agent-list.js';
import { tokenCount } from './common.js';
import { noMatch } from './list-tools.js';
import { panelTools } from './panel-tools.js';

/**
 * Lists the children with their statistics, current activity and final report, filtered and sorted as the link says.
 */
export class PanelElement extends AgentList {
  /** @type {{ inputs: unknown[], choices: string, rows: TreeRow[] } | undefined} */
  #shown;

  /**
   * @protected
   * @param {DrawContext | undefined} context
   */
  draw(context) {
    if (!context) return;
    const { session, words } = context;
    const tree = treeRows(session);
    const query = parseQuery(this.routeOptions);
    const isFlat = query.sort !== 'tree' || isFiltered(query);
    const { rows, choices } = this.#select(tree, query, isFlat, context);
    const list = {
      label: words.get('web.tab.subagents'),
      heading: memo('tools', [tree, rows.length, this.routeOptions, words], () =>
        panelTools({ all: tree.slice(1), shown: rows.length, query }, words),
      ),
      empty: noMatch('web.subagents.noMatch', ['filter', 'status', ...AMOUNTS], words),
      rows,
      choices,
      estimate: isFlat ? 106 : 86,
    };
    this.drawList(list, (row, selected) => {
      const open = this.isExpanded(row.agent?.id ?? '');
      return memo('agent', [row.source, row.depth, isFlat, selected, open, context.now, words], () =>
        h(
          'div.agent',
          { class: selected && 'selected', style: { '--depth': isFlat ? 0 : Math.min(row.depth - 1, 6) } },
          agentHeader(row, selected, context),
          isFlat && row.depth > 1 && origin(row, context),
          row.agent && [figures(row.agent, context), this.#result(row.agent, open, context)],
        ),
      );
    });
  }

  /**
   * Chooses the rows. Live changes neither remove the row that has the focus, nor move any while the pointer is on
   * them.
   * @param {TreeRow[]} tree
   * @param {AgentQuery} query
   * @param {boolean} isFlat
   * @param {DrawContext} context
   */
  #select(tree, query, isFlat, { now }) {
    const choices = JSON.stringify(query);
    const previous = this.#shown?.choices === choices ? this.#shown : undefined;
    const keptKey = previous && this.focusedKey;
    const inputs = [tree, isFlat && now, this.isPointedAt, keptKey];
    if (previous && sameInputs(inputs, previous.inputs)) return previous;
    const wanted = selectRows(tree.slice(1), query, now, keptKey);
    const rows = previous && isFlat && this.isPointedAt ? inShownOrder(previous.rows, wanted, tree) : wanted;
    return (this.#shown = { inputs, choices, rows });
  }

  /**
   * @param {Agent} agent
   * @param {boolean} open
   * @param {DrawContext} context
   */
  #result(agent, open, { words, markup }) {
    const { id, report, filesModified } = agent;
    const line = agentSummary(agent, words);
    const activity = (!report || agent.status !== 'completed') && line && clippedText(line, 'doing');
    if (!report && !filesModified.length) return activity;
    const onclick = () => this.toggleExpanded(id);
    const name = words.get(report ? 'web.report' : 'web.filesChanged');
    const files =
      open &&
      filesModified.length > 0 &&
      h(
        'ul.files',
        null,
        filesModified.map((path) => h('li', null, icon('read'), h('code', null, path))),
      );
    return [
      activity,
      h(
        'button.doing',
        { type: 'button', 'aria-expanded': String(open), onclick },
        icon(open ? 'down' : 'right'),
        h('b', null, name),
        !open && h('span.clip', null, report ? !activity && line : filesModified.join(', ')),
      ),
      open && h('div.report', null, report && markdown(report, markup), files),
    ];
  }
}

/**
 * @param {TreeRow} row
 * @param {boolean} selected
 * @param {DrawContext} context
 */
function agentHeader(row, selected, { words }) {
  return openButton(
    row,
    { 'aria-current': selected && 'true' },
    statusIcon(row.state),
    h('span.title', null, row.title),
    h('span.kind.clip.muted', null, kindLabel(row, words)),
    h('span.status', { 'data-state': row.state }, row.label),
  );
}

/**
 * Says which subagent launched a row's agent, for a list that does not show it by indentation.
 * @param {TreeRow} row
 * @param {DrawContext} context
 */
function origin({ agent, target }, { session, words }) {
  const parent = findAgent(session, 'parentId' in target ? target.parentId : agent?.parentId);
  const name = parent && agentTitle(parent);
  return name && h('div.origin', null, icon('parent'), clippedText(words.get('web.spawnedBy', { name })));
}

/**
 * @param {Agent} agent
 * @param {DrawContext} context
 */
function figures(agent, { words, now }) {
  const { lastActivityAt: last, usage } = agent;
  const moment = (/** @type {number | null | undefined} */ at) => at != null && words.moment(at);
  const times = () =>
    detailList([
      [words.get('web.when.started'), moment(agent.startedAt)],
      [words.get('web.when.active'), moment(last)],
      [words.get('web.when.ended'), moment(agent.endedAt)],
      [words.get('web.duration'), elapsed(agent, words, now)],
    ]);
  return h(
    'div.figures.figure',
    null,
    h('span', { title: words.get('web.duration') }, elapsed(agent, words, now) || '–'),
    h('span', null, words.count('web.messages', agent.messageCount)),
    h('span', null, words.count('web.calls', agent.toolCallCount)),
    tokenCount(usage, words),
    h('span', null, words.count('web.files', agent.filesModified.length)),
    last != null &&
      infoButton(words.get('web.lastActive', { time: words.ago(last, now) }), times, { title: words.moment(last) }),
  );
}
