//! Makes a copy of a session that has its structure and its numbers, and none of its content.
//!
//! The copy is built field by field, and never with `..`. A field that is added to the model therefore stops this
//! module from compiling, until someone has decided whether it is content.

mod blocks;
mod names;
mod teams;

use std::collections::BTreeMap;

use self::names::{Names, identifier};
use super::{Catalog, Translation};
use crate::model::{
    Agent, AgentKind, ChildlessLaunch, ContextWindow, Cost, Detail, Diagnostic, Evidence, Export, ExportedRequest,
    ModifiedFile, ReportedCost, Session, Subtree, Tokens, Turn, Usage,
};

/// Stands where there was text, so that every frontend shows that something was left out.
const LEFT_OUT: &str = "…";

impl Export {
    /// Returns a copy without any content: no prompt, reply, tool input or output, title, path or attachment.
    ///
    /// The tree, the order and kind of the blocks, statuses, times, tokens and costs stay. So do these names: the
    /// harness, models, agent types, tools, modes, and the ids that the harness generated. Files, teams, members and
    /// tasks are numbered instead of named. Text is replaced by `…`, or is absent.
    #[doc(alias("redact", "anonymize"))]
    #[must_use]
    pub fn without_content(&self) -> Self {
        let mut copier = Copier::new(&self.session);
        Self {
            format: self.format,
            version: self.version,
            as_of: self.as_of,
            has_content: false,
            session: copier.session(&self.session),
            requests: self.requests.iter().map(|request| copier.request(request)).collect(),
            attachments: BTreeMap::new(),
        }
    }
}

impl Session {
    /// Returns a copy without any content. [`Export::without_content`] says what stays.
    #[doc(alias("redact", "anonymize"))]
    #[must_use]
    pub fn without_content(&self) -> Self {
        Copier::new(self).session(self)
    }
}

struct Copier {
    names: Names,
    /// Labels are made again, because those of an opened export could be any text.
    catalog: Catalog,
}

impl Copier {
    fn new(session: &Session) -> Self {
        Self { names: Names::of(session), catalog: Translation::language_of(session) }
    }

    fn session(&mut self, session: &Session) -> Session {
        let mut agents: Vec<_> = session.agents.iter().map(|agent| self.agent(agent)).collect();
        let files = self.files(&session.files);
        // An agent's own paths are relative to another folder, so they are taken from the session's list instead.
        let mut by_id: BTreeMap<_, _> = agents.iter_mut().map(|agent| (agent.id.clone(), agent)).collect();
        for file in &files {
            for id in &file.agent_ids {
                if let Some(agent) = by_id.get_mut(id) {
                    agent.files_modified.push(file.path.clone());
                }
            }
        }
        Session {
            schema_version: session.schema_version,
            id: agents[0].id.to_string(),
            harness: identifier(&session.harness).unwrap_or_else(|| LEFT_OUT.to_owned()),
            title: None,
            cwd: None,
            agents,
            files,
            teams: session.teams.iter().map(|team| self.team(team)).collect(),
            diagnostics: session.diagnostics.iter().map(diagnostic).collect(),
            index: Default::default(),
        }
    }

    /// The numbers have equal widths, so that the list is still sorted by path.
    fn files(&mut self, files: &[ModifiedFile]) -> Vec<ModifiedFile> {
        let width = files.len().to_string().len();
        let file = |(index, file): (usize, &ModifiedFile)| ModifiedFile {
            path: format!("file-{:0width$}", index + 1),
            agent_ids: self.names.agents(&file.agent_ids),
        };
        files.iter().enumerate().map(file).collect()
    }

