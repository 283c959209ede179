// The entry point of `offshoot-client/elements`. Importing this module registers the custom elements <offshoot-tree>
// and <offshoot-conversation>.

import { ConversationElement } from './ui/conversation.js';
import { TreeElement } from './ui/tree.js';

if (!customElements.get('offshoot-tree')) {
  customElements.define('offshoot-tree', TreeElement);
  customElements.define('offshoot-conversation', ConversationElement);
}

export { ConversationElement, TreeElement };
