//! Fuzzes the decoder of Codex transcripts, which Codex calls rollouts.
#![no_main]

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    offshoot_fuzz::decode_after(r#"{"type":"turn_context","payload":{}}"#, data);
});
