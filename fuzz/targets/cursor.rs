//! Fuzzes the parser of stored cursors. A cursor that parses must be equal after it is printed and parsed again.
#![no_main]

use offshoot_acp_bridge::Cursor;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(cursor) = text.parse::<Cursor>() {
        assert_eq!(cursor.to_string().parse::<Cursor>().ok(), Some(cursor));
    }
});
