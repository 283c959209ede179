//! Tests of the user's file of prices: where it is, that every way of reading uses it, and what a bad one does.

use offshoot_acp_bridge::follow::Follower;
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::{Catalog, Scope};

use super::claude::{SESSION, write_session};
use super::*;
use crate::support::Scratch;

const OWN: &str = "\u{feff}{\"models\": {\r\n\"claude-haiku-4-5\": {\"input\": 7, \"output\": 7}\r\n}}\r\n";

fn home_with_file(content: impl AsRef<[u8]>) -> Scratch {
    let home = Scratch::new();
    write_session(&home, "claude-haiku-4-5-20251001", json!({}));
    let path = Home::at(home.path()).prices_file().unwrap();
    home.write(path.to_str().unwrap(), content);
    home
}

fn read(bridge: &Bridge) -> String {
    text(&bridge.read(SESSION).unwrap().root().total_usage.cost)
}

#[test]
fn every_way_of_reading_uses_the_file() {
    let home = home_with_file(OWN);
    let bridge = home.bridge();
    assert_eq!(read(&bridge), "7");
    assert_eq!(text(&bridge.summarize(bridge.sessions(), &Catalog::english())[0].total_usage.cost), "7");
    assert_eq!(bridge.scan_usage().next().unwrap().requests[0].cost.usd().to_string(), "7");
    for (reducer, expected) in [(Reducer::new(), "7"), (Reducer::new().prices(Prices::built_in()), "1")] {
        let follower = Follower::start(&bridge, bridge.find(SESSION).unwrap(), reducer).unwrap();
        assert_eq!(text(&follower.session(&Scope::tree()).root().usage.cost), expected);
    }
}

#[test]
fn the_variable_and_the_embedder_outrank_the_default_file() {
    let home = home_with_file(OWN);
    let named = home.write("other.json", OWN.replace('7', "8"));
    let with_variable = |path| Bridge::new(Home::at(home.path()).with_variable("OFFSHOOT_PRICES", path));
    assert_eq!(read(&with_variable(named)), "8");
    assert_eq!(read(&home.bridge().with_prices(Prices::built_in())), "1");
    for name in ["absent.json", ".claude"] {
        assert!(with_variable(home.path().join(name)).prices().unwrap_err().to_string().contains(name));
    }
}

#[test]
fn a_bad_file_is_an_error_and_leaves_every_session_unpriced_with_a_diagnostic() {
    let utf16: Vec<u8> = OWN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, cause) in [(&b"{\n\"models\": {,}}"[..], "at line 2"), (b" \n", "is empty"), (&utf16, "not UTF-8")] {
        let home = home_with_file(content);
        let error = home.bridge().prices().unwrap_err().to_string();
        assert!(error.contains("prices.json") && error.contains(cause), "{error}");
        let session = home.bridge().read(SESSION).unwrap();
        assert_eq!(text(&session.root().usage.cost), "? claude-haiku-4-5-20251001");
        assert_eq!(session.diagnostics[0].message, error);
    }
}
