//! The routes that parse Markdown and colour code. They read no session: each answers from its request's body alone.

use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::host::error::{HostErrorKind, HostResult, blocking};
use crate::markup::{self, Highlighter, Tree};

/// The client sends at most a page of blocks at a time.
const MAX_TEXTS: usize = 1000;

#[derive(Deserialize)]
pub struct MarkdownRequest {
    texts: Vec<String>,
}

/// Parsed Markdown.
#[derive(Serialize, JsonSchema)]
pub struct MarkdownTrees {
    /// The nodes of each text in the request, or null for a text that is too large.
    trees: Vec<Option<Tree>>,
}

#[derive(Deserialize)]
pub struct HighlightRequest {
    pieces: Vec<Piece>,
}

#[derive(Deserialize)]
struct Piece {
    code: String,
    language: String,
}

/// The tokens of source code.
#[derive(Serialize, JsonSchema)]
pub struct CodeTokens {
    /// For each piece of code in the request, the length and the kind of each token in turn.
    tokens: Vec<Vec<usize>>,
}

pub async fn markdown(Json(MarkdownRequest { texts }): Json<MarkdownRequest>) -> HostResult<Json<MarkdownTrees>> {
    check_count(texts.len())?;
    blocking(move || Ok(Json(MarkdownTrees { trees: texts.iter().map(|text| markup::parse(text, None)).collect() })))
        .await
}

pub async fn highlight(Json(HighlightRequest { pieces }): Json<HighlightRequest>) -> HostResult<Json<CodeTokens>> {
    check_count(pieces.len())?;
    blocking(move || {
        let mut highlighter = Highlighter::default();
        let tokens = pieces.iter().map(|piece| highlighter.tokens(&piece.code, &piece.language)).collect();
        Ok(Json(CodeTokens { tokens }))
    })
    .await
}

fn check_count(count: usize) -> HostResult<()> {
    if count > MAX_TEXTS {
        return Err(HostErrorKind::BadRequest.because(format!("send at most {MAX_TEXTS} texts at a time")));
    }
    Ok(())
}
