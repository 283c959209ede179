//! Answers `session/list` with one page of sessions, newest first, optionally filtered by working directory.

use std::cmp::Reverse;
use std::path::Path;

use offshoot_sdk::{Catalog, Timestamp};
use serde_json::{Value, json};

use super::rpc::{INVALID_PARAMS, RpcError, optional_string};
use crate::acp::json::without_nulls;
use crate::session::composed;
use crate::{Bridge, SessionFile, SessionSummary};

/// Pages are small, because each row's title requires reading its session. Fifty rows fill about two screens.
const PAGE_SIZE: usize = 50;

pub(super) fn list(bridge: &Bridge, catalog: &Catalog, params: &Value) -> Result<Value, RpcError> {
    let folder = optional_string(params, "cwd")?.map(Path::new);
    let after = optional_string(params, "cursor")?.map(parse_cursor).transpose()?;
    let is_after_cursor =
        |file: &SessionFile| after.is_none_or(|after| (Reverse(file.updated_at()), file.id()) > after);
    let is_in_folder = |file: &SessionFile| {
        folder.is_none_or(|folder| {
            file.project().is_some_and(|project| composed(Path::new(&project)) == composed(folder))
        })
    };
    let mut files: Vec<_> =
        bridge.sessions().filter(is_after_cursor).filter(is_in_folder).take(PAGE_SIZE + 1).collect();
    // The cursor identifies the last row and is not an offset, so sessions that start in between do not shift pages.
    let next = (files.len() > PAGE_SIZE)
        .then(|| format!("{}:{}", files[PAGE_SIZE - 1].updated_at().millis(), files[PAGE_SIZE - 1].id()));
    files.truncate(PAGE_SIZE);
    let rows: Vec<_> = bridge.summarize(files, catalog).iter().map(|summary| row(summary, folder)).collect();
    Ok(without_nulls(json!({"sessions": rows, "nextCursor": next})))
}

fn parse_cursor(cursor: &str) -> Result<(Reverse<Timestamp>, &str), RpcError> {
    let parts = cursor.split_once(':').and_then(|(millis, id)| Some((millis.parse().ok()?, id)));
    let invalid = || RpcError::new(INVALID_PARAMS, "Invalid params: `cursor` is not one that this agent gave");
    parts.map(|(millis, id)| (Reverse(Timestamp::from_millis(millis)), id)).ok_or_else(invalid)
}

fn row(summary: &SessionSummary, folder: Option<&Path>) -> Value {
    // ACP requires a working directory. For a session that records none, use the directory of its transcript.
    let cwd =
        folder.or(summary.project.as_deref().map(Path::new)).or_else(|| Path::new(summary.path.as_ref()?).parent());
    let extension = json!({
        "harness": summary.harness, "status": summary.status, "subtree": summary.subtree, "totalUsage": summary.total_usage,
    });
    without_nulls(json!({
        "sessionId": summary.id, "cwd": cwd.map(Path::to_string_lossy), "title": summary.title,
        "updatedAt": summary.updated_at.to_string(), "_meta": {"offshoot": extension},
    }))
}
