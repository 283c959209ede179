//! Fuzzes the reading of whole sessions from disk, including child transcripts, metadata files and team files. Lines
//! that start with `---` split the input into files.
#![no_main]

use offshoot_acp_bridge::{Bridge, Home, Reader};
use offshoot_sdk::Scope;

/// The file names for each harness. The input's first byte selects the harness. The root's transcript comes first.
const LAYOUTS: [(u8, &[&str]); 6] = [
    (
        b'c',
        &[
            ".claude/projects/p/s.jsonl",
            ".claude/projects/p/s/subagents/agent-a.jsonl",
            ".claude/projects/p/s/subagents/agent-a.meta.json",
            ".claude/teams/t/config.json",
            ".claude/teams/t/inboxes/m.json",
            ".claude/tasks/t/1.json",
            ".claude/projects/p/s/subagents/workflows/wf_1/journal.jsonl",
            ".claude/sessions/1.json",
        ],
    ),
    (
        b'q',
        &[
            ".qwen/projects/p/chats/s.jsonl",
            ".qwen/projects/p/subagents/s/agent-a.jsonl",
            ".qwen/projects/p/subagents/s/agent-a.meta.json",
            ".qwen/teams/t/config.json",
            ".qwen/teams/t/inboxes/m.json",
            ".qwen/tasks/t/1.json",
        ],
    ),
    (
        b'x',
        &[
            ".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-019ca8d7-2d00-7000-8000-000000000001.jsonl",
            ".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-05-019ca8d7-4088-7000-8000-000000000002.jsonl",
            ".codex/session_index.jsonl",
        ],
    ),
    (
        b'g',
        &[
            ".gemini/tmp/p/chats/session-2026-03-01T10-00-s.jsonl",
            ".gemini/tmp/p/chats/s/a.jsonl",
            ".gemini/tmp/p/chats/session-2026-03-01T09-00-s.json",
            ".gemini/projects.json",
        ],
    ),
    (b'p', &[".copilot/session-state/s/events.jsonl", ".copilot/session-state/s/workspace.yaml"]),
    (
        b'o',
        &[
            ".local/share/opencode/storage/session/p/ses_s.json",
            ".local/share/opencode/storage/session/p/ses_a.json",
            ".local/share/opencode/storage/message/ses_s/msg_1.json",
            ".local/share/opencode/storage/part/msg_1/prt_1.json",
            ".local/share/opencode/storage/part/msg_1/prt_2.json",
        ],
    ),
];

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((_, names)) = LAYOUTS.iter().find(|(key, _)| data.first() == Some(key)) else { return };
    let lines: Vec<&[u8]> = data.split_inclusive(|&byte| byte == b'\n').collect();
    let home = tempfile::tempdir().unwrap();
    for (name, lines) in names.iter().zip(lines.split(|line| line.starts_with(b"---")).skip(1)) {
        let path = home.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, lines.concat()).unwrap();
    }
    let bridge = Bridge::new(Home::at(home.path()));
    for file in bridge.sessions() {
        let mut events = Vec::new();
        Reader::new(&file, Scope::full()).read_to_end(&mut events).expect("a listed session can be read");
        offshoot_fuzz::reduce(Scope::full(), events);
    }
});
