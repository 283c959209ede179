// The box in which the user types a prompt, with a button that sends it or stops the turn.

import { useState, type KeyboardEvent, type ReactNode } from 'react';

interface Props {
  isConnected: boolean;
  isWorking: boolean;
  onSend(text: string): void;
  onStop(): void;
}

export function PromptBox({ isConnected, isWorking, onSend, onStop }: Props): ReactNode {
  const [text, setText] = useState('');
  const canSend = isConnected && !isWorking && text.trim() !== '';
  const send = () => {
    if (!canSend) return;
    onSend(text);
    setText('');
  };
  const onKeyDown = (event: KeyboardEvent) => {
    // With an input method, as for Chinese, Enter confirms a word.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  };
  return (
    <div className="prompt">
      <textarea
        aria-label="Prompt"
        placeholder="Ask the agent"
        rows={2}
        autoFocus
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      {isWorking && isConnected ? (
        <button onClick={onStop}>Stop</button>
      ) : (
        <button onClick={send} disabled={!canSend}>
          Send
        </button>
      )}
    </div>
  );
}
