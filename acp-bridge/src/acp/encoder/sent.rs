//! Records what the client has already received, so that the encoder sends only differences. Values are stored as
//! hashes, because they are only compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use offshoot_sdk::{Agent, AgentId, Block, Body, Session, ToolCallId, Turn};

#[derive(Debug)]
pub(super) struct SentState {
    pub session_id: AgentId,
    pub agents: HashMap<AgentId, SentAgent>,
    pub calls: Vec<SentCall>,
    /// The tool call ids in use in the flat form, where all agents share one session and ids must not collide.
    flat_call_ids: HashSet<String>,
}

#[derive(Debug, Default)]
pub(super) struct SentAgent {
    /// The id by which the client knows the agent. It stays the same when the agent's own id changes.
    pub id: Option<AgentId>,
    pub changed: bool,
    pub changed_blocks: BTreeSet<usize>,
    /// The session on which the agent was announced. Later updates of its metadata must use the same session.
    pub announced_on: Option<AgentId>,
    /// The agent's history was skipped, so it is announced in its current state.
    pub skipped: bool,
    pub metadata: LastSent,
    pub state: LastSent,
    pub context_window: LastSent,
    pub mode: LastSent,
    pub turns: Vec<Turn>,
    pub message_count: u64,
    pub texts: BTreeMap<usize, SentText>,
    pub plans: HashMap<usize, LastSent>,
    /// Each tool call's index in [`SentState::calls`]. The next two fields are such indexes too.
    pub calls: HashMap<ToolCallId, usize>,
    /// In the flat form, the call whose id the agent's updates carry as `parentToolCallId`.
    pub parent_call: Option<usize>,
    /// In the flat form, a call invented for an agent that has no launch, or whose launch represents another child.
    pub synthetic_launch: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct SentCall {
    pub id: String,
    /// The call's index in its agent's blocks.
    pub block_index: usize,
    /// The last value sent for each field. Empty until the call's first update has been sent.
    pub fields: HashMap<String, LastSent>,
    pub ready: bool,
    /// Whether the call has had a status other than `pending`.
    pub has_started: bool,
    /// In the flat form, the child that this call represents.
    pub child: Option<AgentId>,
}

#[derive(Debug)]
pub(super) struct SentText {
    /// Identifies the block in `_meta.offshoot.block`. It never changes.
    pub number: u64,
    /// The number in the ACP `messageId`. It changes when version 1 must send rewritten text as a new message.
    pub message: u64,
    pub length: usize,
    pub hash: u64,
    /// How many of the block's attachments have been sent.
    pub attachments: usize,
}

/// The hash of the last value that was sent, if any.
#[derive(Debug, Default)]
pub(super) struct LastSent(Option<u64>);

impl LastSent {
    /// Stores the value's hash, and returns whether it differs from the previous one.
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

    /// Adds a call and returns its index. The call gets the id `wanted`. If `unique` is set and that id is taken, a
    /// suffix such as `~7` is added.
    pub fn add_call(&mut self, wanted: &str, unique: bool) -> usize {
        let mut id = wanted.to_owned();
        if unique {
            while self.flat_call_ids.contains(&id) {
                id = format!("{id}~{}", self.calls.len());
            }
            self.flat_call_ids.insert(id.clone());
        }
        self.calls.push(SentCall { id, ..SentCall::default() });
        self.calls.len() - 1
    }

    /// Matches the records to a new snapshot, in which agents may have other ids and blocks may have other indexes. The
    /// old root matches the new root, and any other agent matches by its id or one of its aliases.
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

    /// Marks every agent and call as not yet announced, so that its next change is sent in full.
    pub fn reset_announcements(&mut self) {
        for call in &mut self.calls {
            call.fields = HashMap::new();
            call.ready = false;
        }
        for agent in self.agents.values_mut() {
            agent.announced_on = None;
            agent.metadata = LastSent::default();
            agent.state = LastSent::default();
            agent.context_window = LastSent::default();
            agent.mode = LastSent::default();
            agent.turns = Vec::new();
            agent.skipped = true;
        }
    }
}

impl SentAgent {
    /// Marks all blocks as changed, and matches sent texts to them by content. For example, if a snapshot inserts a
    /// block at the front, the texts after it are recognised at their new indexes and are not sent again.
    fn match_snapshot(&mut self, agent: &Agent) {
        self.changed = true;
        self.changed_blocks = (0..agent.blocks().len()).collect();
        let mut earlier = std::mem::take(&mut self.texts);
        let mut indexes_by_hash: HashMap<u64, Vec<usize>> = HashMap::new();
        for (block_index, text) in earlier.iter().rev() {
            indexes_by_hash.entry(text.hash).or_default().push(*block_index);
        }
        for (block_index, block) in agent.blocks().iter().enumerate() {
            let Some(text) = block.text() else { continue };
            let Some(indexes) = indexes_by_hash.get_mut(&text_hash(block, text)) else { continue };
            let Some(old_index) = indexes.pop() else { continue };
            if let Some(sent) = earlier.remove(&old_index) {
                self.texts.insert(block_index, sent);
            }
        }
        // A text with no exact match is the same block only if it kept its index and text was appended to it.
        for (block_index, text) in earlier {
            if agent.blocks().get(block_index).and_then(|block| text.appended_text(block)).is_some() {
                self.texts.entry(block_index).or_insert(text);
            }
        }
    }
}

impl SentText {
    /// Returns the block's text after the part that was sent, or `None` if the block does not start with that part.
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
