//! Tests a harness: reads one fixture in every way that a session can be read, and checks that the results agree.
//!
//! A decoder that is right for a finished file can still be wrong for a file that grows, or at a small
//! [`Scope`](offshoot_sdk::Scope). [`Fixture::check`] finds such faults. It returns the session, so that your test only
//! has to say what the session should contain. Enable the feature `testing` in your `dev-dependencies`.
//!
//! ```
//! use std::path::{Path, PathBuf};
//!
//! use offshoot_acp_bridge::Home;
//! use offshoot_acp_bridge::harness::{Decoder, Harness, Output};
//! use offshoot_acp_bridge::testing::Fixture;
//! use offshoot_sdk::event::RequestUsage;
//! use offshoot_sdk::{AgentId, Event, Tokens};
//!
//! #[derive(Debug)]
//! struct Hive;
//!
//! impl Harness for Hive {
//!     fn name(&self) -> &str {
//!         "hive"
//!     }
//!
//!     fn folder(&self, home: &Home) -> Option<PathBuf> {
//!         home.folder("HIVE_HOME", ".hive")
//!     }
//!
//!     fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
//!         Box::new(Hive)
//!     }
//! }
//!
//! impl Decoder for Hive {
//!     fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
//!         let (request, output): (String, u64) = serde_json::from_slice(record)?;
//!         out.emit(Event::new(AgentId::root(), RequestUsage::new(request, Tokens::new(0, 0, 0, output))));
//!         Ok(())
//!     }
//! }
//!
//! // Or `Fixture::from_folder("tests/fixtures/two-requests")?`.
//! let fixture = Fixture::from_files([(".hive/s1.jsonl", "[\"r1\",5]\n[\"r2\",7]\n")]);
//! let session = fixture.with_harness(|| Hive).check("s1")?;
//! assert_eq!(session.root().usage.tokens.output, 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod compare;
mod failure;
mod fixture;
mod scratch_home;
mod writes;

pub use failure::{Failure, Strategy};
pub use fixture::Fixture;
