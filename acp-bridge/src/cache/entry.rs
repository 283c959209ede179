//! One stored result: how it is named, what it is stored with, and the check that it still holds.

use std::hash::Hash;
use std::sync::LazyLock;

use offshoot_sdk::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::disk::FileStamp;
use crate::disk::inputs::{self, Input, Inputs, Queries, fingerprint};
use crate::{Home, SessionFile};

/// Differs between any two builds, since another build may decode or price a session differently.
static BUILD: LazyLock<Option<u64>> = LazyLock::new(|| {
    let program = FileStamp::from(&std::env::current_exe().ok()?.metadata().ok()?);
    Some(fingerprint(&(env!("CARGO_PKG_VERSION"), program.length, program.modified, program.identity)))
});

/// The number that names a cache file. It covers the build, the home and its prices, and `subject`.
pub(super) fn file_key(home: &Home, subject: impl Hash) -> Option<u64> {
    Some(fingerprint(&((*BUILD)?, home.dir(), home.prices_fingerprint(), subject)))
}

/// The number that names a session. `None` if the session's results cannot be cached.
pub(super) fn session_key(file: &SessionFile) -> Option<u64> {
    queries_of(file)?;
    // A relative path means another file in another working folder.
    let path = file.path().is_absolute().then_some(file.path().as_os_str())?;
    Some(fingerprint(&(file.harness(), file.id(), path)))
}

fn queries_of(file: &SessionFile) -> Option<&dyn Queries> {
    file.stored_by()?.queries()
}

/// What comes before the result in an entry.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Conditions {
    not_before: Option<i64>,
    inputs: Vec<(Input, u64)>,
}

impl Conditions {
    /// Whether all that the result depended on is still the same.
    ///
    /// `own_fingerprint` is that of the session's own file, if the caller has just looked at that file.
    pub fn hold(&self, file: &SessionFile, own_fingerprint: Option<u64>) -> bool {
        let is_same = |(input, stored): &(Input, u64)| {
            let is_own = matches!(input, Input::File(path) if path.as_os_str() == file.path().as_os_str());
            own_fingerprint.filter(|_| is_own).or_else(|| current_fingerprint(input, file)) == Some(*stored)
        };
        self.not_before.is_none_or(|time| file.home.now().millis() >= time) && self.inputs.iter().all(is_same)
    }
}

/// The bytes to store. `None` if the result must not be stored.
pub(super) fn encode<T: Serialize>(result: &T, inputs: Inputs) -> Option<Vec<u8>> {
    if inputs.is_volatile {
        return None;
    }
    let not_before = inputs.not_before.map(Timestamp::millis);
    let conditions = Conditions { not_before, inputs: inputs.fingerprints.into_iter().collect() };
    postcard::to_stdvec(&(conditions, result)).ok()
}

/// The stored result with its conditions, if they [hold](Conditions::hold).
pub(super) fn decode_with_conditions<T: DeserializeOwned>(
    bytes: &[u8],
    file: &SessionFile,
    own_fingerprint: Option<u64>,
) -> Option<(T, Conditions)> {
    let (conditions, result) = postcard::take_from_bytes::<Conditions>(bytes).ok()?;
    if conditions.hold(file, own_fingerprint) { Some((postcard::from_bytes(result).ok()?, conditions)) } else { None }
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8], file: &SessionFile, own_fingerprint: Option<u64>) -> Option<T> {
    Some(decode_with_conditions(bytes, file, own_fingerprint)?.0)
}

fn current_fingerprint(input: &Input, file: &SessionFile) -> Option<u64> {
    match input {
        Input::File(path) => Some(inputs::file_fingerprint(path.metadata().ok().as_ref().map(FileStamp::from))),
        Input::Folder(path) => Some(inputs::folder_fingerprint(&inputs::names_in(path).ok()?)),
        Input::Existence(path) => Some(inputs::existence_fingerprint(path, path.exists())),
        Input::Variable(name) => Some(fingerprint(&file.home.variable(name))),
        Input::Query(query) => queries_of(file)?.rerun(query),
    }
}
