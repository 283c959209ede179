//! The state of the interactive view of `watch`, such as the selected row and the open pager, and how key presses
//! change it.

use offshoot_acp_bridge::follow::Follower;
use offshoot_sdk::{AgentId, DisabledReason, Scope, Session, ToolCallId};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::pager::Pager;
use crate::render::tree::{self, RowItem, TreeRow};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyAction {
    /// Moves by this many lines. Positive is down.
    MoveLines(isize),
    /// Moves by this many screens. Positive is down.
    MoveScreens(isize),
    Open,
    Back,
    ToggleTeams,
    ToggleAll,
    Quit,
}

impl KeyAction {
    pub fn of(key: KeyEvent) -> Option<Self> {
        Some(match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => Self::Quit,
            KeyCode::Char('q') => Self::Quit,
            KeyCode::Up | KeyCode::Char('k') => Self::MoveLines(-1),
            KeyCode::Down | KeyCode::Char('j') => Self::MoveLines(1),
            KeyCode::Home | KeyCode::Char('g') => Self::MoveLines(isize::MIN),
            KeyCode::End | KeyCode::Char('G') => Self::MoveLines(isize::MAX),
            KeyCode::PageUp | KeyCode::Char('b') => Self::MoveScreens(-1),
            KeyCode::PageDown | KeyCode::Char(' ') => Self::MoveScreens(1),
            KeyCode::Enter | KeyCode::Right | KeyCode::Char('l') => Self::Open,
            KeyCode::Esc | KeyCode::Left | KeyCode::Backspace | KeyCode::Char('h') => Self::Back,
            KeyCode::Char('t') => Self::ToggleTeams,
            KeyCode::Char('a') => Self::ToggleAll,
            _ => return None,
        })
    }
}

/// Identifies a row, so that the selection stays on it when other rows are added or removed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RowKey {
    Root,
    Child(AgentId),
    Launch(ToolCallId),
}

impl RowKey {
    pub fn of(item: RowItem<'_>) -> Self {
        match item {
            RowItem::Agent(agent) if agent.parent_id.is_none() => Self::Root,
            RowItem::Agent(agent) => Self::Child(agent.id.clone()),
            RowItem::Launch(launch) => Self::Launch(launch.tool_call_id.clone()),
        }
    }

    /// Whether `item` is the row that this key identifies. A launch's key also matches the child that the launch
    /// created, and an agent's key also matches an agent that has that id as an alias.
    fn matches(&self, item: RowItem<'_>) -> bool {
        match (self, item) {
            (Self::Launch(call), RowItem::Agent(agent)) => agent.tool_call_id.as_ref() == Some(call),
            (Self::Child(id), RowItem::Agent(agent)) if agent.aliases.contains(id) => true,
            _ => *self == Self::of(item),
        }
    }
}

pub struct WatchState {
    pub follower: Follower,
    /// The session's tree, without conversation blocks.
    pub session: Session,
    /// The index and the key of the selected row.
    pub selected: (usize, RowKey),
    /// The first row that is on the screen.
    pub top: usize,
    /// How many lines the body had when it was last drawn.
    pub height: usize,
    /// The pager that is open over the tree, if any.
    pub pager: Option<Pager>,
    /// Whether housekeeping agents are listed.
    pub show_housekeeping: bool,
    /// Why the selected row could not be opened at the last key press.
    pub open_error: Option<String>,
    /// Whether the piped input has ended.
    pub ended: bool,
    /// Whether the session was opened from the list of all sessions, to which the user can go back.
    pub is_in_list: bool,
}

impl WatchState {
    pub fn new(follower: Follower) -> Self {
        let session = follower.session(&Scope::tree());
        let selected = (0, RowKey::Root);
        Self {
            follower,
            session,
            selected,
            top: 0,
            height: 0,
            pager: None,
            show_housekeeping: false,
            open_error: None,
            ended: false,
            is_in_list: false,
        }
    }

    pub fn rows(&self) -> Vec<TreeRow<'_>> {
        tree::rows(&self.session, self.show_housekeeping)
    }

    /// Whether the input is still open and an agent is active or being created, so that the screen needs frequent
    /// redraws.
    pub fn is_busy(&self) -> bool {
        let creating = |launch: &offshoot_sdk::ChildlessLaunch| launch.detail.reason == Some(DisabledReason::Creating);
        !self.ended
            && self.session.agents.iter().any(|agent| agent.status.is_active() || agent.launches.iter().any(creating))
    }

    /// Updates the selection and the pager. Call this after the session has changed.
    pub fn refresh(&mut self) {
        let rows = self.rows();
        let (index, key) = &self.selected;
        // Different agents can use the same tool call id, so choose the matching row nearest to the old selection.
        let matching = (0..rows.len()).filter(|&row| key.matches(rows[row].item));
        self.select(matching.min_by_key(|row| row.abs_diff(*index)).unwrap_or(*index));
        if let Some(pager) = &mut self.pager {
            let stays_open = pager.refresh(&self.session);
            if !stays_open {
                self.pager = None;
            }
        }
    }

    fn select(&mut self, index: usize) {
        let rows = self.rows();
        let index = index.min(rows.len() - 1);
        let selected = (index, RowKey::of(rows[index].item));
        if selected != self.selected {
            self.open_error = None;
        }
        self.selected = selected;
    }

    pub fn handle(&mut self, action: KeyAction) {
        self.open_error = None;
        match (action, &mut self.pager) {
            (KeyAction::MoveScreens(screens), _) => {
                self.handle(KeyAction::MoveLines(screens * self.height.saturating_sub(1).max(1) as isize))
            }
            (KeyAction::MoveLines(lines), Some(pager)) => pager.scroll(lines),
            (KeyAction::MoveLines(lines), None) => self.select(self.selected.0.saturating_add_signed(lines)),
            (KeyAction::Open, None) => self.open(),
            (KeyAction::Back, _) => self.pager = None,
            (KeyAction::ToggleTeams, Some(pager)) if pager.agent.is_none() => self.pager = None,
            (KeyAction::ToggleTeams, None) if !self.session.teams.is_empty() => self.pager = Some(Pager::of_teams()),
            (KeyAction::ToggleAll, Some(pager)) => pager.toggle_verbose(),
            (KeyAction::ToggleAll, None) => {
                self.show_housekeeping = !self.show_housekeeping;
                self.refresh();
            }
            _ => {}
        }
    }

    fn open(&mut self) {
        let (agent, detail) = match self.rows()[self.selected.0].item {
            RowItem::Agent(agent) => (self.session.open(&agent.id), agent.detail.as_ref()),
            RowItem::Launch(launch) => (None, Some(&launch.detail)),
        };
        match agent {
            Some(agent) if agent.parent_id.is_none() => self.pager = Some(Pager::of_agent(AgentId::root())),
            Some(agent) => self.pager = Some(Pager::of_agent(agent.id.clone())),
            None => self.open_error = detail.filter(|detail| !detail.enabled).map(|detail| detail.label.clone()),
        }
    }
}
