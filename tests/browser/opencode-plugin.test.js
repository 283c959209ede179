// Runs the plugin that `offshoot hooks install` writes for OpenCode, in a process that stands in for OpenCode.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

/** Runs `script` with `tell`, which gives the plugin an event. Returns the payloads that its command has received. */
function run(t, script, program = process.execPath) {
  const home = mkdtempSync(join(tmpdir(), 'offshoot-plugin-'));
  t.after(() => rmSync(home, { recursive: true }));
  execFileSync(process.env.OFFSHOOT, ['hooks', 'install', '--harness', 'opencode'], { env: { HOME: home } });
  const log = join(home, 'log');
  const command = [program, '-e', `fs.appendFileSync(${JSON.stringify(log)}, fs.readFileSync(0) + '\\n')`];
  const installed = readFileSync(join(home, '.config/opencode/plugin/offshoot.js'), 'utf8');
  const driver = `const { event } = await ForwardEvents();
    const tell = (type, properties) => event({ event: { type, properties } });
    ${script}`;
  writeFileSync(log, '');
  const source = installed.replace(/COMMAND = \[.+\];/, () => `COMMAND = ${JSON.stringify(command)};`);
  writeFileSync(join(home, 'main.mjs'), source + driver);
  assert.equal(execFileSync(process.execPath, [join(home, 'main.mjs')], { encoding: 'utf8' }), '');
  return readFileSync(log, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
}

const SCRIPT = `
  await tell('session.created', { info: { id: 'root' } });
  await tell('session.status', { sessionID: 'root', status: { type: 'busy' } });
  await tell('session.created', { info: { id: 'child', parentID: 'root' } });
  await tell('catalog.updated', {});
  await tell('message.updated', {});
  await new Promise((resolve) => setTimeout(resolve, 500));
  await tell('permission.asked', { sessionID: 'child', id: 'per' });`;

test('events reach their root in order, with their sessions, and the last ones are sent at exit', (t) => {
  const summary = ({ opencodeSession, exited, events }) => [opencodeSession, exited, events.map(({ type }) => type)];
  const payloads = run(t, SCRIPT).map(summary);
  assert.deepEqual(payloads[0], ['root', false, ['session.created', 'session.status', 'session.created']]);
  assert.deepEqual(payloads[1][2], ['session.updated', 'session.updated', 'permission.asked']);
  assert.deepEqual(payloads.at(-1).slice(0, 2), ['root', true]);
});

test('a command that is gone does not disturb the process', (t) => {
  assert.deepEqual(run(t, SCRIPT, '/gone/offshoot'), []);
});