    fn agent(&mut self, agent: &Agent) -> Agent {
        let badge = self.catalog.badge(agent.kind).to_owned();
        let agent_type = self.names.agent_type(agent.agent_type.as_deref());
        Agent {
            id: self.names.agent(&agent.id),
            aliases: Vec::new(),
            parent_id: agent.parent_id.as_ref().map(|id| self.names.agent(id)),
            tool_call_id: agent.tool_call_id.as_ref().map(|id| self.names.call(id)),
            order: agent.order,
            kind: agent.kind,
            title: agent_type.clone().unwrap_or_else(|| badge.clone()),
            badge,
            agent_type,
            description: None,
            name: None,
            model: agent.model.clone(),
            cwd: None,
            background: agent.background,
            status: agent.status,
            status_label: self.catalog.status(agent.status),
            evidence: agent.evidence.as_ref().map(|old| Evidence { source: old.source, at: old.at, message: None }),
            detail: agent.detail.as_ref().map(|detail| self.detail(detail)),
            transcript_missing: agent.transcript_missing,
            activity: None,
            report: None,
            started_at: agent.started_at,
            ended_at: agent.ended_at,
            last_activity_at: agent.last_activity_at,
            turns: agent.turns.iter().map(turn).collect(),
            worked_ms: agent.worked_ms,
            working_since: agent.working_since,
            pending_permissions: agent.pending_permissions.iter().map(|request| self.permission(request)).collect(),
            pending_questions: agent.pending_questions.iter().map(|request| self.question(request)).collect(),
            context_window: agent.context_window.map(|old| ContextWindow { used: old.used, size: old.size }),
            mode: agent.mode.as_deref().and_then(identifier),
            modes: Vec::new(),
            reported_cost: agent.reported_cost.as_ref().and_then(reported_cost),
            message_count: agent.message_count,
            tool_call_count: agent.tool_call_count,
            usage: usage(&agent.usage),
            total_usage: usage(&agent.total_usage),
            unrecorded_usage: agent.unrecorded_usage.map(tokens),
            files_modified: Vec::new(),
            launches: agent.launches.iter().map(|launch| self.launch(launch)).collect(),
            subtree: Subtree {
                agents: agent.subtree.agents,
                working: agent.subtree.working,
                wake_pending: agent.subtree.wake_pending,
                needs_input: self.names.agents(&agent.subtree.needs_input),
            },
            blocks: agent.blocks.as_ref().map(|blocks| blocks.iter().map(|block| self.block(block)).collect()),
        }
    }

    fn launch(&mut self, launch: &ChildlessLaunch) -> ChildlessLaunch {
        let agent_type = self.names.agent_type(launch.agent_type.as_deref());
        ChildlessLaunch {
            tool_call_id: self.names.call(&launch.tool_call_id),
            order: launch.order,
            title: agent_type.clone().unwrap_or_else(|| self.catalog.badge(AgentKind::Subagent).to_owned()),
            agent_type,
            description: None,
            detail: self.detail(&launch.detail),
        }
    }

    fn detail(&self, detail: &Detail) -> Detail {
        // This is the one label that does not follow from the reason.
        let completed = self.catalog.get("detail.completed");
        let label = if detail.label == completed {
            completed.to_owned()
        } else {
            Detail::new(detail.reason, &self.catalog).label
        };
        Detail { enabled: detail.enabled, reason: detail.reason, label }
    }

    fn request(&mut self, request: &ExportedRequest) -> ExportedRequest {
        ExportedRequest {
            id: self.names.request(&request.id),
            agent_id: self.names.agent(&request.agent_id),
            model: request.model.clone(),
            at: request.at,
            tokens: tokens(request.tokens),
            exact: request.exact,
            cost: request.cost,
        }
    }
}

fn turn(turn: &Turn) -> Turn {
    Turn { started_at: turn.started_at, ended_at: turn.ended_at, status: turn.status }
}

fn tokens(Tokens { input, cache_write, cache_read, output, api_calls }: Tokens) -> Tokens {
    Tokens { input, cache_write, cache_read, output, api_calls }
}

fn usage(usage: &Usage) -> Usage {
    let cost = &usage.cost;
    Usage {
        tokens: tokens(usage.tokens),
        certainty: usage.certainty,
        by_model: usage.by_model.clone(),
        cost: Cost { usd: cost.usd, certainty: cost.certainty, unpriced: cost.unpriced.clone() },
    }
}

fn reported_cost(cost: &ReportedCost) -> Option<ReportedCost> {
    let is_currency_code = cost.currency.len() == 3 && cost.currency.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_currency_code.then(|| ReportedCost { amount: cost.amount, currency: cost.currency.clone() })
}

fn diagnostic(diagnostic: &Diagnostic) -> Diagnostic {
    let message = "a part of the session could not be read".to_owned();
    Diagnostic { kind: diagnostic.kind, message, file: None, line: diagnostic.line, count: diagnostic.count }
}
