//! Fuzzes a live ACP connection. The first byte of each line chooses the sender of the message in the rest of it.
#![no_main]

use offshoot_sdk::{Connection, Scope, Side, Timestamp};

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut connection = Connection::new();
    let mut sessions = Vec::new();
    for (line, millis) in data.split(|byte| *byte == b'\n').zip(0..) {
        let Some((sender, message)) = line.split_first() else { continue };
        let from = [Some(Side::Client), Some(Side::Agent), None][usize::from(sender % 3)];
        sessions.extend(connection.push(from, message, Timestamp::from_millis(millis)));
    }
    sessions.extend(connection.close(None));
    assert_eq!(connection.session_ids().count(), 0, "closing frees every session");
    sessions.sort_by(|a, b| a.session_id.cmp(&b.session_id));
    for parts in sessions.chunk_by(|a, b| a.session_id == b.session_id) {
        offshoot_fuzz::reduce(Scope::full(), parts.iter().flat_map(|part| part.events.clone()).collect());
    }
});
