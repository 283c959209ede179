//! Fuzzes the decoding of ACP messages, in the dialect of every supported agent.
#![no_main]

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    offshoot_fuzz::decode_after(r#"{"jsonrpc":"2.0","id":0,"result":{}}"#, data);
});
