//! Reads one tool call again, for a follower that keeps only the start of long output and no raw input.

use offshoot_sdk::event::Field;
use offshoot_sdk::{AgentId, Block, Event, EventKind, Reducer, Scope};

use super::Follower;
use crate::Reader;
use crate::harness::catch_panic;

impl Follower {
    /// The block of one of an agent's tool calls, with nothing cut and with its raw input and output. `None` if the
    /// agent or the call is unknown.
    ///
    /// This reads the session's files again, without holding up the follower. What neither they nor the kept events of
    /// hooks and proxies hold any more stays cut, and the block says so as any other does.
    pub fn whole_call(&self, agent: &str, call: &str) -> Option<Block> {
        let tree = self.session(&Scope::tree());
        let agent = tree.agent(agent)?;
        let root = agent.parent_id.is_none().then(AgentId::root);
        let scope = Scope::full().only(agent.aliases.iter().cloned().chain([agent.id.clone()]).chain(root));

        let file = self.file();
        let mut sink = OneCall { reducer: Reducer::with_scope(scope.clone()), call };
        if let Some(file) = &file {
            // If the file is gone or a decoder panics, the call may still be among the events.
            drop(catch_panic(|| Reader::new(file, scope).read_to_end(&mut sink)));
        }
        sink.extend(self.shared.with(|state| Vec::from_iter(state.live.pushed().replay(file.is_some()))));

        let whole = find_call(&mut sink.reducer, &agent.id, call);
        let mut block =
            whole.or_else(|| self.shared.with_conversation(|reducer| find_call(reducer, &agent.id, call)))?;
        self.translation.block(&mut block);
        Some(block)
    }
}

/// Searches one page at a time, so that a long conversation is never copied in full.
fn find_call(reducer: &mut Reducer, agent: &str, call: &str) -> Option<Block> {
    const PAGE: usize = offshoot_sdk::limits::MAX_PAGE_BLOCKS;
    let page = |start| reducer.blocks(agent, start..start + PAGE).filter(|(blocks, _)| !blocks.is_empty());
    let mut blocks = (0..).step_by(PAGE).map_while(page).flat_map(|(blocks, _)| blocks);
    blocks.find(|block| block.tool().is_some_and(|tool| tool.tool_call_id == call))
}

/// Feeds a reducer, and leaves out the large content of everything but one call, which would only take memory.
struct OneCall<'a> {
    reducer: Reducer,
    call: &'a str,
}

impl Extend<Event> for OneCall<'_> {
    fn extend<Events: IntoIterator<Item = Event>>(&mut self, events: Events) {
        for mut event in events {
            match &mut event.kind {
                EventKind::Text(update) => update.attachments.clear(),
                EventKind::Tool(update) if update.tool_call_id != self.call => {
                    update.output = Field::Keep;
                    update.preview = Field::Keep;
                    update.attachments = Field::Keep;
                    update.raw_input = Field::Keep;
                    update.raw_output = Field::Keep;
                }
                _ => {}
            }
            self.reducer.apply(event);
        }
    }
}
