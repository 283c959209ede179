//! Fuzzes the decoders of hook payloads. Each input is decoded once for each harness.
#![no_main]

/// The first record selects the harness.
const FIRST_RECORDS: [&str; 6] = [
    r#"{"hook_event_name":"SessionStart","transcript_path":"/s.jsonl"}"#,
    r#"{"hook_event_name":"Stop","session_id":"s","transcript_path":null}"#,
    r#"{"hook_event_name":"Stop","session_id":"s","timestamp":"","transcript_path":"/.qwen/projects/w/chats/s.jsonl"}"#,
    r#"{"opencodeSession":"s"}"#,
    r#"{"hook_event_name":"BeforeAgent","session_id":"s","timestamp":"","transcript_path":"/chats/session-1.jsonl"}"#,
    r#"{"hook_event_name":"Stop","session_id":"s","timestamp":"2026-01-01T00:00:00Z","cwd":"/w"}"#,
];

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for first_record in FIRST_RECORDS {
        offshoot_fuzz::decode_after(first_record, data);
    }
});
