//! What the client has been told. Fingerprints stand for the values, which are only ever compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use offshoot_sdk::{Agent, AgentId, Block, Body, Session, ToolCallId};

#[derive(Debug)]
pub(super) struct Sent {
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
    pub facts: Seen,
    pub state: Seen,
    pub messages: u64,
    pub texts: BTreeMap<usize, SentText>,
    pub plans: HashMap<usize, Seen>,
    /// Indexes into [`Sent::calls`], as are the next two.
    pub calls: HashMap<ToolCallId, usize>,
    /// The call that its updates are tagged with in the flat form.
    pub tag: Option<usize>,
    /// The call that was made up for that, if it has no launch to itself.
    pub stand_in: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct SentCall {
    pub id: String,
    /// Its place in its agent's blocks.
    pub place: usize,
    /// Empty until the call has been introduced.
    pub fields: HashMap<String, Seen>,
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
    pub fingerprint: u64,
}

/// The last value that was sent for something.
#[derive(Debug, Default)]
pub(super) struct Seen(Option<u64>);

impl Seen {
    /// Remembers the value, and returns whether it is news.
    pub fn update(&mut self, value: impl Hash) -> bool {
        let now = Some(fingerprint(value));
        std::mem::replace(&mut self.0, now) != now
    }
}

impl Sent {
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
    pub fn realign(&mut self, before: Option<&Session>, session: &Session) {
        if let Some(root) = before.and_then(|before| self.agents.remove(&before.root().id)) {
            self.agents.insert(session.root().id.clone(), root);
        }
        for agent in &session.agents {
            let known = std::iter::once(&agent.id).chain(&agent.aliases).find_map(|id| self.agents.remove(id));
            let mut sent = known.unwrap_or_default();
            sent.realign(agent);
            self.agents.insert(agent.id.clone(), sent);
        }
    }

    pub fn forget_introductions(&mut self) {
        self.calls.iter_mut().for_each(|call| (call.fields, call.ready) = Default::default());
        for agent in self.agents.values_mut() {
            (agent.announced_on, agent.facts, agent.state) = Default::default();
            agent.skipped = true;
        }
    }
}

impl SentAgent {
    fn realign(&mut self, agent: &Agent) {
        (self.changed, self.changed_blocks) = (true, (0..agent.blocks().len()).collect());
        let mut earlier = std::mem::take(&mut self.texts);
        let mut places: HashMap<u64, Vec<usize>> = HashMap::new();
        earlier.iter().rev().for_each(|(place, text)| places.entry(text.fingerprint).or_default().push(*place));
        for (place, block) in agent.blocks().iter().enumerate() {
            let same = block.text().and_then(|text| places.get_mut(&text_fingerprint(block, text))?.pop());
            self.texts.extend(same.and_then(|old| earlier.remove(&old)).map(|text| (place, text)));
        }
        // What is left is the same block only if it stayed in its place and grew.
        for (place, text) in earlier {
            if agent.blocks().get(place).and_then(|block| text.rest_of(block)).is_some() {
                self.texts.entry(place).or_insert(text);
            }
        }
    }
}

impl SentText {
    /// What the block has after the text that was sent, if it still begins with that.
    pub fn rest_of<'a>(&self, block: &'a Block) -> Option<&'a str> {
        let (start, rest) = block.text()?.split_at_checked(self.length)?;
        (text_fingerprint(block, start) == self.fingerprint).then_some(rest)
    }
}

pub(super) fn text_fingerprint(block: &Block, text: &str) -> u64 {
    fingerprint((std::mem::discriminant::<Body>(&block.body), text))
}

fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
