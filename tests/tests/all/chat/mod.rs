//! Tests of what a chat frontend relies on: a live source and the files together, waits, turns, and small patches.

mod arbitrary;
mod merge;
mod patches;
mod turns;
mod waits;

use offshoot_sdk::event::{TextUpdate, ToolUpdate};
use offshoot_sdk::{
    Agent, Body, Change, Event, EventKind, Patch, PatchVersion, Reducer, Scope, Session, Source, ToolStatus,
};
use serde_json::json;

use crate::support::at;

fn file(second: u64, kind: impl Into<EventKind>) -> Event {
    Event::new("root", kind).at(at(second))
}

fn live(second: u64, kind: impl Into<EventKind>) -> Event {
    file(second, kind).source(Source::Acp)
}

fn hook(second: u64, kind: impl Into<EventKind>) -> Event {
    file(second, kind).source(Source::Hook)
}

fn user(text: &str) -> TextUpdate {
    TextUpdate::user(text)
}

fn reply(text: &str) -> TextUpdate {
    TextUpdate::assistant(text)
}

fn chunk(text: &str) -> TextUpdate {
    reply(text).chunk(true)
}

fn call(id: &str) -> ToolUpdate {
    ToolUpdate::new(id).name("Bash").title(format!("Bash: {id}")).status(ToolStatus::InProgress)
}

fn result(id: &str) -> ToolUpdate {
    ToolUpdate::new(id).status(ToolStatus::Completed)
}

/// An agent's blocks in one line, such as `>prompt | reply | [call] | ?permission`.
fn conversation(agent: &Agent) -> String {
    let words = agent.blocks().iter().map(|block| match &block.body {
        Body::User(body) => format!(">{}", body.text),
        Body::Thought(body) => format!("({})", body.text),
        Body::Notice(body) | Body::Error(body) => format!("!{}", body.text),
        Body::Tool(tool) => format!("[{}]", tool.tool_call_id),
        Body::Permission(request) => format!("?{}", request.request_id),
        Body::Question(request) => format!("??{}", request.request_id),
        Body::Plan(_) => "plan".to_owned(),
        _ => block.text().unwrap().to_owned(),
    });
    words.collect::<Vec<_>>().join(" | ")
}

/// A reducer with a client of each patch version. After each drain, it checks that both clients have the reducer's
/// session, and that every patch changed something.
struct Chat {
    reducer: Reducer,
    clients: [Session; 2],
}

impl Chat {
    fn new() -> Self {
        Self::with_scope(Scope::full())
    }

    fn with_scope(scope: Scope) -> Self {
        Self::with_reducer(Reducer::with_scope(scope))
    }

    fn with_reducer(reducer: Reducer) -> Self {
        let mut reducer = reducer.patch_version(PatchVersion::V2);
        reducer.drain();
        Self { clients: [reducer.session(), reducer.session()], reducer }
    }

    /// Applies the events, and returns the patches of version 2.
    #[track_caller]
    fn send(&mut self, events: impl IntoIterator<Item = Event>) -> Vec<Patch> {
        self.reducer.extend(events);
        let patches = self.reducer.drain();
        for patch in &patches {
            let old_form = self.reducer.expand(&patch.change).unwrap_or_else(|| patch.change.clone());
            for (client, patch) in self.clients.iter_mut().zip([Patch::new(patch.seq, old_form), patch.clone()]) {
                let before = client.clone();
                client.apply(serde_json::from_value(json!(patch)).unwrap()).unwrap();
                assert!(*client != before || matches!(patch.change, Change::Snapshot { .. }), "no change: {patch:?}");
            }
        }
        let session = self.reducer.session();
        assert_eq!(self.clients[0], session);
        assert_eq!(self.clients[1], session);
        patches
    }

    fn root(&self) -> &Agent {
        self.clients[1].root()
    }
}

/// The session of some sources, after checking that it is the same whether they are read one after the other, in either
/// order, or by turns.
#[track_caller]
fn merged(sources: &[&[Event]]) -> Session {
    let forwards = sources.concat();
    let backwards: Vec<_> = sources.iter().rev().flat_map(|source| source.iter().cloned()).collect();
    let by_turns = (0..forwards.len()).flat_map(|index| sources.iter().filter_map(move |source| source.get(index)));
    let mut whole = Reducer::new();
    whole.extend(forwards.clone());
    let whole = whole.into_session();
    for order in [forwards.clone(), backwards, by_turns.cloned().collect()] {
        let mut chat = Chat::new();
        for event in order {
            chat.send([event]);
        }
        assert_eq!(conversation(chat.root()), conversation(whole.root()));
        assert_eq!(chat.clients[1], whole);
    }
    whole
}
