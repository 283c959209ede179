export { useConversation } from "./react/conversation.js";
export { AgentConversation, AgentTree } from "./react/components.js";
export { useConnectionState, useSession, useSessionIds } from "./react/hooks.js";
