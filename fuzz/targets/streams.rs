//! Fuzzes the decoders of headless output. Each input is decoded once for each harness.
#![no_main]

/// The first record selects the harness.
const FIRST_RECORDS: [&str; 6] = [
    r#"{"type":"system","subtype":"init","session_id":"s"}"#,
    r#"{"type":"turn.started"}"#,
    r#"{"type":"system","subtype":"init","session_id":"s","qwen_code_version":"1"}"#,
    r#"{"type":"error","timestamp":1,"sessionID":"s","error":{}}"#,
    r#"{"type":"init","timestamp":"2026-01-01T00:00:00Z","session_id":"s","model":"m"}"#,
    r#"{"type":"model.call_start","data":{},"id":"e","timestamp":"","ephemeral":true}"#,
];

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for first_record in FIRST_RECORDS {
        offshoot_fuzz::decode_after(first_record, data);
    }
});
