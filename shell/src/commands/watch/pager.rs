//! The scrollable view that `watch` opens over the tree. It shows either one agent's conversation or the session's
//! teams.

use offshoot_acp_bridge::follow::Follower;
use offshoot_sdk::{AgentId, Session};

use crate::render::conversation::Conversation;
use crate::render::line::Line;
use crate::render::{RenderOptions, summary};

/// Blocks are laid out in chunks of this size, starting from the end, so that a long conversation opens as fast as a
/// short one.
const CHUNK_BLOCKS: usize = 100;

#[derive(Default)]
pub struct Pager {
    /// The agent whose conversation is shown. `None` shows the teams.
    pub agent: Option<AgentId>,
    verbose: bool,
    /// The index of the first visible line. `None` keeps the view at the end as the conversation grows.
    top: Option<usize>,
    /// The number of lines to scroll at the next draw. Only then is the total number of lines known.
    pending_scroll: isize,
    /// The index of the first block that is laid out.
    first_block: usize,
    lines: Vec<Line>,
    /// The width and the time in seconds for which `lines` were laid out. `None` forces a new layout.
    cache_key: Option<(usize, i64)>,
}

impl Pager {
    pub fn of_agent(agent: AgentId) -> Self {
        Self { agent: Some(agent), ..Self::default() }
    }

    pub fn of_teams() -> Self {
        Self { top: Some(0), ..Self::default() }
    }

    /// Discards the cached layout after the session has changed. Returns false if the pager must close, because its
    /// agent cannot be opened or there are no teams.
    pub fn refresh(&mut self, session: &Session) -> bool {
        self.cache_key = None;
        self.agent.as_ref().map_or(!session.teams.is_empty(), |agent| session.open(agent).is_some())
    }

    pub fn scroll(&mut self, lines: isize) {
        self.pending_scroll = self.pending_scroll.saturating_add(lines);
    }

    pub fn toggle_verbose(&mut self) {
        self.verbose = !self.verbose;
        self.cache_key = None;
    }

    /// Returns the visible lines and the number of lines below them.
    pub fn visible_lines(
        &mut self,
        follower: &Follower,
        session: &Session,
        options: RenderOptions<'_>,
        height: usize,
    ) -> (&[Line], usize) {
        let wanted = Some((options.width, options.now.millis() / 1000));
        if self.cache_key != wanted {
            self.cache_key = wanted;
            self.lay_out(follower, session, options, self.top.map(|_| self.first_block));
        }
        let last_top = |lines: &[Line]| lines.len().saturating_sub(height);
        let mut top = self.top.unwrap_or(last_top(&self.lines));
        let pending_scroll = std::mem::take(&mut self.pending_scroll);
        // Lay out earlier blocks while the user scrolls past the first line or the screen is not full.
        while self.first_block > 0 && (top.checked_add_signed(pending_scroll).is_none() || self.lines.len() < height) {
            let before = self.lines.len();
            let step = CHUNK_BLOCKS.max(pending_scroll.min(0).unsigned_abs());
            self.lay_out(follower, session, options, Some(self.first_block.saturating_sub(step)));
            top += self.lines.len().saturating_sub(before);
        }
        let end = last_top(&self.lines);
        let top = top.saturating_add_signed(pending_scroll).min(end);
        self.top = (top < end || self.agent.is_none()).then_some(top);
        (&self.lines[top..self.lines.len().min(top + height)], end - top)
    }

    fn lay_out(
        &mut self,
        follower: &Follower,
        session: &Session,
        options: RenderOptions<'_>,
        first_block: Option<usize>,
    ) {
        // These lines are cached for a second, so an animated spinner would stutter.
        let options = RenderOptions { spinner: "●", ..options };
        let Some(id) = &self.agent else {
            let teams: Vec<_> = session.teams.iter().map(|team| summary::team(team, options)).collect();
            self.lines = [vec![Line::new()], teams.join(&Line::new())].concat();
            return;
        };
        let blocks = follower.page(id, first_block, first_block.map_or(CHUNK_BLOCKS, |_| usize::MAX));
        self.first_block = 0;
        self.lines = Vec::new();
        if let Some((mut agent, blocks)) = session.agent(id).cloned().zip(blocks) {
            self.first_block = blocks.start;
            agent.blocks = Some(blocks.blocks);
            self.lines = Conversation { session, options, verbose: self.verbose }.lines(&agent);
        }
    }
}
