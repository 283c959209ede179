//! The route `GET /api/catalog`, which returns the SDK's strings together with those that name the harnesses.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use super::language::Language;
use crate::harnesses;
use crate::host::state::Host;

const NO_SESSIONS_ADVICE: &str = "web.sessions.none.advice";

pub async fn strings(State(host): State<Arc<Host>>, Language(catalog): Language) -> Json<Value> {
    let mut response = json!(catalog);
    let strings = &mut response["strings"];
    for name in host.bridge.harness_names() {
        strings[format!("web.harness.{name}")] = host.bridge.harness_title(name).unwrap_or(name).into();
    }
    let titles = harnesses::title_list(&host.bridge, &catalog, "list.or");
    strings[NO_SESSIONS_ADVICE] = catalog.format(NO_SESSIONS_ADVICE, &[("harnesses", &titles)]).into();
    Json(response)
}
