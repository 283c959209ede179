// Makes the agents of a test ask for input, as Claude Code does: through a hook, or with its question tool.

import assert from 'node:assert/strict';

export async function sendHook(host, payload) {
  const url = new URL(host.url);
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}`, 'content-type': 'application/json' };
  const body = JSON.stringify(payload);
  assert.equal((await fetch(new URL('/api/hooks/claude', url), { method: 'POST', headers, body })).status, 204);
}

/** Lets an agent of `root`'s session call a command and ask for permission to run it. Returns the call. */
export async function askPermission(host, root, agent, command) {
  const call = agent.call('Bash', { command });
  await sendHook(host, {
    hook_event_name: 'PermissionRequest',
    session_id: root.id,
    transcript_path: root.path,
    ...(agent !== root && { agent_id: agent.id, agent_type: 'Explore' }),
    tool_name: 'Bash',
    tool_input: call.input,
  });
  return call;
}

export function askQuestion(agent, question) {
  const options = [{ label: 'Yes' }, { label: 'No' }];
  return agent.call('AskUserQuestion', { questions: [{ question, header: 'Choice', options, multiSelect: false }] });
}
