//! Fuzzes the decoder of Copilot CLI transcripts.
#![no_main]

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    offshoot_fuzz::decode_after(r#"{"type":"session.start","data":{"sessionId":"s"},"id":"e","timestamp":""}"#, data);
});
