//! `Cursor`: a stored position in all of a session's files, for tools that report what happened since their last run.
//! This file also defines the cursor's text form, which every later release must be able to read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::harness::kit::stable_hash;

/// The body is the session's key, three words for each file, and a checksum. A file's [`EndMark`] is written as if it
/// were another file, under its [`mark_key`]. Release 0.1 has no marks, and passes such an entry on unchanged.
const WITH_POSITIONS: &str = "v1";
/// After the session's key, the body also has the number of ids, and the ids. Only a cursor that has ids is written in
/// this version, so that release 0.1 can read all others.
const WITH_IDS: &str = "v2";

/// How far a session's tokens and files have been counted. Store the cursor's text, `parse` it later, and give it to
/// [`SessionFile::checkpoint`](crate::SessionFile::checkpoint) or [`Reader::since`](crate::Reader::since).
///
/// The text is opaque, and every later release reads it. A cursor stays valid when the files are archived or
/// compressed.
#[doc(alias = "offset")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Cursor {
    pub(crate) session: u64,
    /// The position in each file, by its [`file_key`].
    pub(crate) positions: BTreeMap<u64, FilePosition>,
    /// The hashes of the records that were counted, in a store that has no positions.
    pub(crate) ids: BTreeSet<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FilePosition {
    pub offset: u64,
    /// A hash of the first record. It differs when the file was replaced, and stays the same when the file has grown.
    pub first_record: u64,
    /// `None` in a cursor of release 0.1, and if `offset` is the number of a record.
    pub mark: Option<EndMark>,
}

/// A hash of the last bytes before an offset. It differs if the file was cut there, even after it has grown again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EndMark {
    pub offset: u64,
    pub hash: u64,
}

fn mark_key(file: u64) -> u64 {
    stable_hash(&file.to_le_bytes())
}

/// A hash of the file's name without `.zst`. Archiving and compression do not change it.
pub(crate) fn file_key(path: &Path) -> u64 {
    stable_hash(path.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".zst").as_bytes())
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut positions = Vec::new();
        for (&file, position) in &self.positions {
            positions.extend([file, position.offset, position.first_record]);
            if let Some(mark) = position.mark {
                positions.extend([mark_key(file), mark.offset, mark.hash]);
            }
        }
        let (version, id_count) =
            if self.ids.is_empty() { (WITH_POSITIONS, None) } else { (WITH_IDS, Some(self.ids.len() as u64)) };
        let words = [self.session].into_iter().chain(id_count).chain(self.ids.iter().copied()).chain(positions);
        let mut bytes: Vec<u8> = words.flat_map(u64::to_le_bytes).collect();
        bytes.extend(stable_hash(&bytes).to_le_bytes());
        write!(f, "{version}.{}", BASE64_URL_SAFE_NO_PAD.encode(bytes))
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let malformed = || Error::Cursor { problem: "is not one that Offshoot gave out, or it was cut short" };
        let (version, body) = text.trim_start_matches('\u{feff}').trim().split_once('.').ok_or_else(malformed)?;
        if ![WITH_POSITIONS, WITH_IDS].contains(&version) {
            let later = version.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
            return Err(if later {
                Error::Cursor { problem: "comes from a later release of Offshoot" }
            } else {
                malformed()
            });
        }
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(body).map_err(|_| malformed())?;
        let (bytes, _) = bytes
            .split_last_chunk()
            .filter(|(bytes, sum)| stable_hash(bytes).to_le_bytes() == **sum)
            .ok_or_else(malformed)?;
        let words: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let (&session, rest) = words.split_first().ok_or_else(malformed)?;
        let split_ids =
            || rest.split_first().and_then(|(count, rest)| rest.split_at_checked((*count).try_into().ok()?));
        let (ids, positions) = if version == WITH_IDS { split_ids().ok_or_else(malformed)? } else { (&[][..], rest) };
        Ok(Self { session, positions: parse_positions(positions), ids: ids.iter().copied().collect() })
    }
}

fn parse_positions(words: &[u64]) -> BTreeMap<u64, FilePosition> {
    let entries: BTreeMap<_, _> =
        words.as_chunks().0.iter().map(|&[key, offset, hash]| (key, (offset, hash))).collect();
    let mark_keys: BTreeSet<_> = entries.keys().map(|&key| mark_key(key)).collect();
    let mut positions = BTreeMap::new();
    for (&file, &(offset, first_record)) in entries.iter().filter(|(key, _)| !mark_keys.contains(key)) {
        let mark = entries.get(&mark_key(file)).map(|&(offset, hash)| EndMark { offset, hash });
        positions.insert(file, FilePosition { offset, first_record, mark });
    }
    positions
}

impl From<Cursor> for String {
    fn from(cursor: Cursor) -> Self {
        cursor.to_string()
    }
}

impl TryFrom<String> for Cursor {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
