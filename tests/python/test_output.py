"""Tests that a generated client parses what the binary prints and serves."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from support import CHAT, PROJECT, SAMPLE, class_names


@pytest.fixture
def offshoot_with_sessions(offshoot):
    for home in PROJECT.glob("tests/fixtures/*/*"):
        shutil.copytree(home, offshoot.home, dirs_exist_ok=True)
    return offshoot


def test_statuses_kinds_and_ids_compare_with_strings(client, offshoot):
    session = client.parse("session", offshoot.text("show", SAMPLE, "--json", "--now", "2026-03-01T10:00:42Z"))
    root = session.agents[0]
    assert root.kind == "root"
    assert root.id == "checkout"
    assert any(agent.status == "running" and agent.parentId == "checkout" for agent in session.agents)
    calls = [block for agent in session.agents for block in agent.blocks if block.kind == "tool"]
    assert any(call.status == "completed" for call in calls)


def test_blocks_and_previews_get_their_own_classes(client, offshoot):
    session = client.parse("session", offshoot.text("show", CHAT, "--json"))
    blocks = {"UserBlock", "AssistantBlock", "ThoughtBlock", "PlanBlock", "ToolBlock", "PermissionBlock"}
    assert class_names(session) >= blocks | {"QuestionBlock", "CommandPreview", "DiffPreview"}
    assert session.agents[0].pendingQuestions[0].fields[0].kind == "choice"


def test_commands(client, offshoot_with_sessions):
    offshoot = offshoot_with_sessions
    listing = client.parse("listing", offshoot.text("ls", "--json"))
    assert {row.harness for row in listing.sessions} >= {"claude", "codex", "qwen"}
    for row in listing.sessions:
        for command in ["tree", "show"]:
            assert client.parse("session", offshoot.text(command, row.path, "--json")).id == row.id
    assert client.parse("checkpoint", offshoot.text("tree", SAMPLE, "--cursor", "--json")).cursor
    assert client.parse("usage-report", offshoot.text("usage", "--json")).sessions
    hooks = client.parse("hooks-outcome", offshoot.text("hooks", "status", "--json"))
    assert {report.state for report in hooks.harnesses} == {"notInstalled"}


@pytest.mark.parametrize(("version", "agent_patch"), [("1", "AgentPatch"), ("2", "AgentUpdatePatch")])
def test_patches(client, offshoot, version, agent_patch):
    messages = CHAT.read_text().splitlines()
    with offshoot.start("watch", "-", "--json", "--patches", version) as watch:
        # The first three messages open the session and send the prompt. Once the prompt is printed, the rest of the
        # chat can arrive only as changes, and not as part of the first snapshot.
        print(*messages[:3], sep="\n", file=watch.stdin, flush=True)
        lines = []
        for line in watch.stdout:
            lines.append(line)
            if "UserBlock" in class_names(client.parse("patch", line)):
                break
        for message in messages[3:]:
            print(message, file=watch.stdin, flush=True)
            # Changes that arrive together are merged, so a pause gives more types of patch. No assertion needs it.
            time.sleep(0.15)
        watch.stdin.close()
        lines.extend(watch.stdout)
    patches = [client.parse("patch", line) for line in lines]
    assert patches[0].type == "snapshot"
    assert all(patch.seq >= patches[0].seq for patch in patches)
    assert class_names(patches) >= {"SnapshotPatch", "BlockPatch", agent_patch, "PermissionBlock", "QuestionBlock"}


def test_http_api(client, offshoot_with_sessions):
    with offshoot_with_sessions.start("serve", "--port", "0", "--exit-with-stdin") as host:
        url = urlsplit(host.stdout.readline().strip())
        headers = {"Authorization": f"Bearer {parse_qs(url.query)['token'][0]}"}
        connection = HTTPConnection(url.netloc, timeout=60)

        def get(schema, route):
            connection.request("GET", f"/api/{route}", headers=headers)
            return client.parse(schema, connection.getresponse().read())

        row = next(row for row in get("session-page", "sessions").sessions if row.subtree.agents > 0)
        child = get("session", f"sessions/{row.id}").agents[1]
        parent = f"sessions/{row.id}/agents/{child.parentId}"
        assert "ToolBlock" in class_names(get("block-page", f"{parent}/blocks"))
        assert child.id in get("resolution", f"{parent}/launches/{child.toolCallId}").childIds
        assert get("catalog", "catalog").language == "en"
        assert get("error", "sessions/missing").error == "notFound"
        connection.close()


def test_the_example_in_the_manual(offshoot):
    page = (PROJECT / "docs/generated-clients.md").read_text(encoding="utf-8")
    commands, program = (re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1] for language in ["sh", "python"])
    commands = [line for line in commands.splitlines() if not line.startswith("pip ")]
    (offshoot.home / "example.py").write_text(program)
    (offshoot.home / "offshoot").symlink_to(os.environ["OFFSHOOT"])
    (offshoot.home / "examples").symlink_to(PROJECT / "examples")
    path = os.pathsep.join([str(offshoot.home), str(Path(sys.executable).parent), os.defpath])
    output = subprocess.check_output(
        ["sh", "-ec", "\n".join([*commands, "python example.py"])],
        env={"HOME": str(offshoot.home), "PATH": path},
        cwd=offshoot.home,
        encoding="utf-8",
    )
    agents = json.loads(offshoot.text("tree", SAMPLE, "--json"))["agents"]
    expected = [f"{agent['title']} {agent['toolCallCount']}" for agent in agents if agent["status"] == "completed"]
    assert expected
    assert output.splitlines() == expected
