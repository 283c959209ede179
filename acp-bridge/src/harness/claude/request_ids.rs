//! Decides which request to a model each line of a reply belongs to.
//!
//! Claude Code writes one line for each block of a reply, and all of them have the reply's `message.id`. Anthropic
//! never uses an id twice, but a relay or gateway may give the same one to many replies. So an id that does not look
//! random gets a suffix, which is the same in every copy of the reply and differs between requests.

use foldhash::{HashMap, HashSet};
use offshoot_sdk::decode::Lazy;

use super::any_shape::AnyShape;
use super::records::{Message, Usage, id_hash};
use crate::harness::kit::{fast_hash, stable_hash};

/// One line of a reply, from a transcript or from headless output.
pub(super) struct ReplyLine<'r, 'a> {
    pub message: &'r Message<'a>,
    /// The id from the HTTP response, which relays often leave out.
    pub http_id: Lazy<'a>,
    pub timestamp: Lazy<'a>,
    pub uuid: Lazy<'a>,
}

impl ReplyLine<'_, '_> {
    /// Whether the id ends in so many random characters that no other reply will have it.
    fn has_random_id(&self) -> bool {
        let tail = self.message.id.json().rsplit('_').next().unwrap_or_default().as_bytes();
        let characters = tail.iter().fold(0u128, |seen, byte| seen | 1 << (byte % 128));
        tail.len() > 20 && characters.count_ones() > 8 && tail.iter().any(u8::is_ascii_digit)
    }

    /// What tells this line from others with the same id. A copy may get a new uuid, but it keeps its time.
    fn stamp(&self) -> &str {
        if self.timestamp.is_some() { self.timestamp.json() } else { self.uuid.json() }
    }

    fn first_block(&self) -> &str {
        let AnyShape::Text(text) = &self.message.content else {
            let fields = self.message.content.list().iter().flat_map(|block| [block.text, block.thinking, block.id]);
            return fields.map(Lazy::json).find(|json| !json.is_empty()).unwrap_or_default();
        };
        text
    }

    /// The tokens of the request's input, including the cached ones, and those of its output.
    fn counts(&self) -> (u64, u64) {
        let tokens = self.message.usage.object().map(Usage::tokens).unwrap_or_default();
        (tokens.total().saturating_sub(tokens.output), tokens.output)
    }

    /// A hash of the reply's id together with another of its properties.
    fn hash_with(&self, property: &[u8]) -> u64 {
        fast_hash(self.message.id.json().as_bytes()).rotate_left(1) ^ fast_hash(property)
    }
}

/// The requests of one agent.
#[derive(Default)]
pub(super) struct RequestIds {
    /// The latest request that had each hashed id.
    latest: HashMap<u64, Request>,
    /// The suffix of each line that has one, so that a line which is written twice belongs to the same request.
    suffixes: HashMap<u64, u64>,
    /// How many turns and how many `user` records the agent has had.
    turns: u32,
    user_records: u32,
    /// Whether two of the agent's requests had the same id.
    pub has_reuse: bool,
}

/// What the latest line of a request said.
#[derive(Clone, Copy)]
struct Request {
    suffix: Option<u64>,
    http_id: Option<u64>,
    model: Option<u64>,
    stop_reason: Option<u64>,
    input: u64,
    turns: u32,
    user_records: u32,
}

impl RequestIds {
    pub fn on_turn(&mut self) {
        self.turns = self.turns.wrapping_add(1);
    }

    pub fn on_user_record(&mut self) {
        self.user_records = self.user_records.wrapping_add(1);
    }

    /// Whether the agent has ids that may be reused. Only then must the caller report every turn and `user` record.
    pub fn needs_user_records(&self) -> bool {
        !self.suffixes.is_empty()
    }

