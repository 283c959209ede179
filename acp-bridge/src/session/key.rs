//! `SessionKey`: what identifies a session in a home. An id alone does not, because two harnesses may use the same one.

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SessionKey {
    pub id: String,
    pub harness: String,
}

impl SessionKey {
    pub fn new(harness: &str, id: &str) -> Self {
        Self { id: id.to_owned(), harness: harness.to_owned() }
    }
}
