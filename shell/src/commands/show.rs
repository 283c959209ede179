//! `offshoot show`: prints the conversation of a session's main agent or of a chosen child, as text or as JSON.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context as _, Result, bail};
use offshoot_sdk::{Agent, AgentId, AgentKind, Scope, Session, Timestamp};

use crate::context::{Context, Target, print_json, skip_drop};
use crate::render::conversation::Conversation;
use crate::render::line::Line;
use crate::render::{self, RenderOptions, summary};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// Show this agent's conversation, given its id, a unique part of its id, an alias, its name or its title
    #[arg(long, value_name = "ID")]
    agent: Option<String>,

    /// Show the block at this position whole and marked, with the blocks around it. offshoot search gives the position
    #[arg(long, value_name = "INDEX", conflicts_with_all = ["nested", "json", "attachment"])]
    at: Option<usize>,

    /// The number of blocks to show before and after that of --at
    #[arg(long, short = 'C', value_name = "N", default_value_t = 2, requires = "at")]
    context: usize,

    /// Also show the conversations of the agent's descendants
    #[arg(long)]
    nested: bool,

    /// Show long output in full, and include inherited history
    #[arg(long, short)]
    verbose: bool,

    /// Leave out the tools' output and raw input. Commands, edits and written files stay; to leave out all content, use
    /// offshoot export --no-content
    #[arg(long)]
    safe: bool,

    /// Show the session as it was at this time, such as 2026-01-31T09:30:00Z
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,

    /// Print the session as JSON, with the blocks of all agents or of --agent (see `offshoot schema session`)
    #[arg(long)]
    json: bool,

    /// Write the bytes of the large image or file that has this data id, instead of the conversation
    #[arg(long, value_name = "DATA_ID", conflicts_with_all = ["agent", "nested", "verbose", "safe", "json"])]
    attachment: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    if let Some(data_id) = &args.attachment {
        return write_attachment(context, &args, data_id);
    }
    let scope = if args.json || args.verbose || args.at.is_some() { Scope::full() } else { Scope::conversation() };
    let mut reducer = context.reducer(scope.clone(), args.now);
    context.read(&args.target, &mut reducer)?;
    let now = crate::export::time_shown(&reducer, args.now, &context.catalog)?;
    let mut session = if args.json && args.agent.is_none() {
        reducer.into_session()
    } else {
        let tree = reducer.session_in(&Scope::tree());
        let first = args.agent.as_deref().map_or(Ok(tree.root()), |wanted| find_agent(&tree, wanted))?;
        let shown = if args.nested { subtree(&tree, first) } else { vec![first.id.clone()] };
        reducer.session_in(&scope.only(shown))
    };
    render::warn_if_too_early(&session, args.now, &context.catalog);
    if args.safe {
        session = session.safe();
    }
    if args.json {
        print_json(&session)?;
        skip_drop(session);
        return Ok(());
    }
    let options = RenderOptions::for_stdout(&context.catalog, now);
    let conversation = Conversation { session: &session, options, verbose: args.verbose };
    let mut sections = Vec::new();
    for agent in session.agents.iter().filter(|agent| agent.blocks.is_some()) {
        let heading = if agent.kind == AgentKind::Root {
            summary::heading(&session, options)
        } else {
            conversation.heading(agent)
        };
        let count = agent.blocks().len();
        let lines = match args.at {
            Some(index) if index < count => conversation.excerpt(agent, index, args.context),
            Some(index) => bail!("there is no block {index}: the agent has {count}, which are counted from 0"),
            None => conversation.lines(agent),
        };
        sections.push([heading, lines].concat());
    }
    if args.agent.is_none() && args.at.is_none() {
        sections.extend(session.teams.iter().map(|team| summary::team(team, options)));
    }
    render::print(sections.join(&Line::new()))?;
    render::warn(&session.diagnostics, Some(&args.target.name(&session.id)), options.catalog);
    Ok(())
}

fn write_attachment(context: &Context, args: &Args, data_id: &str) -> Result<()> {
    if io::stdout().is_terminal() {
        bail!("an attachment is binary, so it is not written to a terminal; redirect the output to a file");
    }
    let mut reducer = context.reducer(Scope::conversation(), args.now);
    context.read(&args.target, &mut reducer)?;
    let attachment = reducer.attachment(data_id);
    let attachment = attachment.with_context(|| format!("the session has no attachment `{data_id}`"))?;
    let mut out = io::stdout().lock();
    out.write_all(&crate::attachment::decode(&attachment)?)?;
    Ok(out.flush()?)
}

/// Finds the agent that `--agent` names, and fails unless exactly one matches and it can be opened.
///
/// The first of these rules that matches any agent is used: an exact id or alias; an exact title, name or launching
/// tool call id; a part of an id. For example, `review` selects the agent named `review`, even if another agent has the
/// id `review-2`.
fn find_agent<'a>(session: &'a Session, wanted: &str) -> Result<&'a Agent> {
    let agents_where = |predicate: &dyn Fn(&Agent) -> bool| {
        Some(session.agents.iter().filter(|agent| predicate(agent)).collect::<Vec<_>>())
            .filter(|agents| !agents.is_empty())
    };
    let has_name = |agent: &Agent| {
        agent.title == wanted || [agent.name.as_deref(), agent.tool_call_id.as_deref()].contains(&Some(wanted))
    };
    let matching = session.agent(wanted).map(|agent| vec![agent]);
    let matching =
        matching.or_else(|| agents_where(&has_name)).or_else(|| agents_where(&|agent| agent.id.contains(wanted)));
    let mut launches = session.agents.iter().flat_map(|agent| &agent.launches);
    match matching.as_deref().unwrap_or_default() {
        [] => match launches.find(|launch| launch.tool_call_id == wanted || launch.title == wanted) {
            Some(launch) if launch.detail.enabled => bail!("`{wanted}` cannot be opened: its child was not streamed"),
            Some(launch) => bail!("`{wanted}` cannot be opened: {}", launch.detail.label),
            None => bail!("the session has no agent `{wanted}`; `offshoot tree --json` lists their ids"),
        },
        [agent] => match agent.detail.as_ref().filter(|detail| !detail.enabled) {
            Some(detail) => bail!("{} cannot be opened: {}", agent.id, detail.label),
            None => Ok(agent),
        },
        matching => {
            let ids: Vec<_> = matching.iter().take(20).map(|agent| agent.id.as_str()).collect();
            bail!("`{wanted}` fits {} agents: {}", matching.len(), ids.join(", "))
        }
    }
}

/// Returns the ids of `top` and of its descendants, except housekeeping agents and those that cannot be opened.
fn subtree(session: &Session, top: &Agent) -> Vec<AgentId> {
    let mut walk = session.walk().skip_while(|(_, agent)| agent.id != top.id);
    let top_depth = walk.next().map_or(0, |(depth, _)| depth);
    let below = walk.take_while(|(depth, _)| *depth > top_depth).map(|(_, agent)| agent);
    let below = below.filter(|agent| agent.can_open() && agent.kind != AgentKind::Housekeeping);
    [top].into_iter().chain(below).map(|agent| agent.id.clone()).collect()
}
