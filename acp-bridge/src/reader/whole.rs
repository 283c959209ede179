//! The short way to read a session once.

use std::time::SystemTime;

use offshoot_sdk::{Catalog, Reducer, Scope, Session};

use super::Reader;
use crate::{Error, SessionFile};

impl SessionFile {
    /// Reads the session as it is now, with English labels. Use a [`Reader`] for more control.
    pub fn read(&self, scope: Scope) -> Result<Session, Error> {
        self.read_in(scope, &Catalog::english())
    }

    pub(crate) fn read_in(&self, scope: Scope, catalog: &Catalog) -> Result<Session, Error> {
        let mut reducer = Reducer::with_scope(scope.clone()).catalog(catalog.clone());
        Reader::new(self, scope).read_to_end(&mut reducer)?;
        reducer.set_now(SystemTime::now().into());
        Ok(reducer.session())
    }
}
