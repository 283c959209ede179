//! `CachedSession`: stands in for the files of a finished session, for as long as they do not change.
//!
//! The tree is cached apart from that of a single read, because a follower's can differ. For example, a follower holds
//! back a half-written line, and does not report a file that may yet appear.

use std::ops::Range;

use offshoot_sdk::{Block, Reducer, Scope, Session};
use serde::{Deserialize, Serialize};

use super::cached_blocks::BlockIndex;
use crate::SessionFile;
use crate::cache::{Conditions, Json, Slot};
use crate::disk::inputs::Inputs;

const KIND: &str = "followed tree";

#[derive(Serialize, Deserialize)]
struct Entry {
    tree: Json<Session>,
    /// Present if the session was read with [`Scope::conversation`].
    blocks: Option<BlockIndex>,
}

#[derive(Debug)]
pub(crate) struct CachedSession {
    file: SessionFile,
    conditions: Conditions,
    blocks: Option<BlockIndex>,
}

impl CachedSession {
    /// The session's entry and its tree, if the cache has them and they still hold.
    pub(super) fn look_up(file: SessionFile) -> Option<(Self, Session)> {
        let (Entry { tree, blocks }, conditions) = Slot::of(&file, KIND)?.get_with_conditions()?;
        Some((Self { file, conditions, blocks }, tree.0))
    }

    /// Stores what `reducer` has just read from `inputs`, if the session is finished.
    pub(super) fn store(file: &SessionFile, reducer: &mut Reducer, inputs: Inputs) {
        let Some(slot) = Slot::of(file, KIND).filter(|_| !inputs.is_volatile) else { return };
        let tree = reducer.session_in(&Scope::tree());
        let has_blocks = *reducer.scope() == Scope::conversation();
        let blocks = has_blocks.then(|| BlockIndex::store(file, &tree, reducer, &inputs));
        slot.put(&Entry { tree: Json(tree), blocks }, inputs);
    }

    /// Whether reading the files now would give the same session. This reads no transcript of the session.
    pub fn is_current(&self) -> bool {
        self.conditions.hold(&self.file, None)
    }

    /// See [`BlockIndex::blocks`].
    pub(super) fn blocks(&self, agent: &str, range: impl FnOnce(usize) -> Range<usize>) -> Option<(Vec<Block>, usize)> {
        self.blocks.as_ref()?.blocks(&self.file, agent, range)
    }
}
