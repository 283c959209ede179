// Writes sessions whose requests have a chosen time, model and size, in Claude Code's format.

import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeJson } from './transcripts.js';

/** A model that costs $15 for a million tokens of output. */
export const PRICED = 'claude-sonnet-4-5';

/** A request is `{ at, output, model?, type? }`. One with an agent `type` is made by a subagent. */
export function writeSpending(home, title, cwd, requests) {
  const sessionId = randomUUID();
  const stem = join(home, '.claude/projects', cwd.replaceAll('/', '-'), sessionId);
  const write = (path, timestamp, fields) => {
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, `${JSON.stringify({ sessionId, cwd, timestamp, uuid: randomUUID(), ...fields })}\n`);
  };
  write(`${stem}.jsonl`, requests[0].at, { type: 'user', message: { role: 'user', content: title } });
  for (const [index, { at, output, model = PRICED, type }] of requests.entries()) {
    const file = type ? join(stem, 'subagents', `agent-a${index}`) : stem;
    if (type) writeJson(`${file}.meta.json`, { agentType: type });
    const message = {
      id: `msg_${randomUUID()}`,
      role: 'assistant',
      model,
      content: [{ type: 'text', text: 'Done' }],
      stop_reason: 'end_turn',
      usage: { input_tokens: 0, output_tokens: output },
    };
    write(`${file}.jsonl`, at, { type: 'assistant', message });
  }
  return sessionId;
}
