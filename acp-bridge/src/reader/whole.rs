//! The methods of `SessionFile` that read a session once, from its start to its end.

use std::time::SystemTime;

use offshoot_sdk::{Catalog, Reducer, Scope, Session};

use super::Reader;
use crate::{Cursor, Error, SessionFile};

impl SessionFile {
    /// Reads the session as it is now, with English labels. Use a [`Reader`] for more control.
    pub fn read(&self, scope: Scope) -> Result<Session, Error> {
        self.read_in(scope, &Catalog::english())
    }

    /// Reads the whole tree, with only the tokens and files that come after `since`, and gives the next cursor.
    /// With no cursor, all count.
    ///
    /// ```no_run
    /// let since = std::fs::read_to_string("cursor").ok().map(|text| text.parse()).transpose()?;
    /// let (session, next) = offshoot_acp_bridge::Bridge::from_env().find("6cad96d5")?.checkpoint(since)?;
    /// println!("{} tokens, {} files", session.root().total_usage.tokens.total(), session.files.len());
    /// std::fs::write("cursor", next.to_string())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn checkpoint(&self, since: Option<Cursor>) -> Result<(Session, Cursor), Error> {
        let mut reader = Reader::new(self, Scope::tree());
        if let Some(cursor) = since {
            reader = reader.since(cursor)?;
        }
        Ok((reader.read_session(&Catalog::english())?, reader.cursor()))
    }

    pub(crate) fn read_in(&self, scope: Scope, catalog: &Catalog) -> Result<Session, Error> {
        Reader::new(self, scope).read_session(catalog)
    }
}

impl Reader {
    fn read_session(&mut self, catalog: &Catalog) -> Result<Session, Error> {
        let mut reducer = Reducer::with_scope(self.scope.clone()).catalog(catalog.clone());
        self.read_to_end(&mut reducer)?;
        reducer.set_now(SystemTime::now().into());
        Ok(reducer.into_session())
    }
}
