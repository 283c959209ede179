//! Parses the Markdown of an exported page ahead of time, because the page has neither a host nor a parser.
//!
//! The trees are in the same order as their texts, by which `web/export/markup.js` pairs them again.

use std::borrow::Cow;
use std::collections::HashSet;

use offshoot_sdk::{Block, Body, Session};

use crate::markup::{self, Highlighter, Tree};

/// Returns one entry for each block, which is `None` unless the block has Markdown.
pub fn of_blocks(blocks: &[Block], highlighter: &mut Highlighter) -> Vec<Option<Tree>> {
    blocks.iter().map(|block| markup::parse(&markdown_of(block)?, Some(highlighter))).collect()
}

/// Returns one entry for each agent's report, and then one for each message of each team.
pub fn of_session(session: &Session, highlighter: &mut Highlighter) -> Vec<Option<Tree>> {
    let reports = session.agents.iter().map(|agent| agent.report.as_deref());
    let messages = session.teams.iter().flat_map(|team| &team.messages).map(|message| Some(message.text.as_str()));
    reports.chain(messages).map(|text| markup::parse(text?, Some(highlighter))).collect()
}

/// `markdownOf` in `web/client/src/markup/texts.js` must choose the same text.
fn markdown_of(block: &Block) -> Option<Cow<'_, str>> {
    match &block.body {
        Body::Plan(plan) => plan.markdown.as_deref().map(Cow::from),
        Body::Thought(thought) => Some(Cow::from(&thought.text)),
        Body::Assistant(reply) if reply.attachments.is_empty() => Some(Cow::from(&reply.text)),
        Body::Assistant(reply) => {
            let placeholders: HashSet<_> =
                reply.attachments.iter().filter_map(|each| each.placeholder.as_deref()).collect();
            let lines: Vec<_> = reply.text.split('\n').filter(|line| !placeholders.contains(line)).collect();
            Some(lines.join("\n").into())
        }
        _ => None,
    }
}
