//! The route `GET /api/catalog`, which returns the SDK's strings together with those that name the harnesses.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use super::language::Language;
use crate::harnesses;
use crate::host::state::Host;

pub async fn strings(State(host): State<Arc<Host>>, Language(catalog): Language) -> Json<Value> {
    let mut response = json!(catalog);
    let strings = &mut response["strings"];
    for name in host.bridge.harness_names() {
        strings[format!("web.harness.{name}")] = host.bridge.harness_title(name).unwrap_or(name).into();
    }
    let titles = harnesses::title_list(&host.bridge, &catalog, "list.or");
    let advice = catalog.format("web.sessions.none.advice.named", &[("harnesses", &titles)]);
    strings["web.sessions.none.advice"] = advice.into();
    Json(response)
}
