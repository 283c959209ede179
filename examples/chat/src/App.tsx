// The page: the tree of agents, the root's conversation with the prompt box, and the subagent that the user has opened.

import { resolveTarget, type Answer, type Target } from 'offshoot-client';
import { AgentConversation, AgentTree, useConnectionState, useSession, useSessionIds } from 'offshoot-client/react';
import { useState, type ReactNode } from 'react';
import type { Chat } from './chat';
import { PromptBox } from './PromptBox';

export function App({ chat, problem }: { chat: Chat; problem?: string }): ReactNode {
  const [sessionId = ''] = useSessionIds(chat.acp);
  const store = chat.acp.store(sessionId);
  const session = useSession(store);
  const state = useConnectionState(store);

  // The address names the open subagent, so that it is open again after a reload.
  const [childId, setChildId] = useState(new URLSearchParams(location.hash.slice(1)).get('agent'));
  const child = session && childId ? resolveTarget(session, { agentId: childId }).agent : undefined;
  const showChild = (id: string | null) => {
    setChildId(id);
    history.replaceState(null, '', `#${id ? new URLSearchParams({ agent: id }) : ''}`);
  };
  const onOpen = (target: Target) => {
    const agent = session && resolveTarget(session, target).agent;
    if (agent) showChild(agent.parentId ? agent.id : null);
  };
  const shared = { store, onOpen, onAnswer: (answer: Answer) => chat.answer(answer) };
  const status = session?.agents[0].status;

  return (
    <>
      <nav aria-label="Agents">
        <h1>Offshoot chat</h1>
        <AgentTree store={store} selected={child?.id ?? session?.id} onOpen={onOpen} />
      </nav>
      <main>
        <AgentConversation {...shared} selected={child?.id} />
        {problem && <p role="alert">{problem}</p>}
        {state === 'reconnecting' && <p role="alert">If you have restarted the relay, open its new address.</p>}
        <PromptBox
          isConnected={Boolean(session) && state === 'live'}
          isWorking={status === 'running' || status === 'waiting'}
          onSend={(text) => chat.prompt(sessionId, text)}
          onStop={() => chat.cancel(sessionId)}
        />
      </main>
      {child && (
        <section aria-label={`Subagent · ${child.title}`}>
          <header>
            <h2>{child.title}</h2>
            <button onClick={() => showChild(null)}>Close</button>
          </header>
          <AgentConversation {...shared} agent={child.id} />
        </section>
      )}
    </>
  );
}
