// Usage: node relay/main.js [AGENT [ARGUMENT...]]
// Starts an ACP agent, serves the built page, and connects the two through a WebSocket. It knows nothing of ACP.

/** @import { AddressInfo } from 'node:net' */
/** @import { WebSocket } from 'ws' */
/** @import { RelayEvent } from '../src/protocol.js' */
import { createServer, STATUS_CODES } from 'node:http';
import { fileURLToPath } from 'node:url';
import sirv from 'sirv';
import { WebSocketServer } from 'ws';
import { AgentProcess } from './agent-process.js';
import { isLocal, isValidToken, SECURITY_HEADERS, TOKEN } from './guard.js';

/** Offshoot reads no larger message. */
const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

const pathTo = (/** @type {string} */ relative) => fileURLToPath(new URL(relative, import.meta.url));
const command = process.argv.length > 2 ? process.argv.slice(2) : [process.execPath, pathTo('scripted-agent.js')];
// npm runs a script in its package's folder, and puts the folder where the user typed the command in `INIT_CWD`.
const cwd = process.env.INIT_CWD ?? process.cwd();
const agent = new AgentProcess(command, cwd);

/**
 * Only one page is connected at a time, so that each of the agent's requests gets one response.
 * @type {WebSocket | undefined}
 */
let page;
const sendToPage = (/** @type {RelayEvent} */ event) => page?.send(JSON.stringify(event));
agent.on('entry', sendToPage);

/**
 * @param {WebSocket} socket
 * @param {number} seen How many entries of the log the page has already.
 */
function connectPage(socket, seen) {
  sendToPage({ type: 'replaced' });
  page?.close();
  page = socket;
  socket.on('error', (error) => console.error(`The page's socket failed: ${error.message}`));
  socket.on('message', (data) => page === socket && agent.send(String(data)));
  agent.log.slice(seen).forEach(sendToPage);
  sendToPage({ type: 'ready', cwd });
}

const serveFile = sirv(pathTo('../dist'));
const server = createServer((request, response) => {
  response.setHeaders(SECURITY_HEADERS);
  if (isLocal(request)) serveFile(request, response);
  else response.writeHead(403).end();
});

const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
server.on('upgrade', (request, socket, head) => {
  socket.on('error', () => socket.destroy());
  const refuse = (/** @type {number} */ status) => socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n\r\n`);
  const query = new URLSearchParams(request.url?.split('?')[1]);
  if (!isLocal(request)) refuse(403);
  else if (!isValidToken(query.get('token'))) refuse(401);
  else sockets.handleUpgrade(request, socket, head, (opened) => connectPage(opened, Number(query.get('seen'))));
});

server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () => {
  const { port } = /** @type {AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}/?token=${TOKEN}`);
});

process.on('exit', () => agent.stop());
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());
