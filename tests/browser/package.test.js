// Tests of the npm package: it installs and type-checks in a new project, its generated declarations are up to date,
// and every string key that the source uses is in the catalog.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from './support/transcripts.js';

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const CLIENT = inProject('shell/web/client');
const TSC = inProject('tests/browser/node_modules/typescript/bin/tsc');

const CONSUMER = `
import { applyPatch, connect, resolveTarget, type Patch, type Session } from 'offshoot-client';
import 'offshoot-client/elements';

export const next = (session: Session | undefined, patch: Patch): string => applyPatch(session, patch).agents[0].statusLabel;
const live = connect({ url: 'http://127.0.0.1:1/?token=t' }).subscribe('id');
document.createElement('offshoot-tree').store = live;
document.createElement('offshoot-conversation').revealLaunch('call');
document.addEventListener('offshoot-open', (event) => live.session && resolveTarget(live.session, event.detail).agent?.title);
// @ts-expect-error The types are real, and not \`any\`.
applyPatch(undefined, { seq: 1, type: 'text' });
// @ts-expect-error
live.session?.agents[0].nothing;
`;

function run(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, encoding: 'utf8' }).trim();
}

function filesIn(folder, extension) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(extension));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
}

test('the packed client installs, type-checks and runs in a fresh project', () => {
  const project = scratchFolder();
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(project, 'use.ts'), CONSUMER);
  run(project, 'npm', 'install', '--silent', '--offline', `./${run(project, 'npm', 'pack', '--silent', CLIENT)}`);
  run(project, process.execPath, TSC, '--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', 'use.ts');
  const script = 'import("offshoot-client").then((client) => console.log(typeof client.applyPatch))';
  assert.equal(run(project, process.execPath, '-e', script), 'function');
});

test('the declarations are current (`npm run declarations`, `schemas/generate`)', () => {
  const fresh = scratchFolder();
  run(CLIENT, process.execPath, TSC, '--outDir', fresh);
  assert.deepEqual(filesIn(join(CLIENT, 'declarations'), '.d.ts'), filesIn(fresh, '.d.ts'));
  assert.equal(
    readFileSync(join(CLIENT, 'types/model.d.ts'), 'utf8'),
    readFileSync(inProject('schemas/types.d.ts'), 'utf8'),
  );
});

test('the catalog has every string that the source names', () => {
  const known = Object.keys(JSON.parse(readFileSync(inProject('sdk/locales/en/web.json'))));
  // The host adds a string under this prefix for each harness.
  known.push('web.harness');
  const source = Object.values(filesIn(inProject('shell/web'), '.js')).join();
  const named = [...source.matchAll(/'(web\.[\w.]+)'/g)].map((match) => match[1]);
  assert.ok(named.length > 50);
  assert.deepEqual(
    named.filter((key) => !known.some((other) => `${other}.`.startsWith(`${key}.`))),
    [],
  );
});
