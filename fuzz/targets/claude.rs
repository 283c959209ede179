//! Fuzzes the decoder of Claude Code transcripts.
#![no_main]

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    offshoot_fuzz::decode_after(r#"{"type":"summary","leafUuid":"u"}"#, data);
});