    /// Returns the suffix that makes the line's `message.id` unique, if it needs one. `is_reuse_known` says that the
    /// session's provider has been seen to reuse ids.
    pub fn suffix(&mut self, line: &ReplyLine<'_, '_>, is_reuse_known: bool) -> Option<u64> {
        let id = id_hash(line.message.id)?;
        let is_trusted = !is_reuse_known && !self.has_reuse && line.has_random_id();
        if !is_trusted
            && !line.stamp().is_empty()
            && let Some(&suffix) = self.suffixes.get(&line.hash_with(line.stamp().as_bytes()))
        {
            return Some(suffix);
        }
        let mut request = Request {
            suffix: None,
            http_id: id_hash(line.http_id),
            model: id_hash(line.message.model),
            stop_reason: id_hash(line.message.stop_reason),
            input: line.counts().0,
            turns: self.turns,
            user_records: self.user_records,
        };
        request.suffix = match self.latest.get(&id) {
            Some(earlier) if !request.follows(earlier, is_trusted) => earlier.suffix,
            None if is_trusted => None,
            earlier => {
                self.has_reuse |= earlier.is_some();
                Some(new_suffix(line, is_reuse_known || self.has_reuse))
            }
        };
        self.latest.insert(id, request);
        self.suffixes.insert(line.hash_with(line.stamp().as_bytes()), request.suffix?);
        request.suffix
    }
}

/// Hashes what a request's first line has in common with its copies in other sessions.
///
/// Two requests can have the same answer and the same counts. So the line's time is included too, unless the id has
/// Anthropic's prefix and nothing suggests that it is reused.
fn new_suffix(line: &ReplyLine<'_, '_>, is_reused: bool) -> u64 {
    let may_be_reused = is_reused || !line.message.id.json().starts_with("\"msg");
    let stamp = if may_be_reused { line.stamp() } else { "" };
    stable_hash(format!("{} {} {stamp} {}", line.counts().0, line.http_id.json(), line.first_block()).as_bytes())
}

impl Request {
    /// Whether this line begins a new request, although the `earlier` line has the same id.
    ///
    /// A new request comes after a prompt or a tool's result. But a result can also stand between two lines of one
    /// reply, because tools start while the model still writes. The input's size then decides, since it grows with each
    /// request. It proves nothing if one line is only from the start of the stream, or if the model has changed.
    fn follows(&self, earlier: &Self, is_trusted: bool) -> bool {
        let input_differs = self.input != earlier.input && self.input.min(earlier.input) > 0;
        let input_differs = input_differs && self.model == earlier.model;
        let same_http_id = self.http_id.zip(earlier.http_id).map(|(own, other)| own == other);
        let both_final = self.stop_reason.is_some() && earlier.stop_reason.is_some();
        if is_trusted {
            input_differs && (both_final || same_http_id == Some(false))
        } else if (self.turns, self.user_records) == (earlier.turns, earlier.user_records) {
            input_differs && same_http_id == Some(false)
        } else if same_http_id == Some(false) {
            true
        } else if self.turns != earlier.turns {
            input_differs || same_http_id.is_none()
        } else if both_final {
            input_differs || self.stop_reason != earlier.stop_reason
        } else {
            input_differs && self.stop_reason.is_none()
        }
    }
}

/// The replies of the main agent, by which a copy of one is recognized among a child's records.
#[derive(Default)]
pub(super) struct RootReplies {
    hashes: HashSet<u64>,
    /// Whether two of the main agent's requests had the same id.
    pub has_reuse: bool,
    /// Whether a line was taken for a copy on the assumption that ids are not reused.
    pub has_assumed_copy: bool,
}

impl RootReplies {
    pub fn insert(&mut self, line: &ReplyLine<'_, '_>) {
        if !self.has_reuse && line.has_random_id() {
            return self.hashes.extend(id_hash(line.message.id));
        }
        self.hashes.insert(line.hash_with(line.stamp().as_bytes()));
        self.hashes.extend(likenesses(line).into_iter().flatten());
    }

    /// Whether the line copies one of the replies. Its `requestId` plays no part, because a copy may get a new one.
    pub fn has_original_of(&mut self, line: &ReplyLine<'_, '_>) -> bool {
        if !line.message.id.is_some() {
            return false;
        }
        if self.hashes.contains(&line.hash_with(line.stamp().as_bytes())) {
            return true;
        }
        let is_copy = !self.has_reuse && likenesses(line).iter().flatten().any(|hash| self.hashes.contains(hash));
        self.has_assumed_copy |= is_copy;
        is_copy
    }
}

/// The hashes of which a copy with another time shares at least one. A random id is enough. Any other must come with
/// the same content or the same counts.
fn likenesses(line: &ReplyLine<'_, '_>) -> [Option<u64>; 2] {
    if line.has_random_id() {
        return [id_hash(line.message.id), None];
    }
    let (input, output) = line.counts();
    let counts = line.hash_with(format!("{input} {output}").as_bytes());
    [Some(line.hash_with(line.first_block().as_bytes())), (input > 0).then_some(counts)]
}
