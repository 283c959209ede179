//! Fuzzes the opening of a JSON export. Input that is no export, or a damaged one, must be refused with an error.
#![no_main]

use offshoot_acp_bridge::{Bridge, Home, Log};
use offshoot_sdk::Scope;

offshoot_fuzz::mutate_as_json_lines!();
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let bridge = Bridge::new(Home::at("nowhere"));
    for scope in [Scope::tree(), Scope::full()] {
        let mut log = Log::new(&bridge, scope.clone());
        let mut events = Vec::new();
        log.feed(data, None, &mut events);
        if log.finish(&mut events).is_ok() {
            offshoot_fuzz::reduce(scope, events);
        }
    }
});
