//! `Hit`: one block that has the text, and the search for such blocks in a session that has been read.

use std::borrow::Cow;
use std::ops::Range;

use offshoot_sdk::decode::remove_escapes;
use offshoot_sdk::{Agent, AgentId, AgentKind, Block, Session, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Query;
use super::texts::Texts;

/// How many characters a snippet has before and after its match. Together they fill about two lines.
const CHARS_BEFORE: usize = 60;
const CHARS_AFTER: usize = 100;

/// A block that has the text. A block that has it several times is one hit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hit {
    /// The id by which the session can be opened. `HARNESS:ID` is unique even if two harnesses use the id.
    pub session_id: String,
    /// The harness's name.
    pub harness: String,
    /// The session's working folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The session's title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_title: Option<String>,
    /// The id of the agent whose conversation has the block.
    pub agent_id: AgentId,
    /// That agent's kind.
    pub agent_kind: AgentKind,
    /// The title of a child, or the localized word for the root.
    pub agent_title: String,
    /// The block's position among the agent's blocks, starting at 0.
    pub index: usize,
    /// What kind of text matched.
    pub kind: HitKind,
    /// The tool's name, if the block is a tool call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_name: Option<String>,
    /// When the block started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// Whether the block is a copy from another conversation, as in a fork.
    pub inherited: bool,
    /// Untrusted text around the block's first match, without colour codes. It has `…` where it was cut.
    pub snippet: String,
    /// How many Unicode code points of the snippet come before the match.
    pub match_start: usize,
    /// How many Unicode code points of the snippet come before the end of the match.
    pub match_end: usize,
}

/// The kind of text in which a search found its match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum HitKind {
    /// A prompt.
    Prompt,
    /// A reply.
    Reply,
    /// The agent's reasoning.
    Thought,
    /// A value in a tool call's input, or a change to a file.
    ToolInput,
    /// A tool call's output.
    ToolOutput,
    /// The report of a child that has no hit of its own, as when its transcript is gone. The block is its launch.
    Report,
    /// A step of a plan.
    Plan,
    /// A question to the user, a request for permission, or the answer.
    Question,
    /// A message from the harness.
    Notice,
    /// An error that the harness reports.
    Error,
    /// A kind that a later release added.
    #[serde(other)]
    Unknown,
}

impl Hit {
    /// The snippet in three parts: before the match, the match, and after it.
    pub fn snippet_parts(&self) -> [&str; 3] {
        let (before, rest) = split_after_chars(&self.snippet, self.match_start);
        let (matched, after) = split_after_chars(rest, self.match_end.saturating_sub(self.match_start));
        [before, matched, after]
    }
}

/// The first match in one block.
struct BlockMatch {
    kind: HitKind,
    snippet: String,
    /// The match's place in the snippet, in characters.
    range: Range<usize>,
}

impl Query {
    /// The hits in a session that has been read, agent by agent. Read it with
    /// [`Scope::full`](offshoot_sdk::Scope::full), or tools' input and long output are missed.
    pub fn hits_in(&self, session: &Session) -> Vec<Hit> {
        let mut hits = Vec::new();
        for (_, agent) in session.walk() {
            for (index, block) in agent.blocks().iter().enumerate() {
                let Some(found) = self.in_block(block).or_else(|| self.in_reports(block, session)) else { continue };
                hits.push(Hit {
                    session_id: session.id.clone(),
                    harness: session.harness.clone(),
                    project: session.cwd.clone(),
                    session_title: session.title.clone(),
                    agent_id: agent.id.clone(),
                    agent_kind: agent.kind,
                    agent_title: title_of(agent),
                    index,
                    kind: found.kind,
                    tool_name: block.tool().and_then(|tool| tool.name.clone()),
                    at: block.at,
                    inherited: block.inherited,
                    snippet: found.snippet,
                    match_start: found.range.start,
                    match_end: found.range.end,
                });
            }
        }
        hits
    }

    fn in_block(&self, block: &Block) -> Option<BlockMatch> {
        Texts::of(block).0.into_iter().find_map(|(kind, text)| self.in_text(kind, text))
    }

    /// Looks through the reports of the children that this block launched. A report is normally also a block of the
    /// child, and is then left to that block.
    fn in_reports(&self, block: &Block, session: &Session) -> Option<BlockMatch> {
        block.tool()?.child_ids.iter().filter_map(|id| session.agent(id)).find_map(|child| {
            let found = self.in_text(HitKind::Report, child.report.as_ref()?.into())?;
            child.blocks().iter().rev().all(|block| self.in_block(block).is_none()).then_some(found)
        })
    }

    fn in_text(&self, kind: HitKind, mut text: Cow<'_, str>) -> Option<BlockMatch> {
        if text.contains('\x1b') || text.contains('\u{9b}') {
            remove_escapes(text.to_mut());
        }
        let found = self.find(&text)?;
        let start = text[..found.start].char_indices().nth_back(CHARS_BEFORE - 1).map_or(0, |(start, _)| start);
        let (after, left_out) = split_after_chars(&text[found.end..], CHARS_AFTER);
        let before = format!("{}{}", if start > 0 { "…" } else { "" }, &text[start..found.start]);
        let matched = &text[found];
        let match_start = before.chars().count();
        Some(BlockMatch {
            kind,
            snippet: format!("{before}{matched}{after}{}", if left_out.is_empty() { "" } else { "…" }),
            range: match_start..match_start + matched.chars().count(),
        })
    }
}

/// The root's own title is the start of its prompt, which would only repeat the session's title.
pub(super) fn title_of(agent: &Agent) -> String {
    if agent.kind == AgentKind::Root { agent.badge.clone() } else { agent.title.clone() }
}

fn split_after_chars(text: &str, count: usize) -> (&str, &str) {
    text.split_at(text.char_indices().nth(count).map_or(text.len(), |(end, _)| end))
}
