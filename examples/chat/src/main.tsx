// Starts the reducer and the chat, and renders the page.

import { openAcp } from 'offshoot-client/acp';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './App';
import { Chat } from './chat';
import './style.css';

const root = createRoot(document.getElementById('root')!);
const token = new URLSearchParams(location.search).get('token');
const chat = new Chat(await openAcp(), token ?? '', render);

function render(problem?: string): void {
  root.render(
    <StrictMode>
      <App chat={chat} problem={problem} />
    </StrictMode>,
  );
}

render();
