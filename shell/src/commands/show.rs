use anyhow::{Result, bail};
use offshoot_sdk::{Agent, AgentId, AgentKind, Scope, Session, Timestamp};

use crate::context::{Context, Target, clock, leave_to_exit, print_json};
use crate::render::conversation::Conversation;
use crate::render::line::Line;
use crate::render::{self, Page, summary};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// Show this agent's conversation: its id, an alias, or a unique part of its id
    #[arg(long, value_name = "ID")]
    agent: Option<String>,

    /// Go on with the conversations of all its descendants
    #[arg(long)]
    nested: bool,

    /// Show long output whole, and inherited history
    #[arg(long, short)]
    verbose: bool,

    /// Leave out the tools' input and output
    #[arg(long)]
    safe: bool,

    /// Show the session as it stood at this time, such as 2026-01-31T09:30:00Z
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,

    /// Print a Session as JSON, with the blocks of all agents or of --agent
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let scope = if args.json || args.verbose { Scope::full() } else { Scope::conversation() };
    let mut reducer = context.reducer(scope.clone(), args.now);
    context.read(&args.target, &mut reducer)?;
    let mut session = if args.json && args.agent.is_none() {
        reducer.into_session()
    } else {
        let tree = reducer.session_in(&Scope::tree());
        let first = args.agent.as_deref().map_or(Ok(tree.root()), |wanted| choose(&tree, wanted))?;
        reducer.session_in(&scope.only(if args.nested { subtree(&tree, first) } else { vec![first.id.clone()] }))
    };
    if args.safe {
        session = session.safe();
    }
    if args.json {
        return print_json(&session).map(|()| leave_to_exit(session));
    }
    let page = Page::of_stdout(&context.catalog, args.now.unwrap_or_else(clock));
    let conversation = Conversation { session: &session, page, verbose: args.verbose };
    let mut sections = Vec::new();
    for agent in session.agents.iter().filter(|agent| agent.blocks.is_some()) {
        let heading =
            if agent.kind == AgentKind::Root { summary::heading(&session, page) } else { conversation.heading(agent) };
        sections.push([heading, conversation.lines(agent)].concat());
    }
    sections.extend(session.teams.iter().filter(|_| args.agent.is_none()).map(|team| summary::team(team, page)));
    render::print(sections.join(&Line::new()))?;
    render::warn(&session.diagnostics, page);
    Ok(())
}

fn choose<'a>(session: &'a Session, wanted: &str) -> Result<&'a Agent> {
    let by_part = || {
        session
            .agents
            .iter()
            .filter(|agent| agent.id.contains(wanted) || agent.name.as_deref() == Some(wanted))
            .collect()
    };
    let fitting: Vec<&Agent> = session.agent(wanted).map_or_else(by_part, |agent| vec![agent]);
    match fitting[..] {
        [] => bail!("the session has no agent `{wanted}`; `offshoot tree` lists their ids"),
        [agent] => match agent.detail.as_ref().filter(|detail| !detail.enabled) {
            Some(detail) => bail!("{} cannot be opened: {}", agent.id, detail.label),
            None => Ok(agent),
        },
        _ => {
            let ids: Vec<_> = fitting.iter().take(20).map(|agent| agent.id.as_str()).collect();
            bail!("`{wanted}` fits {} agents: {}", fitting.len(), ids.join(", "))
        }
    }
}

fn subtree(session: &Session, top: &Agent) -> Vec<AgentId> {
    let mut walk = session.walk().skip_while(|(_, agent)| agent.id != top.id);
    let top_depth = walk.next().map_or(0, |(depth, _)| depth);
    let below = walk.take_while(|(depth, _)| *depth > top_depth).map(|(_, agent)| agent);
    let below = below.filter(|agent| agent.can_open() && agent.kind != AgentKind::Housekeeping);
    [top].into_iter().chain(below).map(|agent| agent.id.clone()).collect()
}
