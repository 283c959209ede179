//! What the client has been told. Fingerprints stand for the values, which are only ever compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use offshoot_sdk::{Agent, AgentId, Block, Body, Session, ToolCallId};

#[derive(Debug)]
pub(super) struct SentState {
    pub session_id: AgentId,
    pub agents: HashMap<AgentId, SentAgent>,
    pub calls: Vec<SentCall>,
    flat_call_ids: HashSet<String>,
}

#[derive(Debug, Default)]
pub(super) struct SentAgent {
    /// The id that the client knows it by, which outlives a change of its own.
    pub id: Option<AgentId>,
    pub changed: bool,
    pub changed_blocks: BTreeSet<usize>,
    /// The session that announced it, where it must stay.
    pub announced_on: Option<AgentId>,
    /// Its past was skipped, so it is introduced as it is now.
    pub skipped: bool,
    pub metadata: LastSent,
    pub state: LastSent,
    pub message_count: u64,
    pub texts: BTreeMap<usize, SentText>,
    pub plans: HashMap<usize, LastSent>,
    /// Indexes into [`SentState::calls`], as are the next two.
    pub calls: HashMap<ToolCallId, usize>,
    /// The call that its updates are tagged with in the flat form.
    pub parent_call: Option<usize>,
    /// The call that was made up for that, if it has no launch to itself.
    pub synthetic_launch: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct SentCall {
    pub id: String,
    /// Its place in its agent's blocks.
    pub block_index: usize,
    /// Empty until the call has been introduced.
    pub fields: HashMap<String, LastSent>,
    pub ready: bool,
    /// The child that it stands for in the flat form.
    pub child: Option<AgentId>,
}

#[derive(Debug)]
pub(super) struct SentText {
    /// Names the block.
    pub number: u64,
    /// Names the message that shows it, which is another once version 1 had to send it anew.
    pub message: u64,
    pub length: usize,
    pub hash: u64,
}

/// The last value that was sent for something.
#[derive(Debug, Default)]
pub(super) struct LastSent(Option<u64>);

impl LastSent {
    /// Remembers the value, and returns whether it is news.
    pub fn update(&mut self, value: impl Hash) -> bool {
        let now = Some(hash_value(value));
        std::mem::replace(&mut self.0, now) != now
    }
}

impl SentState {
    pub fn new(session_id: AgentId) -> Self {
        Self { session_id, agents: HashMap::new(), calls: Vec::new(), flat_call_ids: HashSet::new() }
    }

    pub fn agent(&mut self, id: &AgentId) -> &mut SentAgent {
        self.agents.entry(id.clone()).or_default()
    }

    /// Adds a call, under its own id unless that must be `unique` and is taken.
    pub fn add_call(&mut self, wanted: &str, unique: bool) -> usize {
        let mut id = wanted.to_owned();
        while unique && !self.flat_call_ids.insert(id.clone()) {
            id = format!("{id}~{}", self.calls.len());
        }
        self.calls.push(SentCall { id, ..SentCall::default() });
        self.calls.len() - 1
    }

    /// Matches what was sent to a new snapshot, in which agents may have other ids and blocks other places.
    pub fn match_snapshot(&mut self, before: Option<&Session>, session: &Session) {
        if let Some(root) = before.and_then(|before| self.agents.remove(&before.root().id)) {
            self.agents.insert(session.root().id.clone(), root);
        }
        for agent in &session.agents {
            let known = std::iter::once(&agent.id).chain(&agent.aliases).find_map(|id| self.agents.remove(id));
            let mut sent = known.unwrap_or_default();
            sent.match_snapshot(agent);
            self.agents.insert(agent.id.clone(), sent);
        }
    }

    pub fn reset_announcements(&mut self) {
        self.calls.iter_mut().for_each(|call| (call.fields, call.ready) = Default::default());
        for agent in self.agents.values_mut() {
            (agent.announced_on, agent.metadata, agent.state) = Default::default();
            agent.skipped = true;
        }
    }
}

impl SentAgent {
    fn match_snapshot(&mut self, agent: &Agent) {
        (self.changed, self.changed_blocks) = (true, (0..agent.blocks().len()).collect());
        let mut earlier = std::mem::take(&mut self.texts);
        let mut indexes_by_hash: HashMap<u64, Vec<usize>> = HashMap::new();
        earlier
            .iter()
            .rev()
            .for_each(|(block_index, text)| indexes_by_hash.entry(text.hash).or_default().push(*block_index));
        for (block_index, block) in agent.blocks().iter().enumerate() {
            let same = block.text().and_then(|text| indexes_by_hash.get_mut(&text_hash(block, text))?.pop());
            self.texts.extend(same.and_then(|old| earlier.remove(&old)).map(|text| (block_index, text)));
        }
        // What is left is the same block only if it stayed in its place and grew.
        for (block_index, text) in earlier {
            if agent.blocks().get(block_index).and_then(|block| text.appended_text(block)).is_some() {
                self.texts.entry(block_index).or_insert(text);
            }
        }
    }
}

impl SentText {
    /// What the block has after the text that was sent, if it still begins with that.
    pub fn appended_text<'a>(&self, block: &'a Block) -> Option<&'a str> {
        let (start, rest) = block.text()?.split_at_checked(self.length)?;
        (text_hash(block, start) == self.hash).then_some(rest)
    }
}

pub(super) fn text_hash(block: &Block, text: &str) -> u64 {
    hash_value((std::mem::discriminant::<Body>(&block.body), text))
}

fn hash_value(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
