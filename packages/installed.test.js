// Tests the packages in the folder `OFFSHOOT_NPM` as a user gets them: installed in a new project, with no Rust.

import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';

const PACKED = resolve(process.env.OFFSHOOT_NPM);
const scratch = mkdtempSync(join(tmpdir(), 'offshoot-npm-'));
after(() => rmSync(scratch, { recursive: true, force: true }));

// The programs that a user of npm has, and no others.
const env = { HOME: scratch, PATH: join(scratch, 'bin') };
mkdirSync(env.PATH);
for (const name of ['node', 'npm', 'npx', 'sh']) {
  symlinkSync(execFileSync('which', [name], { encoding: 'utf8' }).trim(), join(env.PATH, name));
}

/** Installs the packages whose files match, and returns the options that run a program in that project. */
function install(pattern) {
  const options = { cwd: mkdtempSync(join(scratch, 'project-')), env, encoding: 'utf8' };
  writeFileSync(join(options.cwd, 'package.json'), '{ "type": "module" }');
  const files = readdirSync(PACKED).filter((name) => pattern.test(name));
  execFileSync('npm', ['install', '--silent', '--offline', ...files.map((name) => join(PACKED, name))], options);
  // A project's own CI does this, and it checks the lock file more strictly.
  if (files.length > 1) execFileSync('npm', ['ci', '--silent', '--offline'], options);
  return options;
}

const project = install(/\.tgz$/);
const script = (source) => ['--input-type=module', '--eval', source];

async function firstLine(child) {
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), once(child, 'exit')]);
  assert.equal(typeof line, 'string', 'the program ended without output');
  return line;
}

async function untilStopped(url) {
  while (await fetch(url).catch(() => undefined)) await setTimeout(50);
}

test('`npx offshoot demo` serves the shell, and Ctrl-C ends it', { timeout: 60_000 }, async (t) => {
  const demo = spawn('npx', ['--offline', 'offshoot', 'demo'], { ...project, detached: true });
  const url = await firstLine(demo);
  t.after(() => untilStopped(url));
  try {
    assert.match(await (await fetch(url)).text(), /<title>Offshoot/);
  } finally {
    // A terminal sends the signal to the whole process group.
    process.kill(-demo.pid, 'SIGINT');
  }
});

test('the launcher passes on the arguments, the error output and the exit status', () => {
  const { status, stderr } = spawnSync('npx', ['--offline', 'offshoot', '--no such flag'], project);
  assert.deepEqual([status, stderr.includes("'--no such flag'")], [2, true]);
});

test('the client starts the binary as a sidecar, and stops it', () => {
  const source = `
    import { startSidecar } from 'offshoot-client/sidecar';
    const { client, url, close } = await startSidecar({ allowOrigins: ['app://main'], lang: 'de' });
    const { sessions } = await client.sessions();
    const { status } = await fetch(url, { headers: { origin: 'app://main' } });
    await close();
    console.log(sessions.length, status, await fetch(url).catch(() => 'stopped'));
    await startSidecar({ allowOrigins: ['*'] }).catch(({ message }) => console.log(/wildcard/.test(message)));`;
  assert.equal(execFileSync('node', script(source), project), '0 200 stopped\ntrue\n');
});

test('a sidecar ends when its app crashes', { timeout: 60_000 }, async () => {
  const source = `console.log((await (await import('offshoot-client/sidecar')).startSidecar({ demo: true })).url)`;
  const app = spawn('node', script(source), project);
  const url = await firstLine(app);
  assert.ok((await fetch(url)).ok);
  app.kill('SIGKILL');
  await untilStopped(url);
});

test("the binary's package has the licences of its grammars", () => {
  const folder = join(project.cwd, 'node_modules/@offshoot', `${process.platform}-${process.arch}`);
  assert.match(readFileSync(join(folder, 'THIRD-PARTY-LICENSES.txt'), 'utf8'), /Permission is hereby granted/);
});

test('a missing package is named', () => {
  const launcher = spawnSync('npx', ['--offline', 'offshoot', 'ls'], install(/^offshoot-\d/));
  assert.match(launcher.stderr, new RegExp(`@offshoot/${process.platform}-${process.arch} with the binary is missing`));
  const source = `(await import('offshoot-client/sidecar')).startSidecar()`;
  assert.match(spawnSync('node', script(source), install(/^offshoot-client/)).stderr, /Install the package 'offshoot'/);
});

test('the WebAssembly runs, and is at most 300 kB gzipped', () => {
  const source = `
    const acp = await (await import('offshoot-client/acp')).openAcp();
    acp.push('agent', { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Hello' } });
    console.log(acp.store(acp.sessionIds[0]).session.agents[0].blocks[0].text);`;
  assert.equal(execFileSync('node', script(source), project), 'Hello\n');
  const { length } = gzipSync(readFileSync(join(project.cwd, 'node_modules/offshoot-client/wasm/reducer.wasm')));
  assert.ok(length <= 300_000, `it has ${length} bytes`);
});
