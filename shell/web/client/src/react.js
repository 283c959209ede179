// The entry point of `offshoot-client/react`: hooks that read a store, and components for the custom elements. It needs
// React 18 or later, and can be imported during server rendering.

'use client';

export { AgentConversation, AgentTree } from './react/components.js';
export { useConversation } from './react/conversation.js';
export { useConnectionState, useSession, useSessionIds } from './react/hooks.js';
