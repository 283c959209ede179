//! The methods of `SessionFile` that read a session once, from its start to its end.

use offshoot_sdk::{Export, Reducer, Scope, Session, Source};

use super::Reader;
use crate::disk::inputs;
use crate::harness::catch_panic;
use crate::{Cursor, Error, SessionFile};

impl SessionFile {
    /// Reads the session as it is now, with English labels. Use a [`Reader`] for more control.
    pub fn read(&self, scope: Scope) -> Result<Session, Error> {
        Reader::new(self, scope).read_session()
    }

    /// Reads the whole session as it is now, with its requests and attachments, to store it or to send it to someone.
    ///
    /// ```no_run
    /// let bridge = offshoot_acp_bridge::Bridge::from_env();
    /// std::fs::write("run.json", serde_json::to_vec(&bridge.find("6cad96d5")?.export()?)?)?;
    /// assert_eq!(bridge.read("run.json")?, bridge.read("6cad96d5")?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn export(&self) -> Result<Export, Error> {
        Ok(Reader::new(self, Scope::full()).read_into_reducer()?.into_export())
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
        Ok((reader.read_session()?, reader.cursor()))
    }

    /// Reads the session as one of many. A decoder's panic becomes a diagnostic, so that the others are still read.
    pub(crate) fn read_isolated(&self, reducer: &mut Reducer) -> Result<(), Error> {
        let scope = reducer.scope().clone();
        self.home.give_prices_to(reducer);
        match catch_panic(|| Reader::new(self, scope).read_to_end(reducer)) {
            Ok(outcome) => outcome?,
            Err(panic) => reducer.extend(panic.events(Source::Transcript)),
        }
        self.set_clock_of(reducer);
        Ok(())
    }

    fn set_clock_of(&self, reducer: &mut Reducer) {
        let now = self.home.now();
        reducer.set_now(now);
        inputs::note_clock(reducer, now);
    }
}

impl Reader {
    fn read_session(&mut self) -> Result<Session, Error> {
        Ok(self.read_into_reducer()?.into_session())
    }

    fn read_into_reducer(&mut self) -> Result<Reducer, Error> {
        let mut reducer = Reducer::with_scope(self.files.scope.clone());
        self.file.home.give_prices_to(&mut reducer);
        self.read_to_end(&mut reducer)?;
        self.file.set_clock_of(&mut reducer);
        Ok(reducer)
    }
}
