//! Fuzzes the decoders of hook payloads. Each input is decoded once for Claude Code and once for Codex.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    offshoot_fuzz::decode_after(r#"{"hook_event_name":"SessionStart","transcript_path":"/s.jsonl"}"#, data);
    offshoot_fuzz::decode_after(r#"{"hook_event_name":"SessionStart","transcript_path":null}"#, data);
});
