//! Decides which request to a model each line of a reply belongs to.
//!
//! Claude Code writes one line for each block of a reply, and all of them have the reply's `message.id`. Anthropic
//! never uses an id twice, but a relay or gateway may give the same one to many replies, however random it looks. So
//! each id gets a suffix, which is the same in every copy of the reply and differs between requests.

use foldhash::HashMap;

use super::records::id_hash;
use super::reply_line::{ReplyFacts, ReplyLine};
use crate::harness::kit::stable_hash;

/// Any odd number with well mixed bits would do. This one comes from the golden ratio.
const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The requests of one agent.
#[derive(Default)]
pub(super) struct RequestIds {
    /// The latest request that had each hashed id.
    latest: HashMap<u64, Request>,
    /// The suffix of each line, so that a line which is written twice belongs to the same request.
    suffixes: HashMap<u64, u64>,
    /// How many turns and how many `user` records the agent has had.
    turns: u32,
    user_records: u32,
    /// The hash of the latest prompt.
    prompt: u64,
    /// Whether two of the agent's requests had the same id.
    pub has_reuse: bool,
    /// Whether two such requests had the same input count too, so that the counts do not tell requests apart.
    has_repeated_input: bool,
    /// Whether two lines were taken for one request although a tool's result stood between them.
    has_joined_across_result: bool,
}

/// What the latest line of a request said.
#[derive(Clone, Copy)]
struct Request {
    suffix: u64,
    /// The hash of the first block of the request's first line.
    first_block: u64,
    http_id: Option<u64>,
    model: Option<u64>,
    stop_reason: Option<u64>,
    input: u64,
    output: u64,
    turns: u32,
    user_records: u32,
}

impl RequestIds {
    pub fn on_turn(&mut self) {
        self.turns = self.turns.wrapping_add(1);
    }

    pub fn on_prompt(&mut self, text: &str) {
        // Like `stable_hash`, this is the same on every machine. It takes eight bytes at once, as prompts are long.
        let (words, rest) = text.as_bytes().as_chunks();
        let mix =
            |hash: u64, word: &[u8; 8]| (hash ^ u64::from_le_bytes(*word)).wrapping_mul(ODD_MULTIPLIER).rotate_left(29);
        self.prompt = words.iter().fold(stable_hash(rest), mix);
    }

    pub fn on_user_record(&mut self) {
        self.user_records = self.user_records.wrapping_add(1);
    }

    /// Whether lines that were counted as one request may have been several.
    pub fn may_hide_requests(&self) -> bool {
        self.has_repeated_input && self.has_joined_across_result
    }

    /// Returns the suffix that makes the line's `message.id` unique, or `None` if it has no id. `is_reuse_known` says
    /// that the session's provider has been seen to reuse ids.
    pub fn suffix(&mut self, line: &ReplyLine<'_, '_>, is_reuse_known: bool) -> Option<u64> {
        let ReplyFacts { id, model, stamp, first_block, has_random_id, input, output, .. } = *line.facts;
        let id = id?;
        let line_key = line.facts.with_id(stamp).wrapping_add(input);
        let known = self.suffixes.get(&line_key).filter(|_| !line.stamp().is_empty());
        if let Some(&suffix) = known {
            return Some(suffix);
        }
        let mut request = Request {
            suffix: 0,
            first_block,
            http_id: id_hash(line.http_id),
            model,
            stop_reason: id_hash(line.message.stop_reason),
            input,
            output,
            turns: self.turns,
            user_records: self.user_records,
        };
        let is_trusted = !is_reuse_known && !self.has_reuse && has_random_id;
        match self.latest.get(&id) {
            Some(earlier) if !request.follows(earlier, is_trusted) => {
                self.has_joined_across_result |= request.user_records != earlier.user_records;
                (request.suffix, request.first_block) = (earlier.suffix, earlier.first_block);
            }
            earlier => {
                self.has_reuse |= earlier.is_some();
                self.has_repeated_input |= earlier.is_some_and(|earlier| earlier.input == input);
                request.suffix = self.new_suffix(line, is_reuse_known || self.has_reuse);
            }
        }
        self.latest.insert(id, request);
        self.suffixes.insert(line_key, request.suffix);
        Some(request.suffix)
    }

    /// Hashes what a request's first line has in common with its copies in other agents and sessions.
    ///
    /// The less the id proves, the more must agree. A random id needs only the same input count. Any other needs the
    /// same content, and the same prompt or, if it does not even have Anthropic's prefix or is reused, the same time.
    fn new_suffix(&self, line: &ReplyLine<'_, '_>, is_reused: bool) -> u64 {
        let input = line.facts.input;
        let hash = |context: &str| {
            stable_hash(format!("{input} {} {context} {}", line.http_id.json(), line.first_block()).as_bytes())
        };
        if is_reused {
            hash(line.stamp())
        } else if line.facts.has_random_id {
            if input > 0 { input } else { stable_hash(line.first_block().as_bytes()) }
        } else if line.message.id.json().starts_with("\"msg") {
            hash(&self.prompt.to_string())
        } else {
            hash(line.stamp())
        }
    }
}

impl Request {
    /// Whether this line begins a new request, although the `earlier` line has the same id.
    ///
    /// A prompt never stands between the lines of one reply, so a line after one is a new request unless it is a copy.
    /// A tool's result can, because tools start while the model still writes. The input's size then decides, since it
    /// grows with each request. It proves nothing if one line is only from the start of the stream, or if the model has
    /// changed.
    fn follows(&self, earlier: &Self, is_trusted: bool) -> bool {
        let same_model = self.model == earlier.model;
        let input_differs = self.input != earlier.input && self.input.min(earlier.input) > 0 && same_model;
        let same_http_id = self.http_id.zip(earlier.http_id).map(|(own, other)| own == other);
        let both_final = self.stop_reason.is_some() && earlier.stop_reason.is_some();
        if self.turns != earlier.turns {
            let is_copy = same_http_id == Some(true) || (is_trusted && self.first_block == earlier.first_block);
            input_differs || !is_copy
        } else if self.user_records == earlier.user_records {
            input_differs && (both_final || same_http_id == Some(false))
        } else if same_http_id == Some(false) && same_model {
            true
        } else if both_final {
            let only_output_differs = self.input.max(earlier.input) == 0 && self.output != earlier.output;
            input_differs || only_output_differs || self.stop_reason != earlier.stop_reason
        } else {
            input_differs && self.stop_reason.is_none()
        }
    }
}
