//! The SDK's [`Connection`] and [`Reducer`] as a WebAssembly module, which `offshoot-client/acp` loads.
//!
//! Only that JavaScript module calls this one, so nothing here is public API. Values are returned as JSON text,
//! because `JSON.parse` builds objects faster than calls from WebAssembly do.

mod projection;

use std::collections::{BTreeMap, HashMap};

use offshoot_sdk::limits::{MAX_LINE_BYTES, MAX_ROUTED_SESSIONS};
use offshoot_sdk::{Catalog, Connection, PatchVersion, Prices, Reducer, Scope, SessionEvents, Side, Timestamp};
use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::projection::Projection;

/// This allocator is smaller and faster than the standard library's.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// The id that the SDK gives to the session of updates that name none.
const UNNAMED: &str = "";

/// One ACP connection, with a reducer for each of its sessions.
#[wasm_bindgen]
pub struct Sessions {
    connection: Connection,
    catalog: Catalog,
    prices: Prices,
    scope: Scope,
    reducers: HashMap<String, Reducer>,
    /// The ids of the sessions that the connection has closed and the caller has not freed, oldest first.
    closed: Vec<String>,
}

/// What a call has done to one session.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Outcome {
    Changed,
    Closed,
    Removed,
}

#[wasm_bindgen]
impl Sessions {
    /// `strings` is all of the catalog's strings as a JSON object. `scope` is `tree`, `conversation` or `full`.
    #[wasm_bindgen(constructor)]
    pub fn new(language: &str, strings: &str, scope: &str) -> Self {
        let strings: BTreeMap<String, String> = serde_json::from_str(strings).unwrap_or_default();
        let scope = match scope {
            "tree" => Scope::tree(),
            "conversation" => Scope::conversation(),
            _ => Scope::full(),
        };
        Self {
            connection: Connection::with_scope(scope.clone()),
            catalog: Catalog::without_fallback(language, strings),
            prices: Prices::empty(),
            scope,
            reducers: HashMap::new(),
            closed: Vec::new(),
        }
    }

    /// Adds a table of prices for the sessions that begin later. Returns what is wrong with it, or an empty string.
    ///
    /// The built-in table also comes this way, because it would make the module too large.
    #[wasm_bindgen(js_name = addPrices)]
    pub fn add_prices(&mut self, json: &str) -> String {
        match self.prices.with_json(json) {
            Ok(prices) => {
                self.prices = prices;
                String::new()
            }
            Err(error) => error.to_string(),
        }
    }

    /// Reads a message. Returns a list of `[sessionId, outcome]`, one for each session that it concerns.
    pub fn push(&mut self, from_agent: bool, message: &[u8], at: Option<f64>) -> String {
        let from = if from_agent { Side::Agent } else { Side::Client };
        let sessions = self.connection.push(from, message, timestamp(at));
        self.apply(sessions)
    }

    /// Handles the exit of the agent. Returns the same as [`push`](Self::push).
    pub fn close(&mut self, at: Option<f64>) -> String {
        let sessions = self.connection.close(timestamp(at));
        self.apply(sessions)
    }

    /// Drops a session, and ignores the agent's further messages about it.
    pub fn remove(&mut self, session_id: &str) {
        self.connection.close_session(session_id, None);
        self.reducers.remove(session_id);
        self.closed.retain(|id| id != session_id);
    }

    /// Returns the patches since the last call, as one list for each of the projections. `root_id` is the id that the
    /// root agent had after the last call.
    pub fn drain(&mut self, session_id: &str, root_id: &str, projections: &[u8]) -> String {
        let patches = self.reducers.get_mut(session_id).map(Reducer::drain).unwrap_or_default();
        let lists: Vec<_> = projections.iter().map(|&bits| Projection(bits).patches(&patches, root_id)).collect();
        to_json(&lists)
    }

    /// Returns a projection of the whole session, or `null`. Call it directly after [`drain`](Self::drain), so that the
    /// next patches fit it.
    pub fn snapshot(&mut self, session_id: &str, projection: u8) -> String {
        to_json(&self.reducers.get_mut(session_id).map(|reducer| Projection(projection).session(reducer.session())))
    }

    /// Returns the content of a large attachment, or `null`.
    pub fn attachment(&self, session_id: &str, data_id: &str) -> String {
        to_json(&self.reducers.get(session_id).and_then(|reducer| reducer.attachment(data_id)))
    }
}

impl Sessions {
    /// Gives the events to their reducers, and returns the outcomes as JSON.
    fn apply(&mut self, sessions: Vec<SessionEvents>) -> String {
        let mut outcomes = Vec::new();
        for SessionEvents { session_id, events, closed, moved_to, .. } in sessions {
            self.closed.retain(|id| *id != session_id);
            if moved_to.is_some() {
                self.reducers.remove(&session_id);
                outcomes.push((session_id, Outcome::Removed));
                continue;
            }
            if !self.reducers.contains_key(&session_id) {
                let reducer = self.reducer_for_new_session(&mut outcomes);
                self.reducers.insert(session_id.clone(), reducer);
            } else if events.is_empty() && !closed {
                continue;
            }
            if let Some(reducer) = self.reducers.get_mut(&session_id) {
                reducer.extend(events);
            }
            if closed {
                self.closed.push(session_id.clone());
            }
            outcomes.push((session_id, if closed { Outcome::Closed } else { Outcome::Changed }));
        }
        // The connection bounds the open sessions. This bounds the others, in case the caller frees none.
        let excess = self.closed.len().saturating_sub(MAX_ROUTED_SESSIONS);
        for session_id in self.closed.drain(..excess) {
            self.reducers.remove(&session_id);
            outcomes.push((session_id, Outcome::Removed));
        }
        to_json(&outcomes)
    }

    /// The first session that is named after updates without a session id is theirs, so it takes over their reducer.
    fn reducer_for_new_session(&mut self, outcomes: &mut Vec<(String, Outcome)>) -> Reducer {
        if !self.closed.iter().any(|id| id == UNNAMED)
            && let Some(reducer) = self.reducers.remove(UNNAMED)
        {
            outcomes.push((UNNAMED.to_owned(), Outcome::Removed));
            return reducer;
        }
        Reducer::from_parts(self.scope.clone(), self.catalog.clone(), self.prices.clone())
            .patch_version(PatchVersion::V2)
    }
}

/// The size above which [`Sessions::push`] refuses a message.
#[wasm_bindgen(js_name = maxMessageBytes)]
pub fn max_message_bytes() -> usize {
    MAX_LINE_BYTES
}

fn timestamp(millis: Option<f64>) -> Option<Timestamp> {
    millis.map(|millis| Timestamp::from_millis(millis as i64))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the SDK's types have only string keys, so they always serialize")
}
