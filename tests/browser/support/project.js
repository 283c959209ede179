// Makes a new project outside the checkout with the client installed, and serves it as its user would.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';
import { scratchFolder } from './transcripts.js';

export const inCheckout = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

export function run(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, encoding: 'utf8' }).trim();
}

/** `packages` are copied from the tests' own, so that no registry is needed. */
export function newProject(files, packages = []) {
  const project = scratchFolder();
  for (const [name, text] of Object.entries({ 'package.json': '{ "type": "module" }', ...files })) {
    writeFileSync(join(project, name), text);
  }
  const packed = run(project, 'npm', 'pack', '--silent', inCheckout('shell/web/client'));
  run(project, 'npm', 'install', '--silent', '--offline', `./${packed}`);
  for (const name of packages) {
    cpSync(inCheckout(`tests/browser/node_modules/${name}`), join(project, 'node_modules', name), { recursive: true });
  }
  return project;
}

/** Serves a folder's files unchanged, and returns the address. */
export async function serveFiles(t, folder) {
  const server = createServer(sirv(folder, { dev: true }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

export function pageWith(body) {
  return `<!doctype html><html lang="en"><title>Test</title><link rel="icon" href="data:,">${body}`;
}
