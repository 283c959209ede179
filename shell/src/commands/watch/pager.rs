//! A conversation or the teams, as lines to scroll through.

use offshoot_acp_bridge::follow::Follower;
use offshoot_sdk::{AgentId, Session};

use crate::render::conversation::Conversation;
use crate::render::line::Line;
use crate::render::{Page, summary};

/// Blocks are laid out this many at a time, from the end, so a long conversation opens as fast as a short one.
const STRETCH: usize = 100;

#[derive(Default)]
pub struct Pager {
    /// Whose conversation. Without one, it shows the teams.
    pub agent: Option<AgentId>,
    verbose: bool,
    /// The first line on the screen. Without one, it stays at the end as that grows.
    top: Option<usize>,
    /// The lines to move by at the next drawing, which knows how many there are.
    movement: isize,
    /// The index of the first block that is laid out.
    first: usize,
    lines: Vec<Line>,
    /// The width and the second that `lines` were made for, unless the session has changed since.
    made_for: Option<(usize, i64)>,
}

impl Pager {
    pub fn of_agent(agent: AgentId) -> Self {
        Self { agent: Some(agent), ..Self::default() }
    }

    pub fn of_teams() -> Self {
        Self { top: Some(0), ..Self::default() }
    }

    /// Takes note that the session has changed. Returns whether what it shows may still be open.
    pub fn refresh(&mut self, session: &Session) -> bool {
        self.made_for = None;
        self.agent.as_ref().map_or(!session.teams.is_empty(), |agent| session.open(agent).is_some())
    }

    pub fn scroll(&mut self, lines: isize) {
        self.movement = self.movement.saturating_add(lines);
    }

    pub fn toggle_verbose(&mut self) {
        (self.verbose, self.made_for) = (!self.verbose, None);
    }

    /// The lines on the screen, and how many more lie below them.
    pub fn show(&mut self, follower: &Follower, session: &Session, page: Page<'_>, height: usize) -> (&[Line], usize) {
        let wanted = Some((page.width, page.now.millis() / 1000));
        if std::mem::replace(&mut self.made_for, wanted) != wanted {
            self.lay_out(follower, session, page, self.top.map(|_| self.first));
        }
        let last_top = |lines: &[Line]| lines.len().saturating_sub(height);
        let (mut top, movement) = (self.top.unwrap_or(last_top(&self.lines)), std::mem::take(&mut self.movement));
        while self.first > 0 && (top.checked_add_signed(movement).is_none() || self.lines.len() < height) {
            let (before, step) = (self.lines.len(), STRETCH.max(movement.min(0).unsigned_abs()));
            self.lay_out(follower, session, page, Some(self.first.saturating_sub(step)));
            top += self.lines.len().saturating_sub(before);
        }
        let end = last_top(&self.lines);
        let top = top.saturating_add_signed(movement).min(end);
        self.top = (top < end || self.agent.is_none()).then_some(top);
        (&self.lines[top..self.lines.len().min(top + height)], end - top)
    }

    fn lay_out(&mut self, follower: &Follower, session: &Session, page: Page<'_>, first: Option<usize>) {
        // These lines are kept for a second, in which a spinner would stutter.
        let page = Page { spinner: "●", ..page };
        let Some(id) = &self.agent else {
            let teams: Vec<_> = session.teams.iter().map(|team| summary::team(team, page)).collect();
            self.lines = [vec![Line::new()], teams.join(&Line::new())].concat();
            return;
        };
        let blocks = follower.page(id, first, first.map_or(STRETCH, |_| usize::MAX));
        (self.first, self.lines) = (0, Vec::new());
        if let Some((mut agent, blocks)) = session.agent(id).cloned().zip(blocks) {
            (self.first, agent.blocks) = (blocks.start, Some(blocks.blocks));
            self.lines = Conversation { session, page, verbose: self.verbose }.lines(&agent);
        }
    }
}
