//! Checks that the raw filter drops no session in which reading everything finds a hit.

use std::collections::BTreeSet;

use offshoot_acp_bridge::search::{Hit, Query, Selection};
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::Scope;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::homes::{SESSION_COUNT, Spelling, write_all};
use crate::properties::seeded;
use crate::support::{Scratch, fixture_folder};

/// Searches, and checks the result against reading every session.
#[track_caller]
fn checked_hits(bridge: &Bridge, text: &str, stops_early: bool) -> Vec<Hit> {
    let query = Query::new(text).unwrap();
    let mut expected: Vec<_> =
        bridge.sessions().flat_map(|file| query.hits_in(&file.read(Scope::full()).unwrap())).collect();
    let mut hits: Vec<_> = bridge.search(query, Selection::new()).stops_early(stops_early).collect();
    for list in [&mut expected, &mut hits] {
        list.sort_by_key(|hit| (hit.harness.clone(), hit.session_id.clone()));
    }
    assert_eq!(hits, expected, "{text:?}");
    hits
}

fn piece() -> impl Strategy<Value = String> {
    let words = ["quay", "Zebra", "k", "\u{212a}", "ſ", "Привет", "ΣΊΣΥΦΟΣ", "创建", "😀", "é", "𐐀", "u0041", "n", "7"];
    let marks = [" ", "  ", "\n", "\t", "\"", "\\", "/", "<", "'", "-", ".", "_", ": "];
    let part = prop_oneof![2 => select(words.to_vec()), 1 => select(marks.to_vec())];
    proptest::collection::vec(part, 1..4).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_part_of_a_text_is_found_however_it_is_stored(
        mut pieces in proptest::collection::vec(piece(), 2..5),
        spelling in select(vec![Spelling::Plain, Spelling::Ascii, Spelling::Capitals]),
        start: Index,
        length in 2..14_usize,
        in_capitals: bool,
        stops_early: bool,
    ) {
        // Decoders trim a prompt and a pasted text.
        pieces[1].insert(0, 'x');
        let characters: Vec<_> = pieces.concat().chars().collect();
        let part: String = characters.iter().skip(start.index(characters.len())).take(length).collect();
        prop_assume!(!part.trim().is_empty());
        pieces[0].insert(0, '(');
        pieces.push(")".to_owned());
        let home = Scratch::new();
        write_all(&home, &pieces, spelling);

        let text = if in_capitals { part.to_uppercase() } else { part.to_lowercase() };
        let hits = checked_hits(&home.bridge(), &text, stops_early);
        let sessions: BTreeSet<_> = hits.iter().map(|hit| &hit.session_id).collect();
        prop_assert_eq!(sessions.len(), SESSION_COUNT, "{:?}", sessions);
    }
}

#[test]
fn the_text_of_every_block_of_the_fixtures_is_found() {
    for name in ["claude/background", "codex/fork", "codex/nested", "qwen/background"] {
        let bridge = Bridge::new(Home::at(fixture_folder(name)));
        let sessions: Vec<_> = bridge.sessions().map(|file| file.read(Scope::full()).unwrap()).collect();
        let blocks = sessions.iter().flat_map(|session| &session.agents).flat_map(|agent| agent.blocks());
        let texts: BTreeSet<_> = blocks.filter_map(|block| block.text()).filter(|text| !text.is_empty()).collect();
        assert!(texts.len() > 2, "{name}");
        for text in texts {
            assert!(!checked_hits(&bridge, text, false).is_empty(), "{name}: {text}");
        }
    }
}
