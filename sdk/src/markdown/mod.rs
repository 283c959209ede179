//! Writes an export as one Markdown document: a summary, the tree, the changed files, the teams, and every agent's
//! conversation.
//!
//! All text of the session passes through `escape`, or through `reply` if it is Markdown itself.

mod blocks;
mod escape;
mod figures;
mod reply;
mod summary;

use foldhash::HashMap;

use crate::model::{Agent, Export, Session};
use crate::present::{Catalog, Translation};
use crate::time::Timestamp;

impl Export {
    /// Returns the session as GitHub's Markdown, with labels in the catalog's language. This needs the feature
    /// `markdown`.
    ///
    /// Replies keep their formatting. No text of the session can add HTML or an image, or affect the rest of the
    /// document. Attachments are listed, but not included.
    pub fn into_markdown(mut self, catalog: &Catalog) -> String {
        Translation::of_stored(&self.session, catalog).session(&mut self.session);
        let session = &self.session;
        let numbers = session.agents.iter().enumerate().map(|(number, agent)| (agent.id.as_str(), number)).collect();
        let mut document = Document { session, catalog, as_of: self.as_of, numbers, text: String::new() };
        document.summary(self.has_content);
        document.tree();
        document.files();
        for team in &session.teams {
            document.team(team);
        }
        document.problems();
        for agent in session.agents.iter().filter(|agent| agent.can_open()) {
            document.conversation(agent);
        }
        document.text
    }
}

struct Document<'a> {
    session: &'a Session,
    catalog: &'a Catalog,
    as_of: Option<Timestamp>,
    /// Each agent's position in the session. Anchors are made from it, because an id can have any characters.
    numbers: HashMap<&'a str, usize>,
    text: String,
}

impl<'a> Document<'a> {
    /// Adds a block of Markdown after a blank line.
    fn add(&mut self, block: impl AsRef<str>) {
        let block = block.as_ref();
        if !block.is_empty() {
            self.text.extend([if self.text.is_empty() { "" } else { "\n" }, block, "\n"]);
        }
    }

    fn add_lines(&mut self, lines: impl IntoIterator<Item = String>) {
        self.add(Vec::from_iter(lines).join("\n"));
    }

    fn agent(&self, id: &str) -> Option<&'a Agent> {
        self.session.agents.get(*self.numbers.get(id)?)
    }

    fn anchor(&self, agent: &Agent) -> String {
        format!("agent-{}", self.numbers[agent.id.as_str()])
    }

    /// The agent's name, as a link to its conversation if that can be opened.
    fn link(&self, agent: &Agent) -> String {
        let name = escape::text(if agent.parent_id.is_none() { &agent.badge } else { &agent.title });
        if agent.can_open() { format!("[{name}](#{})", self.anchor(agent)) } else { name }
    }
}

/// Joins the parts of a line that are present.
fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
