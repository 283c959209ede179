export { ConversationElement } from "./ui/conversation.js";
export { TreeElement } from "./ui/tree.js";
