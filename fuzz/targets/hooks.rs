//! Hook payloads, as Claude Code's and as Codex's.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    offshoot_fuzz::decode_after(r#"{"hook_event_name":"SessionStart","transcript_path":"/s.jsonl"}"#, data);
    offshoot_fuzz::decode_after(r#"{"hook_event_name":"SessionStart","transcript_path":null}"#, data);
});
