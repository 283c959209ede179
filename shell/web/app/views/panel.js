/** @import { Agent } from '/types/model.js' */
/** @import { Scene } from '/client/ui/element.js' */
/** @import { Row } from '/client/ui/entries.js' */
import { h, memo } from '/client/ui/dom.js';
import { elapsed, kindOf, treeRows } from '/client/ui/entries.js';
import { icon, mark } from '/client/ui/icons.js';
import { summary } from '/client/ui/launch.js';
import { markdown } from '/client/ui/markdown.js';
import { opener } from '/client/ui/opener.js';
import { AgentList } from './agent-list.js';
import { tokenCount } from './parts.js';

/** Every child with its figures, what it is doing, and its report. */
export class PanelElement extends AgentList {
  /** @type {Set<string>} */
  #unfolded = new Set();

  /**
   * @protected
   * @param {Scene | undefined} scene
   */
  draw(scene) {
    if (!scene) return;
    const rows = treeRows(scene.session).slice(1);
    // Housekeeping is counted apart, as it is no part of the header's number.
    const tally = [
      ...Map.groupBy(rows, (row) => (row.agent?.kind === 'housekeeping' ? row.agent.badge : row.label)),
    ].map(
      ([label, same]) =>
        label &&
        h(
          'span.tally',
          { key: label },
          mark(label === same[0].label ? same[0].state : 'other'),
          h('b', null, same.length),
          label,
        ),
    );
    const list = {
      label: scene.words.get('web.tab.subagents'),
      heading: h('div.list-heading', null, tally),
      rows,
      estimate: 86,
    };
    this.drawList(list, (row, selected) => {
      const open = this.#unfolded.has(row.agent?.id ?? '');
      return memo('agent', [row.source, row.depth, selected, open, scene.now, scene.words], () =>
        h(
          'div.agent',
          { class: selected && 'selected', style: { '--depth': Math.min(row.depth - 1, 6) } },
          head(row, selected, scene),
          row.agent && [figures(row.agent, scene), this.#result(row.agent, open, scene)],
        ),
      );
    });
  }

  /**
   * @param {Agent} agent
   * @param {boolean} open
   * @param {Scene} scene
   */
  #result(agent, open, { words }) {
    const { id, report, filesModified } = agent;
    const line = summary(agent);
    const doing = (!report || agent.status !== 'completed') && line && h('p.doing.clip', { title: line }, line);
    if (!report && !filesModified.length) return doing;
    const onclick = () => {
      if (!this.#unfolded.delete(id)) this.#unfolded.add(id);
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
      doing,
      h(
        'button.doing',
        { type: 'button', 'aria-expanded': String(open), onclick },
        icon(open ? 'down' : 'right'),
        h('b', null, name),
        !open && h('span.clip', null, report ? !doing && line : filesModified.join(', ')),
      ),
      open && h('div.report', null, report && markdown(report), files),
    ];
  }
}

/**
 * @param {Row} row
 * @param {boolean} selected
 * @param {Scene} scene
 */
function head(row, selected, { words }) {
  return opener(
    row,
    { 'aria-current': selected && 'true' },
    mark(row.state),
    h('span.title.clip', null, row.source.title),
    h('span.kind.clip.muted', null, kindOf(row, words)),
    h('span.status', { 'data-state': row.state }, row.label),
  );
}

/**
 * @param {Agent} agent
 * @param {Scene} scene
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
