//! Tests of the interactive view of `watch`. They press keys and check the screen of an in-memory terminal.

use offshoot_acp_bridge::follow::Follower;
use offshoot_sdk::event::{AgentInfo, TextUpdate};
use offshoot_sdk::{Catalog, Event, Normalizer, Reducer, Scope};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use serde_json::json;

use super::draw::draw;
use super::view::{KeyAction, WatchState};
use crate::context::clock;

fn view() -> WatchState {
    WatchState::new(Follower::without_files(Reducer::new()))
}

fn inject(view: &mut WatchState, events: Vec<Event>) {
    view.follower.inject(events);
    view.session = view.follower.session(&Scope::tree());
    view.refresh();
}

fn screen(view: &mut WatchState, width: u16, height: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| draw(frame, view, &Catalog::english(), clock())).unwrap();
    terminal.backend().to_string()
}

fn press(view: &mut WatchState, action: KeyAction) -> String {
    view.handle(action);
    screen(view, 80, 14)
}

#[test]
fn a_launch_opens_only_once_it_has_its_child() {
    let mut view = view();
    let mut normalizer = Normalizer::new();
    let launch = json!({"sessionUpdate": "tool_call", "toolCallId": "c1", "_meta": {"subagentSessionReady": false}});
    inject(&mut view, normalizer.push(launch));
    assert!(press(&mut view, KeyAction::MoveLines(1)).contains("Creating…"));
    assert!(press(&mut view, KeyAction::Open).contains("Cannot be opened: Creating…"));
    assert!(view.pager.is_none());

    let ready =
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "c1", "_meta": {"subagentSessionReady": true}});
    let text = json!({"type": "text", "text": "Hello \u{1b}[2Jfrom below"});
    let chunk = json!({"sessionUpdate": "agent_message_chunk", "content": text, "_meta": {"parentToolCallId": "c1"}});
    inject(&mut view, [normalizer.push(ready), normalizer.push(chunk)].concat());
    assert!(press(&mut view, KeyAction::Open).contains("Hello from below"));
    assert!(press(&mut view, KeyAction::Back).contains("❯ └─"));
}

#[test]
fn a_long_conversation_opens_at_its_end_and_scrolls_to_its_start() {
    let mut view = view();
    let turn = |n| [TextUpdate::user(format!("ask {n};")), TextUpdate::assistant(format!("reply {n};"))];
    let turns = |numbers: std::ops::Range<u32>| numbers.flat_map(turn).map(|text| Event::new("root", text)).collect();
    inject(&mut view, turns(0..300));
    assert!(press(&mut view, KeyAction::Open).contains("reply 299;"));
    press(&mut view, KeyAction::MoveLines(-400));
    inject(&mut view, turns(300..301));
    assert!(screen(&mut view, 80, 14).contains("reply 199;"), "it stays where the reader is");
    assert!(press(&mut view, KeyAction::MoveLines(isize::MIN)).contains("ask 0;"));
    assert!(press(&mut view, KeyAction::MoveLines(isize::MAX)).contains("reply 300;"));
}

#[test]
fn the_selection_stays_in_sight_at_any_size() {
    let mut view = view();
    inject(
        &mut view,
        (0..50).map(|n| Event::new(format!("c{n:02}"), AgentInfo::new().description(format!("job {n};")))).collect(),
    );
    view.handle(KeyAction::MoveLines(40));
    for (width, height) in [(1, 0), (1, 1), (3, 2), (200, 3), (30, 4), (80, 60)] {
        let screen = screen(&mut view, width, height);
        assert!(height < 3 || screen.lines().any(|line| line.contains('❯') && line.contains("job 39;")), "{screen}");
    }
}
