// Tests that the installed client works wherever an app may load it: with no bundler, with Vite, and in a worker.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vite8 from 'vite';
import * as vite6 from 'vite6';
import { messagesOf } from './support/messages.js';
import { inCheckout, newProject, pageWith, serveFiles } from './support/project.js';
import { assertAccessible, card, pageTest, waitForText } from './support/shell.js';

const [, README_PAGE] = /```html\n(.*?)```/s.exec(readFileSync(inCheckout('shell/web/client/README.md'), 'utf8'));

const serveWith = (vite) => async (t, root) => {
  const server = await vite.createServer({ root, logLevel: 'warn', server: { host: '127.0.0.1', port: 0 } });
  t.after(() => server.close());
  return (await server.listen()).resolvedUrls.local[0];
};

const buildWith = (vite) => async (t, root) => {
  await vite.build({ root, logLevel: 'warn' });
  return serveFiles(t, join(root, 'dist'));
};

// Vite 8 has other bundlers inside than the releases before it.
const SERVERS = {
  'with no bundler': serveFiles,
  "with Vite 6's server": serveWith(vite6),
  "with Vite 8's server": serveWith(vite8),
  'built by Vite 6': buildWith(vite6),
  'built by Vite 8': buildWith(vite8),
};
const VITE_MESSAGES = { expectedInConsole: /^\[vite\] connect/ };

for (const [name, serve] of Object.entries(SERVERS)) {
  pageTest(
    `the README's page works ${name}`,
    async ({ t, page }) => {
      await page.goto(await serve(t, newProject({ 'index.html': README_PAGE })));
      await page.getByRole('treeitem', { name: /Run the tests.*Needs input/ }).click();
      await page.getByRole('button', { name: 'Allow' }).waitFor();
      await assertAccessible(page);
      await page.getByRole('button', { name: 'Allow' }).click();
      await page.getByRole('treeitem', { name: /Main agent.*Finished/ }).click();
      await waitForText(card(page, 'Run the tests'), 'Finished');
    },
    VITE_MESSAGES,
  );

  // An import map does not apply to a worker, so without a bundler the modules are named by their paths.
  const moduleOf = (path, entry) =>
    serve === serveFiles ? `./node_modules/offshoot-client/src/${path}.js` : `offshoot-client${entry}`;
  const chat = messagesOf('chat');
  const workerFiles = {
    'index.html': pageWith('<offshoot-tree></offshoot-tree><script type="module" src="./page.js"></script>'),
    'page.js': `
      import { SessionStore } from '${moduleOf('index', '')}';
      import '${moduleOf('elements', '/elements')}';
      const store = (document.querySelector('offshoot-tree').store = new SessionStore());
      window.worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
      worker.onmessage = ({ data }) => data.forEach((patch) => store.apply(patch));`,
    'worker.js': `
      import { openAcp } from '${moduleOf('acp', '/acp')}';
      openAcp().then((acp) => {
        acp.store('chat').onPatches((patches) => postMessage(patches));
        acp.push('agent', ${JSON.stringify(chat.launch('count', 'Count the pears'))});
        onmessage = ({ data }) => acp.push('agent', data);
      });`,
  };

  pageTest(
    `the reducer runs in a worker ${name}`,
    async ({ t, page }) => {
      await page.goto(await serve(t, newProject(workerFiles)));
      const row = page.getByRole('treeitem', { name: /Count the pears/ });
      await waitForText(row, 'Creating…');
      await page.evaluate((message) => window.worker.postMessage(message), chat.ready('count'));
      await waitForText(row, 'Running');
      assert.equal(await row.getAttribute('aria-disabled'), null);
    },
    VITE_MESSAGES,
  );
}
