// Writes transcripts in Claude Code's format, one record at a time, so that a test can simulate a live session.

import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const SCRATCH = mkdtempSync(join(tmpdir(), 'offshoot-web-'));
process.once('exit', () => rmSync(SCRATCH, { recursive: true, force: true }));

export function scratchFolder() {
  return mkdtempSync(join(SCRATCH, 'x'));
}

export function writeJson(path, value) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, JSON.stringify(value));
  renameSync(`${path}.new`, path);
}

export function newSession(home, prompt, cwd = '/work/orchard') {
  const sessionId = randomUUID();
  const folder = join(home, '.claude/projects', cwd.replaceAll('/', '-'), sessionId);
  return new Transcript(`${folder}.jsonl`, folder, { sessionId, cwd, isSidechain: false }).prompt(prompt);
}

/** Writes a finished session of another harness, Qwen Code, with the given id. */
export function writeQwenSession(home, sessionId, text) {
  const common = { sessionId, cwd: '/work/orchard', timestamp: new Date().toISOString() };
  const records = [
    { ...common, uuid: 'prompt', type: 'user', message: { role: 'user', parts: [{ text }] } },
    { ...common, uuid: 'reply', type: 'assistant', message: { role: 'model', parts: [{ text: `Done: ${text}` }] } },
  ];
  const folder = join(home, '.qwen/projects/-work-orchard/chats');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${sessionId}.jsonl`), records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

let lastTime = 0;

class Transcript {
  #folder;
  #common;
  #last = null;

  constructor(path, folder, common) {
    mkdirSync(dirname(path), { recursive: true });
    this.path = path;
    this.#folder = folder;
    this.#common = common;
    this.id = common.agentId ?? common.sessionId;
  }

  #write(fields) {
    const uuid = randomUUID();
    lastTime = Math.max(lastTime + 1, Date.now());
    const position = { uuid, parentUuid: this.#last, timestamp: new Date(lastTime).toISOString(), version: '2.1.358' };
    appendFileSync(this.path, `${JSON.stringify({ ...this.#common, ...position, ...fields })}\n`);
    this.#last = uuid;
    return this;
  }

  #reply(block, stop) {
    const usage = { input_tokens: 1000, output_tokens: 200 };
    const message = { id: `msg_${randomUUID()}`, role: 'assistant', model: 'small-1', content: [block], usage };
    return this.#write({ type: 'assistant', message: { ...message, stop_reason: stop } });
  }

  prompt(content) {
    return this.#write({ type: 'user', message: { role: 'user', content } });
  }

  say(text) {
    return this.#reply({ type: 'text', text }, 'tool_use');
  }

  think(thinking) {
    return this.#reply({ type: 'thinking', thinking }, 'tool_use');
  }

  finish(text) {
    return this.#reply({ type: 'text', text }, 'end_turn');
  }

  call(name, input) {
    const id = `toolu_${randomUUID()}`;
    this.#reply({ type: 'tool_use', id, name, input }, 'tool_use');
    return { id, input };
  }

  answer(call, content, { failed = false, result } = {}) {
    const block = { type: 'tool_result', tool_use_id: call.id, content, is_error: failed };
    return this.#write({ type: 'user', message: { role: 'user', content: [block] }, toolUseResult: result });
  }

  launch(description, input) {
    return this.call('Agent', { description, prompt: `Please: ${description}`, subagent_type: 'Explore', ...input });
  }

  /** Creates the metadata file and the transcript of a launch's child, and returns that transcript. */
  child(launch, sidecar = { toolUseId: launch.id, parentAgentId: this.#common.agentId }, subfolder = '') {
    const { description, prompt, subagent_type: agentType } = launch.input;
    const agentId = `a${randomUUID().replaceAll('-', '').slice(0, 16)}`;
    const stem = join(this.#folder, 'subagents', subfolder, `agent-${agentId}`);
    writeJson(`${stem}.meta.json`, { agentType, description, ...sidecar });
    return new Transcript(`${stem}.jsonl`, this.#folder, { ...this.#common, agentId, isSidechain: true }).prompt(
      prompt,
    );
  }

  /** Writes the child's final report, and then the result of its launch in this transcript. */
  collect(launch, child, report) {
    child.finish(report);
    const result = { status: 'completed', agentId: child.id, content: [{ type: 'text', text: report }] };
    return this.answer(launch, report, { result });
  }
}
