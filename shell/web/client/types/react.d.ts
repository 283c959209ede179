import './elements.js';

export * from '../declarations/react.js';
export type { AgentConversationProps, AgentTreeProps } from '../declarations/react/components.js';
export type { ConversationState } from '../declarations/react/conversation.js';
