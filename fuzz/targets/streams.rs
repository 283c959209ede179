//! Fuzzes the decoders of headless output. Each input is decoded once for Claude Code and once for Codex.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    offshoot_fuzz::decode_after(r#"{"type":"system","subtype":"init","session_id":"s"}"#, data);
    offshoot_fuzz::decode_after(r#"{"type":"turn.started"}"#, data);
});
