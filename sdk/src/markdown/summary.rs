//! Writes the parts of a Markdown document that are about the whole session: its summary, tree, files and teams.

use super::{Document, escape, figures, joined};
use crate::model::{Member, ModifiedFile, Task, Team};
use crate::present::Row;

/// Deeper rows are not indented further, because Markdown parsers limit how deep lists can be.
const MAX_INDENT: usize = 12;

impl Document<'_> {
    pub(super) fn summary(&mut self, has_content: bool) {
        let session = self.session;
        let catalog = self.catalog;
        let root = session.root();
        let title = session.title.as_deref().unwrap_or(catalog.get("web.session.untitled"));
        self.add(format!("# {}", escape::text(title)));
        self.add(joined([
            Some(escape::code(&session.harness)),
            Some(escape::code(&session.id)),
            session.cwd.as_deref().map(escape::code),
            root.started_at.map(figures::time),
        ]));
        let cost = &root.total_usage.cost;
        let columns = [
            ("web.export.status", Some(escape::text(&root.status_label))),
            ("web.duration", self.duration(root)),
            ("web.tab.subagents", Some(root.subtree.agents.to_string())),
            ("web.filesChanged", Some(session.files.len().to_string())),
            ("web.timeline.tokens", figures::tokens(&root.total_usage)),
            ("web.cost", figures::cost(cost)),
        ];
        let row = |cells: [&str; 6]| format!("| {} |", cells.join(" | "));
        self.add_lines([
            row(columns.each_ref().map(|(key, _)| catalog.get(key))),
            row(["---"; 6]),
            row(columns.each_ref().map(|(_, value)| value.as_deref().unwrap_or("–"))),
        ]);
        let mut notes = vec![catalog.get("web.cost.list").to_owned()];
        if !cost.unpriced.is_empty() {
            let models: Vec<_> = cost.unpriced.iter().map(|model| escape::code(model)).collect();
            notes.push(catalog.format("web.cost.unpriced", &[("models", &models.join(catalog.get("list.separator")))]));
        }
        if let Some(time) = self.as_of {
            notes.push(catalog.format("web.export.atWork", &[("time", &figures::time(time))]));
        }
        if !has_content {
            notes.push(catalog.get("web.export.noContent").to_owned());
        }
        self.add(notes.join(" "));
    }

    pub(super) fn tree(&mut self) {
        self.add(format!("## {}", self.catalog.get("web.tree")));
        let line = |row: Row<'_>| {
            let parts = match row.agent {
                Some(agent) => [self.link(agent), self.figures(agent, &agent.usage)],
                None => [escape::text(row.title), escape::text(row.label)],
            };
            format!("{}- {}", "  ".repeat(row.depth.min(MAX_INDENT)), joined(parts.map(Some)))
        };
        let lines: Vec<_> = self.session.rows_where(|_| true).map(line).collect();
        self.add_lines(lines);
    }

    pub(super) fn files(&mut self) {
        let line = |file: &ModifiedFile| {
            let editors = file.agent_ids.iter().filter_map(|id| self.agent(id));
            let editors: Vec<_> = editors.map(|agent| self.link(agent)).collect();
            format!("- {} · {}", escape::code(&file.path), editors.join(self.catalog.get("list.separator")))
        };
        let lines: Vec<_> = self.session.files.iter().map(line).collect();
        if !lines.is_empty() {
            self.add(format!("## {}", self.catalog.get("web.filesChanged")));
            self.add_lines(lines);
        }
    }

    pub(super) fn team(&mut self, team: &Team) {
        let catalog = self.catalog;
        self.add(format!("## {}", catalog.format("web.team", &[("name", &escape::text(&team.name))])));
        self.add(escape::text(team.description.as_deref().unwrap_or_default()));
        let members: Vec<_> = team.members.iter().map(|member| self.member(member)).collect();
        self.add_lines(members);
        if !team.tasks.is_empty() {
            self.add(format!("### {}", catalog.get("web.tasks")));
            self.add_lines(team.tasks.iter().map(task));
        }
        if !team.messages.is_empty() {
            self.add(format!("### {}", catalog.get("web.team.messages")));
        }
        for message in &team.messages {
            self.add(format!("**{}** → **{}**", escape::text(&message.from), escape::text(&message.to)));
            self.add(escape::quoted(&message.text));
        }
    }

    fn member(&self, member: &Member) -> String {
        let name = escape::text(&member.name);
        let name = match member.agent_id.as_ref().and_then(|id| self.agent(id)).filter(|agent| agent.can_open()) {
            Some(agent) => format!("[{name}](#{})", self.anchor(agent)),
            None => name,
        };
        let status = member.status.map(|status| self.catalog.status(status));
        let left = member.left.then(|| self.catalog.get("web.member.left").to_owned());
        format!("- {}", joined([Some(name), member.model.as_deref().map(escape::code), status, left]))
    }

    pub(super) fn problems(&mut self) {
        let diagnostics = &self.session.diagnostics;
        if !diagnostics.is_empty() {
            let lines: Vec<_> = diagnostics.iter().map(ToString::to_string).collect();
            let title = self.catalog.count("web.problems", diagnostics.len());
            self.details(&title, [escape::fenced(&lines.join("\n"), "")]);
        }
    }
}

fn task(task: &Task) -> String {
    let mark = if task.status == "completed" { 'x' } else { ' ' };
    format!("- [{mark}] {}", joined([Some(escape::text(&task.subject)), task.owner.as_deref().map(escape::text)]))
}
