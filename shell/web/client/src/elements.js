// The entry point of `offshoot-client/elements`. Importing this module registers the custom elements <offshoot-tree>
// and <offshoot-conversation>. Where there is no DOM, as during server rendering, importing it does nothing.

import { defineElements } from './ui/define.js';

export { ConversationElement } from './ui/conversation.js';
export { TreeElement } from './ui/tree.js';

defineElements();
