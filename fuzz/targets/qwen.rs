//! Fuzzes the decoder of Qwen Code transcripts.
#![no_main]

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    offshoot_fuzz::decode_after(r#"{"uuid":"u","type":"system","systemPayload":{}}"#, data);
});
