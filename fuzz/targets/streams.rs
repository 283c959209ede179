//! Headless output, as Claude Code's and as Codex's.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    offshoot_fuzz::decode_after(r#"{"type":"system","subtype":"init","session_id":"s"}"#, data);
    offshoot_fuzz::decode_after(r#"{"type":"turn.started"}"#, data);
});
