//! `SessionFeed`: reads one stored root with all its descendants, and then what changes in them.

use std::collections::{HashMap, HashSet};
use std::io;

use offshoot_sdk::event::StatedUsage;
use offshoot_sdk::limits::MAX_AGENTS;
use offshoot_sdk::{AgentId, Event, Tokens};

use super::agent_feed::AgentFeed;
use super::launches::Launches;
use super::storage::Storage;
use crate::harness::{Feed, Output};

pub(super) struct SessionFeed {
    root: String,
    /// `None` for a database in a build that has no SQLite.
    storage: Option<Box<dyn Storage>>,
    /// The database into which OpenCode imports the session, if that is in JSON files.
    successor: Option<Box<dyn Storage>>,
    agents: HashMap<String, AgentFeed>,
    launches: Launches,
    has_stated_total: bool,
}

impl SessionFeed {
    pub fn new(root: &str, storage: Option<Box<dyn Storage>>, successor: Option<Box<dyn Storage>>) -> Self {
        Self {
            root: root.to_owned(),
            storage,
            successor,
            agents: HashMap::new(),
            launches: Launches::default(),
            has_stated_total: false,
        }
    }

    fn has_been_imported(&mut self) -> bool {
        let Some(database) = &mut self.successor else { return false };
        let found = database.begin().and_then(|has_changed| Ok(has_changed && database.session(&self.root)?.is_some()));
        database.end(found.is_ok());
        found.unwrap_or(false)
    }

    /// Reads each session before its children.
    fn read_tree(&mut self, storage: &mut dyn Storage, out: &mut Output<'_>) -> io::Result<()> {
        let mut unread = vec![storage.session(&self.root)?.ok_or(io::ErrorKind::NotFound)?];
        let mut seen = HashSet::new();
        while let Some(row) = unread.pop() {
            // The reducer reports the limit when it gets one agent too many.
            if seen.len() > MAX_AGENTS || !seen.insert(row.id.clone()) {
                continue;
            }
            let id = row.id.clone();
            let agent = self.agents.entry(id.clone()).or_insert_with(|| AgentFeed::new(&id, id == self.root));
            agent.read(row, storage, &mut self.launches, out)?;
            // The children are asked for after the launches, so that no launch names a child that is not known yet.
            let mut children = storage.children(&id)?;
            children.sort_by(|a, b| (b.created, &a.id).cmp(&(a.created, &b.id)));
            unread.extend(children);
        }
        if seen.len() < self.agents.len() {
            out.read_again();
        }
        self.launches.match_lost_links(out);
        self.compare_with_stated_totals(out);
        Ok(())
    }

    /// Emits the session's total if the sums in its rows are higher than those of its parts.
    fn compare_with_stated_totals(&mut self, out: &mut Output<'_>) {
        let (mut total, mut missing) = (Tokens::default(), Tokens::default());
        for decoder in self.agents.values().map(|agent| &agent.decoder) {
            total += decoder.requests.counted;
            missing += decoder.requests.missing_from(decoder.session.stated_tokens.unwrap_or_default());
        }
        if missing.total() > 0 || self.has_stated_total {
            self.has_stated_total = missing.total() > 0;
            total += missing;
            let id = format!("{} missing", missing.total());
            let mut event = Event::new(AgentId::root(), StatedUsage::new(total));
            event.accounted = out.was_counted(&id);
            out.mark_counted(&id);
            out.emit(event);
        }
    }
}

impl Feed for SessionFeed {
    fn poll(&mut self, out: &mut Output<'_>) -> io::Result<()> {
        if out.is_following() && !self.agents.is_empty() && self.has_been_imported() {
            out.read_again();
        }
        if out.is_following() && self.agents.is_empty() {
            // A cached session is never polled again, so the import must make its entry useless.
            self.successor.iter().for_each(|database| database.note_files());
        }
        let mut storage = self.storage.take().ok_or(io::ErrorKind::Unsupported)?;
        let is_holding_back = self.agents.values().any(AgentFeed::is_holding_back);
        let outcome = storage.begin().and_then(|has_changed| {
            if has_changed {
                return self.read_tree(storage.as_mut(), out);
            } else if is_holding_back || !out.is_following() {
                self.agents.values_mut().for_each(|agent| agent.emit_pending(&mut self.launches, out));
            }
            Ok(())
        });
        if storage.end(outcome.is_ok()) || self.agents.values().any(AgentFeed::is_holding_back) {
            out.poll_again();
        }
        self.storage = Some(storage);
        // A session without a request would otherwise seem to support no cursor.
        out.mark_counted(&self.root);
        outcome
    }
}
