// Simulates an editor. It starts the Offshoot binary and connects the official ACP SDK to it as a client.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { Readable, Writable } from "node:stream";

import * as v1 from "@agentclientprotocol/sdk";
import * as v2 from "@agentclientprotocol/sdk/experimental/v2";

import { validate } from "./schema.js";

export const INITIALIZE_PARAMS = {
  flat: { protocolVersion: 1, clientCapabilities: {} },
  native: { protocolVersion: 1, clientCapabilities: { subagents: {}, session: { notices: {} } } },
  v2: { protocolVersion: 2, info: { name: "judge", version: "1" }, capabilities: {} },
};

function recordingStream(chunks) {
  return new TransformStream({
    transform(chunk, stream) {
      chunks.push(chunk);
      stream.enqueue(chunk);
    },
  });
}

function messages(chunks) {
  return Buffer.concat(chunks).toString().split("\n").slice(0, -1).map((line) => JSON.parse(line));
}

// Runs `scenario`, and then checks the binary's output: every message must match the official schema, and the SDK must
// have delivered every update.
export async function withEditor(home, form, scenario, args = ["acp"]) {
  const version = INITIALIZE_PARAMS[form].protocolVersion;
  const sdk = version === 2 ? v2 : v1;
  const agent = spawn(process.env.OFFSHOOT, args, { env: home.env, stdio: ["pipe", "pipe", "inherit"] });
  const exit = once(agent, "close");
  const sent = [];
  const written = [];
  const updates = [];
  const arrivals = new EventEmitter();
  const input = recordingStream(sent);
  input.readable.pipeTo(Writable.toWeb(agent.stdin)).catch(() => {});
  const stream = sdk.ndJsonStream(input.writable, Readable.toWeb(agent.stdout).pipeThrough(recordingStream(written)));
  const connection = sdk
    .client({ name: "judge" })
    .onNotification("session/update", ({ params }) => {
      updates.push(params);
      arrivals.emit("update");
    })
    .connect(stream);

  const request = (method, params) => connection.agent.request(method, params);
  const open = (sessionId, replay) => {
    const params = { sessionId, cwd: "/work", mcpServers: [] };
    if (!replay) return request("session/resume", params);
    return version === 2 ? request("session/resume", { ...params, replayFrom: { type: "start" } }) : request("session/load", params);
  };
  const until = async (wanted) => {
    while (!updates.some(wanted)) await once(arrivals, "update", { signal: AbortSignal.timeout(30_000) });
  };
  try {
    assert.equal((await request("initialize", INITIALIZE_PARAMS[form])).protocolVersion, version);
    await scenario({ request, open, until, updates, written: () => messages(written) });
  } finally {
    agent.stdin.end();
  }
  assert.deepEqual(await exit, [0, null]);
  await connection.closed;

  const methodOfId = new Map(messages(sent).map(({ id, method }) => [id, method]));
  messages(written).forEach((message) => validate(version, message, methodOfId));
  assert.deepEqual(updates, messages(written).filter(({ method }) => method).map(({ params }) => params));
}
