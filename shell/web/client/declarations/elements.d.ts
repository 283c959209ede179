import { ConversationElement } from './ui/conversation.js';
import { TreeElement } from './ui/tree.js';
export { ConversationElement, TreeElement };
