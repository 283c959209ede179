// The base class of the Subagents tab (`panel.js`) and the Timeline tab (`timeline.js`).

/** @import { Child } from '/client/ui/dom.js' */
/** @import { TreeRow } from '/client/ui/entries.js' */
import { h, moveFocus, render } from '/client/ui/dom.js';
import { StoreElement } from '/client/ui/element.js';
import { VirtualList } from '/client/ui/virtual-list.js';

/** An element with a heading above a virtual list of the tree's rows. */
export class AgentList extends StoreElement {
  static observedAttributes = ['selected'];
  /** @type {VirtualList | undefined} */
  #list;

  /**
   * @protected
   * @param {{ label: string, heading: Child, rows: TreeRow[], estimate: number }} list
   * @param {(row: TreeRow, selected: boolean) => Child} view
   */
  drawList({ label, heading, rows, estimate }, view) {
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key.startsWith('Arrow')) moveFocus(event, this.querySelectorAll('.opener'));
    };
    render(this, [
      heading,
      h('div.scroller', { role: 'group', 'aria-label': label, tabindex: -1, onkeydown }, h('div.rows')),
    ]);
    this.#list ??= new VirtualList(/** @type {HTMLElement} */ (this.querySelector('.rows')), {
      estimate,
      redraw: this.redraw,
    });
    const selected = this.getAttribute('selected');
    this.#list.draw(
      rows.length,
      (index) => view(rows[index], rows[index].agent?.id === selected),
      (index) => rows[index].key,
    );
  }
}
