// The <shell-panel> element, which is the Subagents tab of a session.

/** @import { Agent } from '/types/model.js' */
/** @import { DrawContext } from '/client/ui/element.js' */
/** @import { TreeRow } from '/client/ui/entries.js' */
import { h, memo } from '/client/ui/dom.js';
import { elapsed, kindLabel, treeRows } from '/client/ui/entries.js';
import { icon, statusIcon } from '/client/ui/icons.js';
import { agentSummary } from '/client/ui/launch.js';
import { markdown } from '/client/ui/markdown.js';
import { openButton } from '/client/ui/open-button.js';
import { AgentList } from './agent-list.js';
import { tokenCount } from './common.js';

/** Lists every child with its statistics, its current activity and its final report. */
export class PanelElement extends AgentList {
  /** @type {Set<string>} */
  #expandedIds = new Set();

  /**
   * @protected
   * @param {DrawContext | undefined} context
   */
  draw(context) {
    if (!context) return;
    const rows = treeRows(context.session).slice(1);
    // Housekeeping agents are counted separately, because the header's count of subagents does not include them.
    const groups = Map.groupBy(rows, (row) => (row.agent?.kind === 'housekeeping' ? row.agent.badge : row.label));
    const statusCounts = [...groups].map(
      ([label, same]) =>
        label &&
        h(
          'span.tally',
          { key: label },
          statusIcon(label === same[0].label ? same[0].state : 'other'),
          h('b', null, same.length),
          label,
        ),
    );
    const list = {
      label: context.words.get('web.tab.subagents'),
      heading: h('div.list-heading', null, statusCounts),
      rows,
      estimate: 86,
    };
    this.drawList(list, (row, selected) => {
      const open = this.#expandedIds.has(row.agent?.id ?? '');
      return memo('agent', [row.source, row.depth, selected, open, context.now, context.words], () =>
        h(
          'div.agent',
          { class: selected && 'selected', style: { '--depth': Math.min(row.depth - 1, 6) } },
          agentHeader(row, selected, context),
          row.agent && [figures(row.agent, context), this.#result(row.agent, open, context)],
        ),
      );
    });
  }

  /**
   * @param {Agent} agent
   * @param {boolean} open
   * @param {DrawContext} context
   */
  #result(agent, open, { words }) {
    const { id, report, filesModified } = agent;
    const line = agentSummary(agent, words);
    const activity = (!report || agent.status !== 'completed') && line && h('p.doing.clip', { title: line }, line);
    if (!report && !filesModified.length) return activity;
    const onclick = () => {
      if (this.#expandedIds.has(id)) this.#expandedIds.delete(id);
      else this.#expandedIds.add(id);
      this.redraw();
    };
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
      open && h('div.report', null, report && markdown(report), files),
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
    h('span.title.clip', null, row.source.title),
    h('span.kind.clip.muted', null, kindLabel(row, words)),
    h('span.status', { 'data-state': row.state }, row.label),
  );
}

/**
 * @param {Agent} agent
 * @param {DrawContext} context
 */
function figures(agent, { words, now }) {
  const { lastActivityAt: last, usage } = agent;
  return h(
    'div.figures.figure',
    null,
    h('span', { title: words.get('web.duration') }, elapsed(agent, words, now) || '–'),
    h('span', null, words.count('web.messages', agent.messageCount)),
    h('span', null, words.count('web.calls', agent.toolCallCount)),
    tokenCount(usage, words),
    h('span', null, words.count('web.files', agent.filesModified.length)),
    last != null &&
      h('span', { title: words.moment(last) }, words.get('web.lastActive', { time: words.ago(last, now) })),
  );
}
