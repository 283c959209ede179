// Tests of the React hooks and components, on a server and in a page, with both kinds of store.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'vite';
import { start } from './support/host.js';
import { messagesOf } from './support/messages.js';
import { newProject, pageWith, run, serveFiles } from './support/project.js';
import { pageTest, waitForText } from './support/shell.js';
import { newSession } from './support/transcripts.js';

const chat = messagesOf('chat');
const project = newProject(
  {
    'app.js': `
      import { createElement as h } from 'react';
      import { AgentTree, useConnectionState, useConversation, useSession } from 'offshoot-client/react';
      import 'offshoot-client/elements';
      export function App({ store, agentId, limit }) {
        const session = useSession(store);
        const { detail, blocks, start, loading } = useConversation(store, agentId, { limit });
        const words = [useConnectionState(store), session?.agents.length, loading && 'loading', detail?.label, 'from ' + start];
        const text = [...words, ...blocks.map((block) => block.text ?? block.kind)].filter(Boolean).join(' | ');
        return h('main', null, h('output', null, text), h(AgentTree, { store, onOpen: (target) => (globalThis.opened = target) }));
      }`,
    'server.js': `
      import { createElement } from 'react';
      import { renderToString } from 'react-dom/server';
      import { openAcp } from 'offshoot-client/acp';
      import { App } from './app.js';
      const acp = await openAcp();
      acp.push('agent', ${JSON.stringify(chat.text('Hello'))});
      console.log(renderToString(createElement(App, { store: acp.store('chat') })));`,
    'index.html': pageWith('<div></div><script type="module" src="./page.js"></script>'),
    'page.js': `
      import { createElement, StrictMode } from 'react';
      import { createRoot } from 'react-dom/client';
      import { connect } from 'offshoot-client';
      import { openAcp } from 'offshoot-client/acp';
      import { App } from './app.js';
      const root = createRoot(document.querySelector('div'));
      const show = (props) => root.render(createElement(StrictMode, null, createElement(App, { store: window.store, ...props })));
      show();
      Object.assign(window, { show, connect, acp: await openAcp() });`,
  },
  ['react', 'react-dom', 'scheduler'],
);
// React's development build warns about a hook that is used wrongly, and a warning fails a test.
await build({ root: project, logLevel: 'error', define: { 'process.env.NODE_ENV': '"development"' } });

async function openApp(t, page) {
  const url = await serveFiles(t, join(project, 'dist'));
  await page.goto(url);
  await page.waitForFunction(() => window.acp);
  return {
    origin: new URL(url).origin,
    show: (props) => page.evaluate((props) => window.show(props), props),
    shows: (text) => page.getByText(text, { exact: true }).waitFor(),
  };
}

const REACT_MESSAGES = { expectedInConsole: /React DevTools/ };

test('the hooks and elements render on a server', () => {
  assert.equal(
    run(project, process.execPath, 'server.js'),
    '<main><output>live | 1 | from 0 | Hello</output><offshoot-tree></offshoot-tree></main>',
  );
});

pageTest(
  'the hooks follow a store of ACP messages, and guard a child that is not ready',
  async ({ t, page }) => {
    const { show, shows } = await openApp(t, page);
    const receive = (message) => page.evaluate((message) => window.acp.push('agent', message), message);
    await shows('connecting | loading | from 0');
    await page.evaluate(() => window.show({ store: (window.store = window.acp.store('chat')) }));
    await receive(chat.text('Hello'));
    await receive(chat.launch('count', 'Count the pears'));
    await receive(chat.text('Look', 'count'));
    await waitForText(page.locator('output'), 'Hello | tool');
    const agentId = await page.evaluate(() => window.store.session.agents[1].id);
    await show({ agentId });
    await shows('live | 2 | Creating… | from 0');
    await receive(chat.ready('count'));
    await receive(chat.text('ing', 'count'));
    await shows('live | 2 | Open subagent details | from 0 | Looking');
    await page.getByRole('treeitem', { name: /Count the pears/ }).click();
    assert.deepEqual(await page.evaluate(() => window.opened), { agentId });
    await show({ limit: 1 });
    await page.evaluate(() => window.acp.setState('failed'));
    await shows('failed | 2 | from 1 | tool');
  },
  REACT_MESSAGES,
);

pageTest(
  "the hooks fetch and follow a host's conversation",
  async ({ t, home, page }) => {
    const { origin, show, shows } = await openApp(t, page);
    const root = newSession(home, 'First').finish('Second');
    const host = await start(process.env.OFFSHOOT, ['serve', '--port=0', `--allow-origin=${origin}`], home);
    t.after(host.stop);
    await page.evaluate(
      ([url, id]) => void (window.store = window.connect({ url }).subscribe(id)),
      [host.line, root.id],
    );
    await show({ limit: 1 });
    await shows('live | 1 | from 1 | Second');
    await show();
    root.prompt('Third');
    await shows('live | 1 | from 0 | First | Second | Third');
    await page.evaluate(() => window.store.close());
  },
  REACT_MESSAGES,
);
