// Plays both sides of an ACP session through `offshoot proxy`, so that a host hears of it as of an editor's session.

import { spawn } from 'node:child_process';

/** An agent that sends whatever message it is given in a `_say` notification. */
const AGENT = `require('readline').createInterface(process.stdin).on('line', (line) => {
  const { method, params } = JSON.parse(line);
  if (method === '_say') console.log(JSON.stringify(params));
});`;

export function proxiedSession(t, home, sessionId) {
  const env = { HOME: home, USERPROFILE: home };
  const stdio = ['pipe', 'ignore', 'inherit'];
  const proxy = spawn(process.env.OFFSHOOT, ['proxy', '--', process.execPath, '-e', AGENT], { env, stdio });
  t.after(() => proxy.stdin.end());
  const client = (message) => proxy.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const agent = (message) => client({ method: '_say', params: { jsonrpc: '2.0', ...message } });
  return {
    prompt: (prompt) => client({ id: 'prompt', method: 'session/prompt', params: { sessionId, prompt } }),
    update: (update) => agent({ method: 'session/update', params: { sessionId, update } }),
    request: (id, method, params) => agent({ id, method, params: { sessionId, ...params } }),
    answer: (id, result) => client({ id, result }),
  };
}
