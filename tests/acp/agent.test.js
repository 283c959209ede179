// Tests `offshoot acp` with the official ACP SDK as the client. Each test runs for each form of the protocol: version 1
// without subagents (flat), version 1 with subagents (native), and version 2.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { INITIALIZE_PARAMS, withEditor } from "./editor.js";
import { claude, codex, qwen, scratchHome, finishScenario } from "./home.js";

const textOf = (update) => [update.content].flat()[0]?.text;
const says = (text) => (params) => textOf(params.update) === text;

// Returns what an editor would show if it read only standard fields: each agent's depth, last reply and outcome.
function renderedAgents(root, updates) {
  const agents = new Map([[root, { depth: 0 }]]);
  for (const { sessionId, update } of updates) {
    const author = agents.get(update._meta?.parentToolCallId ?? sessionId);
    assert.ok(author, "an agent speaks before it is announced");
    const isFlatLaunch = update._meta?.toolName === "agent";
    const child = isFlatLaunch ? update.toolCallId : update.sessionId;
    const outcome = isFlatLaunch ? update.status : update.state?.stopReason?.replace("end_turn", "completed");
    if (child) agents.set(child, { depth: author.depth + 1, ...agents.get(child), ...(outcome && { outcome }) });
    if (update.sessionUpdate.startsWith("agent_message")) author.said = textOf(update);
  }
  return [...agents.values()];
}

const TREE = [
  { depth: 0, said: "root is done" },
  { depth: 1, said: "outer is done", outcome: "completed" },
  { depth: 2, said: "inner is done", outcome: "completed" },
];

for (const form of Object.keys(INITIALIZE_PARAMS)) {
  for (const harness of [claude, codex, qwen]) {
    test(`${form}: a nested ${harness.name} session is listed and replayed`, async (t) => {
      const home = scratchHome(t);
      const writer = harness(home);
      writer.launch(null, "outer");
      finishScenario(writer);
      await withEditor(home, form, async ({ request, open, written }) => {
        const { sessions } = await request("session/list", {});
        assert.deepEqual(sessions.map(({ sessionId, cwd }) => [sessionId, cwd]), [[writer.id, "/work"]]);
        await open(writer.id, true);
        const beforeResponse = written().slice(2, -1).map(({ params }) => params);
        assert.deepEqual(renderedAgents(writer.id, beforeResponse), TREE);
        assert.ok(beforeResponse.some(({ update }) => update.kind === "edit" && update.content.at(-1).type === "diff"));
        const tags = beforeResponse.map(({ update }) => update.sessionUpdate);
        assert.equal(tags.includes("subagent_update"), form !== "flat");
        const count = (tag, from) => tags.slice(from).filter((sent) => sent === tag).length;
        const ends = [count("replay_complete", 0), count("state_update", tags.lastIndexOf("replay_complete"))];
        assert.deepEqual(ends, form === "v2" ? [3, 3] : [0, 0]);
      });
    });

    test(`${form}: a running ${harness.name} session goes on after its replay`, async (t) => {
      const home = scratchHome(t);
      const writer = harness(home);
      writer.launch(null, "outer");
      await withEditor(home, form, async ({ open, until, updates }) => {
        await open(writer.id, true);
        finishScenario(writer);
        for (const { said } of TREE) await until(says(said));
        await until(() => renderedAgents(writer.id, updates).filter(({ outcome }) => outcome === "completed").length === 2);
        assert.deepEqual(renderedAgents(writer.id, updates), TREE);
      });
    });
  }

  test(`${form}: attachments arrive whole, and so does the mode`, async (t) => {
    const home = scratchHome(t);
    const writer = claude(home);
    const data = "QUJD".repeat(50_000);
    writer.attach(
      { type: "image", source: { type: "base64", media_type: "image/png", data } },
      { type: "image", source: { type: "url", url: "https://example.com/a.png" } },
      { type: "document", source: { type: "base64", media_type: "application/pdf", data: "QUJD" } },
    );
    await withEditor(home, form, async ({ open, written }) => {
      await open(writer.id, true);
      const updates = written().slice(2, -1).map(({ params }) => params.update);
      const attached = updates.flatMap(({ content }) => content ?? []).filter(({ type }) => type !== "text");
      assert.deepEqual(attached.map((block) => block.data ?? block.uri ?? block.resource.blob), [data, "https://example.com/a.png", "QUJD"]);
      assert.ok(updates.some((update) => (update.currentModeId ?? update.configOptions?.[0].currentValue) === "plan"));
    });
  });

  test(`${form}: resuming replays nothing, and closing ends the updates`, async (t) => {
    const home = scratchHome(t);
    const closed = claude(home, "closed");
    const kept = claude(home, "kept");
    kept.launch(null, "outer");
    await withEditor(home, form, async ({ request, open, until, updates }) => {
      await open("closed", false);
      await open("kept", false);
      await request("session/close", { sessionId: "closed" });
      closed.say(null, "unheard");
      finishScenario(kept);
      for (const { said } of TREE) await until(says(said));
      assert.ok(!updates.some(says("Begin")) && !updates.some(says("unheard")));
      const stated = updates.some(({ sessionId, update }) => sessionId === "closed" && update.sessionUpdate === "state_update");
      assert.equal(stated, form === "v2");
      assert.equal(renderedAgents("kept", updates.filter(({ sessionId }) => sessionId !== "closed")).length, 3);
    });
  });

  test(`${form}: lists come in pages and by folder, and writing is refused`, async (t) => {
    const home = scratchHome(t);
    for (let number = 0; number < 120; number++) claude(home, `s${number}`, number % 2 ? "/work" : "/elsewhere");
    await withEditor(home, form, async ({ request, open }) => {
      await assert.rejects(request("session/new", { cwd: "/work", mcpServers: [] }), /read-only/);
      await assert.rejects(request("session/prompt", { sessionId: "s1", prompt: [] }), /read-only/);
      await assert.rejects(request("_unknown", {}), { code: -32601 });
      await assert.rejects(open("missing", true), { code: -32002 });
      const first = await request("session/list", { cwd: "/work/" });
      const second = await request("session/list", { cwd: "/work/", cursor: first.nextCursor });
      const numbers = [...first.sessions, ...second.sessions].map(({ sessionId }) => Number(sessionId.slice(1)));
      assert.deepEqual(numbers.sort((a, b) => a - b), Array.from({ length: 60 }, (_, index) => 2 * index + 1));
      assert.deepEqual([first.sessions.length, second.nextCursor], [50, undefined]);
    });
  });

  test(`${form}: a replay through the proxy is recorded as the tree that was replayed`, async (t) => {
    const home = scratchHome(t);
    const writer = qwen(home);
    const log = join(home.path, "log.jsonl");
    writer.launch(null, "outer");
    finishScenario(writer);
    await withEditor(home, form, ({ open }) => open(writer.id, true), ["proxy", "--record", log, "--", process.env.OFFSHOOT, "acp"]);
    const tree = (target) =>
      JSON.parse(execFileSync(process.env.OFFSHOOT, ["tree", "--json", target], { env: home.env })).agents.map(
        ({ id, parentId, toolCallId, title, status, filesModified }) => ({ id, parentId, toolCallId, title, status, filesModified }),
      );
    assert.deepEqual(tree(log), tree(writer.id));
  });
}
