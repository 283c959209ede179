// Registers the custom elements.

import { ConversationElement } from './conversation.js';
import { TreeElement } from './tree.js';

/** Does nothing if the elements are registered already, or if there is no DOM, as during server rendering. */
export function defineElements() {
  if (!globalThis.customElements || customElements.get('offshoot-tree')) return;
  customElements.define('offshoot-tree', TreeElement);
  customElements.define('offshoot-conversation', ConversationElement);
}
