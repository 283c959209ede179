//! The home as a whole: its sessions and its teams.

use std::time::Duration;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use offshoot_acp_bridge::{Bridge, SessionSummary};
use offshoot_sdk::{Agent, Catalog, Scope, Team};
use schemars::JsonSchema;
use serde::Serialize;

/// A session in a list.
#[derive(Serialize, JsonSchema)]
pub struct SessionRow {
    #[serde(flatten)]
    summary: SessionSummary,
    /// Its children that are at work, in tree order.
    running: Vec<Agent>,
}

pub struct Overview(Bridge);

impl Overview {
    pub fn new(bridge: &Bridge) -> Self {
        Self(bridge.clone())
    }

    pub fn rows(&self, text: &str, offset: usize, limit: usize) -> (Vec<SessionRow>, bool) {
        let rows = self.0.sessions().filter_map(|file| {
            let session = file.read(Scope::tree()).ok()?;
            let summary = SessionSummary::new(&file, &session);
            let fields = [Some(&summary.id), Some(&summary.harness), summary.title.as_ref(), summary.project.as_ref()];
            let fits = fields.into_iter().flatten().any(|field| field.to_lowercase().contains(&text.to_lowercase()));
            let running = session.agents.into_iter().skip(1).filter(|agent| agent.status.is_active()).collect();
            fits.then_some(SessionRow { summary, running })
        });
        let mut rows = rows.skip(offset);
        (rows.by_ref().take(limit).collect(), rows.next().is_some())
    }

    pub fn teams(&self, _: &Catalog) -> Vec<(String, Team)> {
        let sessions = self.0.sessions().take(20).filter_map(|file| file.read(Scope::tree()).ok());
        sessions.flat_map(|session| session.teams.into_iter().map(move |team| (session.id.clone(), team))).collect()
    }

    pub fn changes(&self, _: &Catalog) -> BoxStream<'static, ()> {
        stream::repeat(()).then(|()| tokio::time::sleep(Duration::from_secs(1))).boxed()
    }
}
