//! Helpers that the fuzz targets share. They pass input to a decoder, reduce the events, and assert the invariants that
//! every session must satisfy.

mod mutate;

use std::collections::HashSet;

use offshoot_acp_bridge::{Bridge, Home, Log};
use offshoot_sdk::{Event, Reducer, Scope, Session, Timestamp};

pub use self::mutate::mutate;

/// Makes a target use [`mutate`].
#[macro_export]
macro_rules! mutate_as_json_lines {
    () => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::mutate(data, size, max_size, seed)
        });
    };
}

/// Decodes and reduces `data` in the usage, tree and full scopes. `first_record` is passed first, and selects the
/// decoder.
pub fn decode_after(first_record: &str, data: &[u8]) {
    let bridge = Bridge::new(Home::at("nowhere"));
    for scope in [Scope::usage(), Scope::tree(), Scope::full()] {
        let mut log = Log::new(&bridge, scope.clone());
        let mut events = Vec::new();
        for bytes in [first_record.as_bytes(), b"\n", data] {
            log.feed(bytes, None, &mut events);
        }
        log.finish(&mut events).expect("the first record is of a known format");
        reduce(scope, events);
    }
}

/// Applies the events in two batches, as a follower of a growing file would, and asserts the session's invariants.
pub fn reduce(scope: Scope, mut events: Vec<Event>) {
    let mut reducer = Reducer::with_scope(scope);
    let second_half = events.split_off(events.len() / 2);
    for half in [events, second_half] {
        reducer.extend(half);
        serde_json::to_string(&reducer.drain()).expect("patches are JSON");
    }
    reducer.set_now(Timestamp::from_millis(1_800_000_000_000));
    let session = reducer.session();
    let mut seen = HashSet::new();
    for agent in &session.agents {
        assert_eq!(agent.parent_id.is_none(), seen.is_empty(), "the root alone has no parent");
        assert!(agent.parent_id.as_ref().is_none_or(|parent| seen.contains(parent)), "parents come first");
        assert!(seen.insert(&agent.id), "ids are unique");
    }
    let json = serde_json::to_string(&session).expect("a session is JSON");
    serde_json::from_str::<Session>(&json).expect("a client can read a session");
}
