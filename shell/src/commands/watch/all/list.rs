//! The interactive list of `watch --all`: its state, how keys change it, and its lines on the screen.

use offshoot_acp_bridge::follow::{AttentionEvent, SessionRow};
use offshoot_sdk::liveness::SessionState;

use super::lines::{self, Entry};
use crate::commands::watch::draw::{CURSOR, key_help};
use crate::commands::watch::view::KeyAction;
use crate::render::RenderOptions;
use crate::render::line::{Line, Tone};

/// How many sessions that have ended stay below those at work, so that their results can be opened.
const MAX_ENDED: usize = 20;
/// The table's header, the status line and the help line.
const FRAME_LINES: usize = 3;

#[derive(Default)]
pub struct SessionList {
    at_work: Vec<SessionRow>,
    /// The sessions that have ended since the list was opened, the latest first.
    ended: Vec<AttentionEvent>,
    /// The index of the selected entry.
    selected: usize,
    /// The harness and id of the session that the user has moved to. The selection stays on it when others move.
    chosen: Option<(String, String)>,
    /// The first line of the body that is on the screen.
    top: usize,
    /// How many entries were on the screen when it was last drawn.
    visible_entries: usize,
    /// What went wrong last, such as a session that could not be opened.
    pub problem: Option<String>,
}

impl SessionList {
    pub fn entries(&self) -> Vec<Entry<'_>> {
        self.at_work.iter().map(Entry::AtWork).chain(self.ended.iter().map(Entry::Ended)).collect()
    }

    pub fn set_rows(&mut self, rows: Vec<SessionRow>) {
        self.at_work = rows;
        self.refresh();
    }

    pub fn add_event(&mut self, event: AttentionEvent) {
        if !event.state.is_at_work() {
            let key = Entry::Ended(&event).key();
            self.ended.retain(|earlier| Entry::Ended(earlier).key() != key);
            self.ended.insert(0, event);
            self.ended.truncate(MAX_ENDED);
            self.refresh();
        }
    }

    fn refresh(&mut self) {
        let at_work: Vec<_> = self.at_work.iter().map(|row| Entry::AtWork(row).key()).collect();
        self.ended.retain(|event| !at_work.contains(&Entry::Ended(event).key()));
        let entries = self.entries();
        let chosen = entries.iter().position(|entry| Some(entry.key()) == self.chosen);
        self.selected = chosen.unwrap_or(self.selected.min(entries.len().saturating_sub(1)));
    }

    /// Handles a key. Returns the target of a session that is to be opened.
    pub fn handle(&mut self, action: KeyAction) -> Option<String> {
        self.problem = None;
        let step = match action {
            KeyAction::MoveLines(lines) => lines,
            KeyAction::MoveScreens(screens) => screens * self.visible_entries.max(1) as isize,
            KeyAction::Open => 0,
            _ => return None,
        };
        let entries = self.entries();
        let selected = self.selected.saturating_add_signed(step).min(entries.len().checked_sub(1)?);
        let target = entries[selected].target().to_owned();
        self.chosen = Some(entries[selected].key());
        self.selected = selected;
        (action == KeyAction::Open).then_some(target)
    }

    /// The lines of a screen that is `height` lines high.
    pub fn screen(&mut self, height: usize, options: RenderOptions<'_>) -> Vec<Line> {
        let entries = self.entries();
        let table_options = RenderOptions { width: options.width.saturating_sub(2), ..options };
        let (header, rows) = lines::list(&entries, table_options);
        let header =
            if entries.is_empty() { Line::of(Tone::Plain, options.catalog.get("watch.noneAtWork")) } else { header };
        let status = self.status(&entries, options);
        let keys = [("↑↓", "move", entries.len() > 1), ("enter", "open", !entries.is_empty())];

        let body_height = height.saturating_sub(FRAME_LINES).max(1);
        let mut body = Vec::new();
        let mut starts = Vec::new();
        let mut top = self.top;
        for (index, lines) in rows.into_iter().enumerate() {
            let start = body.len();
            starts.push(start);
            if index == self.selected {
                top = top.max((start + lines.len()).saturating_sub(body_height)).min(start);
            }
            for line in lines {
                let has_cursor = index == self.selected && body.len() == start;
                body.push(Line::of(Tone::Active, if has_cursor { CURSOR } else { "  " }).join(line));
            }
        }
        self.top = top.min(body.len().saturating_sub(body_height));
        self.visible_entries = starts.iter().filter(|start| (self.top..self.top + body_height).contains(start)).count();
        body.drain(..self.top);
        body.resize(body_height, Line::new());
        [vec![Line::of(Tone::Plain, "  ").join(header)], body, vec![status, key_help(&keys, options.catalog)]].concat()
    }

    fn status(&self, entries: &[Entry<'_>], options: RenderOptions<'_>) -> Line {
        let counted = |key, state| {
            let count = entries.iter().filter(|entry| entry.state() == state).count();
            if count > 0 { format!("{}  ", options.catalog.count(key, count)) } else { String::new() }
        };
        Line::of(Tone::Warn, &counted("cli.needInput", SessionState::NeedsInput))
            .with(Tone::Dim, &counted("cli.working", SessionState::Working))
            .with(Tone::Bad, self.problem.as_deref().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use offshoot_acp_bridge::follow::Monitor;
    use offshoot_acp_bridge::{Bridge, Home};
    use offshoot_sdk::event::SessionInfo;
    use offshoot_sdk::{Catalog, Event, Status};

    use super::*;
    use crate::context::clock;

    #[test]
    fn the_selection_stays_on_its_session_and_on_the_screen() {
        let home = tempfile::tempdir().unwrap();
        let bridge = Bridge::new(Home::at(home.path()));
        let harness = bridge.harness_names().next().unwrap();
        let monitor = Monitor::new(&bridge);
        let set = |id: &str, status: Status| {
            let events = vec![Event::new("root", SessionInfo::new().id(id)), Event::new("root", status)];
            monitor.inject(harness, id, events);
        };
        let mut list = SessionList::default();
        assert_eq!(list.handle(KeyAction::Open), None);
        for id in ["s1", "s2", "s3", "s4"] {
            set(id, Status::Running);
        }
        list.set_rows(monitor.at_work().sessions);
        list.handle(KeyAction::MoveLines(2));
        set("s4", Status::Waiting);
        list.set_rows(monitor.at_work().sessions);

        let options = RenderOptions { catalog: &Catalog::english(), width: 100, now: clock(), spinner: "●" };
        let text = |line: &Line| line.spans().map(|(_, text)| text).collect::<String>();
        let screen: Vec<_> = list.screen(5, options).iter().map(text).collect();
        assert!(screen[2].starts_with(CURSOR) && screen[2].ends_with("s3"), "{screen:#?}");
        assert_eq!(screen[3].trim(), "1 needs input  3 working");
        assert_eq!(list.handle(KeyAction::Open).as_deref(), Some("s3"));
    }
}
