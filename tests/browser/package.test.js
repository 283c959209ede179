// Tests of the npm package: it installs and type-checks in a new project, its generated declarations are up to date,
// and every string key that the source uses is in the catalog.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inCheckout, newProject, run } from './support/project.js';
import { scratchFolder } from './support/transcripts.js';

const CLIENT = inCheckout('shell/web/client');
const TSC = inCheckout('tests/browser/node_modules/typescript/bin/tsc');

const CONSUMER = `
import { applyPatch, connect, resolveTarget, type Patch, type Session } from 'offshoot-client';
import { openAcp } from 'offshoot-client/acp';
import 'offshoot-client/elements';
import { startSidecar } from 'offshoot-client/sidecar';

export const next = (session: Session | undefined, patch: Patch): string => applyPatch(session, patch).agents[0].statusLabel;
const live = connect({ url: 'http://127.0.0.1:1/?token=t' }).subscribe('id');
document.createElement('offshoot-tree').store = live;
document.createElement('offshoot-tree').store = (await openAcp()).store('id');
(await startSidecar()).client.subscribe('id');
document.createElement('offshoot-conversation').revealLaunch('call');
document.addEventListener('offshoot-open', (event) => live.session && resolveTarget(live.session, event.detail).agent?.title);
// @ts-expect-error The types are real, and not \`any\`.
applyPatch(undefined, { seq: 1, type: 'text' });
// @ts-expect-error
live.session?.agents[0].nothing;
`;

const REACT_CONSUMER = `
import { openAcp } from 'offshoot-client/acp';
import { AgentConversation, useConversation, useSession } from 'offshoot-client/react';

const store = (await openAcp()).store('id', { safe: true });
export const Chat = () => (
  <>
    {useSession(store)?.title} {useConversation(store).blocks[0].kind}
    <offshoot-tree store={store} className="side" onoffshoot-open={(event) => event.detail} />
    <offshoot-conversation store={store} answerable onoffshoot-answer={(event) => event.detail.requestId} />
    <AgentConversation store={store} onAnswer={(answer) => answer.kind === 'question' && answer.result.action} />
  </>
);
// @ts-expect-error A store is no string.
export const wrong = <offshoot-tree store="id" />;
`;

function typeCheck(project, ...args) {
  run(project, process.execPath, TSC, '--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', ...args);
}

function filesIn(folder, extension) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(extension));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
}

test('the packed client installs, type-checks and runs in a fresh project', () => {
  const project = newProject({ 'use.ts': CONSUMER });
  typeCheck(project, 'use.ts');
  const script = 'import("offshoot-client").then((client) => console.log(typeof client.applyPatch))';
  assert.equal(run(project, process.execPath, '-e', script), 'function');
});

test('the client has no script that runs on installation, and can be packed again outside the checkout', () => {
  const folder = join(newProject({}), 'node_modules/offshoot-client');
  const { scripts } = JSON.parse(readFileSync(join(folder, 'package.json')));
  assert.deepEqual(Object.keys(scripts), ['prepack']);
  const [{ files }] = JSON.parse(run(folder, 'npm', 'pack', '--dry-run', '--json'));
  assert.ok(files.some(({ path }) => path === 'vendor/markdown-it.js'));
});

test('the elements, hooks and components have types in JSX', () => {
  const project = newProject({ 'use.tsx': REACT_CONSUMER }, ['@types/react', 'csstype']);
  assert.doesNotThrow(() => typeCheck(project, '--jsx', 'react-jsx', 'use.tsx'));
});

test('the built-in strings are current (`npm run strings`)', () => {
  const fresh = run(CLIENT, process.execPath, inCheckout('packages/scripts/strings.js'), '--print');
  assert.equal(readFileSync(join(CLIENT, 'src/strings.js'), 'utf8').trim(), fresh);
});

test('the declarations are current (`npm run declarations`, `schemas/generate`)', () => {
  const fresh = scratchFolder();
  run(CLIENT, process.execPath, TSC, '--outDir', fresh);
  assert.deepEqual(filesIn(join(CLIENT, 'declarations'), '.d.ts'), filesIn(fresh, '.d.ts'));
  assert.equal(
    readFileSync(join(CLIENT, 'types/model.d.ts'), 'utf8'),
    readFileSync(inCheckout('schemas/types.d.ts'), 'utf8'),
  );
});

test('the catalog has every string that the source names', () => {
  const known = Object.keys(JSON.parse(readFileSync(inCheckout('sdk/locales/en/web.json'))));
  // The host adds a string under this prefix for each harness.
  known.push('web.harness');
  const source = Object.values(filesIn(inCheckout('shell/web'), '.js')).join();
  const named = [...source.matchAll(/'(web\.[\w.]+)'/g)].map((match) => match[1]);
  assert.ok(named.length > 50);
  assert.deepEqual(
    named.filter((key) => !known.some((other) => `${other}.`.startsWith(`${key}.`))),
    [],
  );
});
