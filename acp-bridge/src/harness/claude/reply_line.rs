//! [`ReplyLine`]: one line of a reply, with the counts and hashes by which it is compared with other lines.

use offshoot_sdk::Tokens;
use offshoot_sdk::decode::Lazy;

use super::any_shape::AnyShape;
use super::records::{Block, Message, Usage, id_hash};
use crate::harness::kit::fast_hash;

/// One line of a reply, from a transcript or from headless output.
pub(super) struct ReplyLine<'r, 'a> {
    pub message: &'r Message<'a>,
    pub facts: &'r ReplyFacts,
    /// The id from the HTTP response, which relays often leave out.
    pub http_id: Lazy<'a>,
    pub timestamp: Lazy<'a>,
    pub uuid: Lazy<'a>,
    /// The model of an advisor whose iterations do not name it.
    pub advisor_model: Lazy<'a>,
    /// The request's cost in dollars, if the line states it.
    pub cost: Lazy<'a>,
}

/// The properties of a line that are needed several times, and so are computed once.
#[derive(Debug)]
pub(crate) struct ReplyFacts {
    /// The hashes of the reply's id, of its model, and of the line's stamp and first block.
    pub id: Option<u64>,
    pub model: Option<u64>,
    pub stamp: u64,
    pub first_block: u64,
    /// Whether the id ends in so many random characters that another reply is unlikely to have it.
    pub has_random_id: bool,
    /// `None` if the line has no `usage`.
    pub tokens: Option<Tokens>,
    /// The tokens of the request's input, including the cached ones, and those of its output.
    pub input: u64,
    pub output: u64,
}

impl ReplyFacts {
    pub(super) fn of(message: &Message<'_>, timestamp: Lazy<'_>, uuid: Lazy<'_>) -> Self {
        let tokens = message.usage.object().map(Usage::tokens);
        let counts = tokens.unwrap_or_default();
        Self {
            id: id_hash(message.id),
            model: id_hash(message.model),
            stamp: fast_hash(stamp(timestamp, uuid).as_bytes()),
            first_block: fast_hash(first_block(message).as_bytes()),
            has_random_id: is_random(message.id.json().as_bytes()),
            tokens,
            input: counts.total().saturating_sub(counts.output),
            output: counts.output,
        }
    }

    /// A hash of the reply's id together with the hash of another of its properties.
    pub fn with_id(&self, property: u64) -> u64 {
        self.id.unwrap_or(0).rotate_left(1) ^ property
    }
}

impl ReplyLine<'_, '_> {
    /// What tells this line from others with the same id. A copy may get a new uuid, but it keeps its time.
    pub fn stamp(&self) -> &str {
        stamp(self.timestamp, self.uuid)
    }

    pub fn first_block(&self) -> &str {
        first_block(self.message)
    }
}

fn stamp<'a>(timestamp: Lazy<'a>, uuid: Lazy<'a>) -> &'a str {
    if timestamp.is_some() { timestamp.json() } else { uuid.json() }
}

fn first_block<'m>(message: &'m Message<'_>) -> &'m str {
    if let AnyShape::Text(text) = &message.content {
        return text;
    }
    let of_block = |block: &'m Block<'_>| {
        [block.text.json(), block.thinking.json(), block.id.json()].into_iter().find(|json| !json.is_empty())
    };
    message.content.list().iter().find_map(of_block).unwrap_or_default()
}

/// Whether the part after the last underscore is long, has many different characters, and has a digit.
fn is_random(id: &[u8]) -> bool {
    let tail = &id[memchr::memrchr(b'_', id).map_or(0, |at| at + 1)..];
    let mut seen = [false; 128];
    let mut new_characters = tail.iter().filter(|&&byte| !std::mem::replace(&mut seen[usize::from(byte % 128)], true));
    tail.len() > 20 && new_characters.nth(8).is_some() && tail.iter().any(u8::is_ascii_digit)
}
