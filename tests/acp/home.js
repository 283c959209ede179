// Creates a temporary home directory, and writes sessions into it in the file formats of Claude Code, Codex and Qwen
// Code. The tests use the same scenario for each: the root launches `outer`, whose child `inner` edits a file.

import { appendFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export function scratchHome(test) {
  const path = mkdtempSync(join(tmpdir(), "offshoot-"));
  test.after(() => rmSync(path, { recursive: true }));
  let serial = 0;
  const start = Date.now() - 60_000;
  const append = (name, ...records) => {
    const stamp = (record) => ({ timestamp: new Date(start + ++serial * 10).toISOString(), uuid: `u${serial}`, ...record });
    mkdirSync(dirname(join(path, name)), { recursive: true });
    appendFileSync(join(path, name), records.map((record) => `${JSON.stringify(stamp(record))}\n`).join(""));
  };
  return { path, append, env: { HOME: path, USERPROFILE: path } };
}

// Each writer has the methods `launch(parent, child)`, `say(agent, text)`, `edit(agent)` and `finish(parent, child)`.
export function claude(home, id = "claude-root", cwd = "/work") {
  const folder = `.claude/projects/-work/${id}`;
  let requests = 0;
  const write = (agent, type, message, more) => {
    const own = agent ? { agentId: agent, isSidechain: true } : { isSidechain: false };
    const file = agent ? `${folder}/subagents/agent-${agent}.jsonl` : `${folder}.jsonl`;
    home.append(file, { type, sessionId: id, cwd, ...own, message: { role: type, ...message }, ...more });
  };
  const reply = (agent, block, stop_reason) =>
    write(agent, "assistant", { id: `m${++requests}`, model: "opus", content: [block], stop_reason, usage: { input_tokens: 9, output_tokens: 4 } });
  const call = (agent, id, name, input) => reply(agent, { type: "tool_use", id, name, input }, "tool_use");
  const result = (agent, tool_use_id, toolUseResult) =>
    write(agent, "user", { content: [{ type: "tool_result", tool_use_id, content: "ok" }] }, { toolUseResult });
  write(null, "user", { content: "Begin" });
  return {
    id,
    launch(parent, child) {
      call(parent, `call-${child}`, "Agent", { description: child, prompt: "Work", subagent_type: "scout" });
      home.append(`${folder}/subagents/agent-${child}.meta.json`, { agentType: "scout", parentAgentId: parent ?? undefined, toolUseId: `call-${child}` });
      write(child, "user", { content: "Work" });
    },
    say: (agent, text) => reply(agent, { type: "text", text }, "end_turn"),
    edit(agent) {
      reply(agent, { type: "thinking", thinking: "Hm" }, "tool_use");
      call(agent, "todo", "TodoWrite", { todos: [{ content: "Edit", status: "in_progress" }] });
      result(agent, "todo", {});
      call(agent, "edit", "Edit", { file_path: "/work/a.txt", old_string: "old", new_string: "new" });
      result(agent, "edit", { filePath: "/work/a.txt" });
    },
    attach: (...content) => write(null, "user", { content }, { permissionMode: "plan" }),
    finish: (parent, child) => result(parent, `call-${child}`, { status: "completed", agentId: child }),
  };
}

export function codex(home) {
  const threads = { outer: 1, inner: 2 };
  const thread = (agent) => `01900000-0000-7000-8000-00000000000${threads[agent] ?? 0}`;
  const day = new Date().toISOString().slice(0, 10);
  const write = (agent, type, payload) =>
    home.append(`.codex/sessions/${day.replaceAll("-", "/")}/rollout-${day}T00-00-00-${thread(agent)}.jsonl`, { type, payload });
  const begin = (agent, source) => {
    write(agent, "session_meta", { id: thread(agent), cwd: "/work", source });
    write(agent, "event_msg", { type: "task_started", turn_id: thread(agent) });
    write(agent, "event_msg", { type: "user_message", message: "Begin" });
  };
  begin(null, "exec");
  return {
    id: thread(null),
    launch(parent, child) {
      const call_id = `call-${child}`;
      write(parent, "response_item", { type: "function_call", name: "spawn_agent", call_id, arguments: '{"message":"Work"}' });
      write(parent, "response_item", { type: "function_call_output", call_id, output: JSON.stringify({ agent_id: thread(child) }) });
      begin(child, { subagent: { thread_spawn: { parent_thread_id: thread(parent) } } });
    },
    say(agent, text) {
      write(agent, "event_msg", { type: "agent_message", message: text });
      write(agent, "event_msg", { type: "task_complete", turn_id: thread(agent), last_agent_message: text });
    },
    edit(agent) {
      const input = "*** Begin Patch\n*** Update File: a.txt\n@@\n-old\n+new\n*** Delete File: b.txt\n*** Update File: c.txt\n*** Move to: d.txt\n*** End Patch\n";
      write(agent, "response_item", { type: "custom_tool_call", name: "apply_patch", call_id: "edit", input });
      write(agent, "event_msg", { type: "token_count", info: { last_token_usage: { total_tokens: 9 }, model_context_window: 100 } });
      write(agent, "response_item", { type: "custom_tool_call_output", call_id: "edit", output: "Success. Updated the following files:\nM a.txt\n" });
    },
    finish() {},
  };
}

export function qwen(home) {
  const id = "qwen-root";
  const project = ".qwen/projects/-work";
  const write = (agent, type, part, more) => {
    const file = agent ? `${project}/subagents/${id}/agent-${agent}.jsonl` : `${project}/chats/${id}.jsonl`;
    const message = { role: type === "assistant" ? "model" : "user", parts: [part] };
    home.append(file, { type, sessionId: id, cwd: "/work", agentId: agent ?? undefined, message, ...more });
  };
  const result = (agent, callId, name, resultDisplay) =>
    write(agent, "tool_result", { functionResponse: { id: callId, name, response: { output: "ok" } } }, { toolCallResult: { callId, status: "success", resultDisplay } });
  write(null, "user", { text: "Begin" });
  return {
    id,
    // Qwen Code's call ids can repeat between agents.
    launch(parent, child) {
      write(parent, "assistant", { functionCall: { id: "call", name: "agent", args: { description: child, prompt: "Work", run_in_background: false } } });
      home.append(`${project}/subagents/${id}/agent-${child}.meta.json`, { agentId: child, parentAgentId: parent, toolUseId: "call", status: "running" });
      write(child, "user", { text: "Work" });
    },
    say: (agent, text) => write(agent, "assistant", { text }),
    edit(agent) {
      write(agent, "assistant", { functionCall: { id: "call", name: "edit", args: { file_path: "/work/a.txt", old_string: "old", new_string: "new" } } });
      result(agent, "call", "edit");
    },
    finish: (parent) => result(parent, "call", "agent", { type: "task_execution", status: "completed" }),
  };
}

export function finishScenario(writer) {
  writer.launch("outer", "inner");
  writer.edit("inner");
  for (const [parent, child] of [["outer", "inner"], [null, "outer"]]) {
    writer.say(child, `${child} is done`);
    writer.finish(parent, child);
  }
  writer.say(null, "root is done");
}
