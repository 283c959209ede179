// Writes sessions in Claude Code's format whose turns have given times, and reads the timeline that shows them.

import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { waitForRender } from './shell.js';
import { writeJson } from './transcripts.js';

/** Second 0 of a session, unless it is given another. */
export const START = Date.parse('2026-02-11T09:00:00Z');

/** A session that is written turn by turn. A turn is `[start, end]` in seconds, and has no end while it goes on. */
export class TimedSession {
  id = randomUUID();
  #folder;
  #start;
  #lastRecords = new Map();

  constructor(home, start = START) {
    this.#folder = join(home, '.claude/projects/-work-orchard', this.id);
    this.#start = start;
    this.timeline = `#/session/${this.id}/timeline`;
  }

  turns(...turns) {
    return this.#writeTurns(undefined, 'Survey the orchard', turns);
  }

  child(description, ...turns) {
    const agentId = `a${randomUUID().replaceAll('-', '').slice(0, 16)}`;
    writeJson(join(this.#folder, `subagents/agent-${agentId}.meta.json`), { agentType: 'Explore', description });
    return this.#writeTurns(agentId, description, turns);
  }

  /** Writes a child that the main agent launches and waits for. The main agent's turn must be going on. */
  launched(description, [start, end]) {
    const agentId = `a${randomUUID().replaceAll('-', '').slice(0, 16)}`;
    const call = {
      type: 'tool_use',
      id: `toolu_${agentId}`,
      name: 'Agent',
      input: { description, prompt: description },
    };
    this.#reply(undefined, start, call, 'tool_use');
    this.#writeTurns(agentId, description, [[start, end]]);
    const content = [{ type: 'tool_result', tool_use_id: call.id, content: 'Done.' }];
    return this.prompt(undefined, end, content, { toolUseResult: { status: 'completed', agentId } });
  }

  prompt(agentId, second, content, fields) {
    return this.#write(agentId, second, { type: 'user', message: { role: 'user', content }, ...fields });
  }

  finish(agentId, second) {
    return this.#reply(agentId, second, { type: 'text', text: 'Done.' }, 'end_turn');
  }

  #writeTurns(agentId, text, turns) {
    for (const [start, end] of turns) {
      this.prompt(agentId, start, text);
      if (end !== undefined) this.finish(agentId, end);
    }
    return this;
  }

  #reply(agentId, second, block, stop) {
    const usage = { input_tokens: 1000, output_tokens: 200 };
    const message = { id: `msg_${randomUUID()}`, role: 'assistant', model: 'small-1', content: [block], usage };
    return this.#write(agentId, second, { type: 'assistant', message: { ...message, stop_reason: stop } });
  }

  #write(agentId, second, fields) {
    const path = agentId ? join(this.#folder, `subagents/agent-${agentId}.jsonl`) : `${this.#folder}.jsonl`;
    const record = {
      uuid: randomUUID(),
      parentUuid: this.#lastRecords.get(path) ?? null,
      timestamp: new Date(this.#start + second * 1000).toISOString(),
      version: '2.1.358',
      sessionId: this.id,
      cwd: '/work/orchard',
      isSidechain: Boolean(agentId),
      agentId,
      ...fields,
    };
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, `${JSON.stringify(record)}\n`);
    this.#lastRecords.set(path, record.uuid);
    return this;
  }
}

export function lane(page, title) {
  return page.locator('.scroller .lane', { hasText: title });
}

/** Returns the edges of a row's bars in pixels, once the page has drawn the latest input. */
export async function bars(page, title) {
  await lane(page, title).waitFor();
  await waitForRender(page);
  return lane(page, title)
    .locator('.bar')
    .evaluateAll((elements) =>
      elements.map((element) => {
        const { left, right, width, top, height } = element.getBoundingClientRect();
        return { left, right, width, x: left + width / 2, y: top + height / 2 };
      }),
    );
}
