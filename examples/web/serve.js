// Runs the example. It serves the page on its own origin, starts Offshoot as a child process (a sidecar) that allows
// this origin, and prints the URL to open.
//
// Usage: node examples/web/serve.js [BINARY] [serve|demo]

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';

const [binary = 'offshoot', command = 'demo'] = process.argv.slice(2);

const server = createServer(async ({ url = '' }, response) => {
  const module = /^\/client\/([\w/-]+\.js)$/.exec(url)?.[1];
  const file = module ? `../../shell/web/client/src/${module}` : { '/': 'index.html', '/page.js': 'page.js' }[url];
  const body = file && (await readFile(new URL(file, import.meta.url)).catch(() => undefined));
  response.writeHead(body ? 200 : 404, { 'content-type': url === '/' ? 'text/html' : 'text/javascript' }).end(body);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;

// The sidecar ends when this process does, because its standard input closes.
const flags = ['--port', '0', '--allow-origin', origin, '--exit-with-stdin'];
const sidecar = spawn(binary, [command, ...flags], { stdio: ['pipe', 'pipe', 'inherit'] });
sidecar.on('exit', (status) => process.exit(status ?? 1));
const [host] = await once(createInterface(sidecar.stdout), 'line');
console.log(`${origin}/#${host}`);
