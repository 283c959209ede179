//! What the live view shows, and what keys do to it.

use offshoot_acp_bridge::follow::Follower;
use offshoot_sdk::{AgentId, DisabledReason, Scope, Session, ToolCallId};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::pager::Pager;
use crate::render::tree::{self, Item, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// By lines, down if positive.
    Move(isize),
    /// By screens.
    Turn(isize),
    Open,
    Back,
    ToggleTeams,
    ToggleAll,
    Quit,
}

impl Action {
    pub fn of(key: KeyEvent) -> Option<Self> {
        Some(match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => Self::Quit,
            KeyCode::Char('q') => Self::Quit,
            KeyCode::Up | KeyCode::Char('k') => Self::Move(-1),
            KeyCode::Down | KeyCode::Char('j') => Self::Move(1),
            KeyCode::Home | KeyCode::Char('g') => Self::Move(isize::MIN),
            KeyCode::End | KeyCode::Char('G') => Self::Move(isize::MAX),
            KeyCode::PageUp | KeyCode::Char('b') => Self::Turn(-1),
            KeyCode::PageDown | KeyCode::Char(' ') => Self::Turn(1),
            KeyCode::Enter | KeyCode::Right | KeyCode::Char('l') => Self::Open,
            KeyCode::Esc | KeyCode::Left | KeyCode::Backspace | KeyCode::Char('h') => Self::Back,
            KeyCode::Char('t') => Self::ToggleTeams,
            KeyCode::Char('a') => Self::ToggleAll,
            _ => return None,
        })
    }
}

/// Names a row, so that the selection stays on it while others come and go.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Root,
    Child(AgentId),
    Launch(ToolCallId),
}

impl Place {
    pub fn of(item: Item<'_>) -> Self {
        match item {
            Item::Agent(agent) if agent.parent_id.is_none() => Self::Root,
            Item::Agent(agent) => Self::Child(agent.id.clone()),
            Item::Launch(launch) => Self::Launch(launch.tool_call_id.clone()),
        }
    }

    /// A launch leads on to the child that it has made, and an id to the agent that it has become an alias of.
    fn leads_to(&self, item: Item<'_>) -> bool {
        match (self, item) {
            (Self::Launch(call), Item::Agent(agent)) => agent.tool_call_id.as_ref() == Some(call),
            (Self::Child(id), Item::Agent(agent)) if agent.aliases.contains(id) => true,
            _ => *self == Self::of(item),
        }
    }
}

pub struct View {
    pub follower: Follower,
    /// Without blocks.
    pub session: Session,
    /// The index of the selected row, and what was there.
    pub selected: (usize, Place),
    /// The first row that is on the screen.
    pub top: usize,
    /// How many lines the body had when it was last drawn.
    pub height: usize,
    /// What is open in front of the tree.
    pub pager: Option<Pager>,
    /// Whether housekeeping is listed.
    pub all: bool,
    /// Why the last key opened nothing.
    pub refusal: Option<String>,
    /// Whether the piped input has ended.
    pub ended: bool,
}

impl View {
    pub fn new(follower: Follower) -> Self {
        let (session, selected) = (follower.session(&Scope::tree()), (0, Place::Root));
        Self { follower, session, selected, top: 0, height: 0, pager: None, all: false, refusal: None, ended: false }
    }

    pub fn rows(&self) -> Vec<Row<'_>> {
        tree::rows(&self.session, self.all)
    }

    pub fn is_busy(&self) -> bool {
        let creating = |launch: &offshoot_sdk::ChildlessLaunch| launch.detail.reason == Some(DisabledReason::Creating);
        !self.ended
            && self.session.agents.iter().any(|agent| agent.status.is_active() || agent.launches.iter().any(creating))
    }

    /// Call it when the session has changed.
    pub fn refresh(&mut self) {
        let (rows, (index, place)) = (self.rows(), &self.selected);
        // Call ids repeat between agents, so the nearest row that fits is the one.
        let fitting = (0..rows.len()).filter(|&row| place.leads_to(rows[row].item));
        self.select(fitting.min_by_key(|row| row.abs_diff(*index)).unwrap_or(*index));
        self.pager.take_if(|pager| !pager.refresh(&self.session));
    }

    fn select(&mut self, index: usize) {
        let rows = self.rows();
        let index = index.min(rows.len() - 1);
        let selected = (index, Place::of(rows[index].item));
        self.refusal.take_if(|_| selected != self.selected);
        self.selected = selected;
    }

    pub fn act(&mut self, action: Action) {
        self.refusal = None;
        match (action, &mut self.pager) {
            (Action::Turn(screens), _) => {
                self.act(Action::Move(screens * self.height.saturating_sub(1).max(1) as isize))
            }
            (Action::Move(lines), Some(pager)) => pager.scroll(lines),
            (Action::Move(lines), None) => self.select(self.selected.0.saturating_add_signed(lines)),
            (Action::Open, None) => self.open(),
            (Action::Back, _) => self.pager = None,
            (Action::ToggleTeams, Some(pager)) if pager.agent.is_none() => self.pager = None,
            (Action::ToggleTeams, None) if !self.session.teams.is_empty() => self.pager = Some(Pager::of_teams()),
            (Action::ToggleAll, Some(pager)) => pager.toggle_verbose(),
            (Action::ToggleAll, None) => {
                self.all = !self.all;
                self.refresh();
            }
            _ => {}
        }
    }

    fn open(&mut self) {
        let (agent, detail) = match self.rows()[self.selected.0].item {
            Item::Agent(agent) => (self.session.open(&agent.id), agent.detail.as_ref()),
            Item::Launch(launch) => (None, Some(&launch.detail)),
        };
        match agent {
            Some(agent) if agent.parent_id.is_none() => self.pager = Some(Pager::of_agent(AgentId::root())),
            Some(agent) => self.pager = Some(Pager::of_agent(agent.id.clone())),
            None => self.refusal = detail.filter(|detail| !detail.enabled).map(|detail| detail.label.clone()),
        }
    }
}
