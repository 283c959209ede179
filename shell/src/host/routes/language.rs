//! An axum extractor that chooses the language of a response's labels.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use offshoot_sdk::Catalog;

use crate::host::guard::query_values;
use crate::host::state::Host;

/// The catalog for the `lang` query parameter, or the host's default if that is missing or unsupported.
pub struct Language(pub Catalog);

impl FromRequestParts<Arc<Host>> for Language {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(parts: &mut Parts, host: &Arc<Host>) -> Result<Self, Self::Rejection> {
        let named = query_values(&parts.uri, "lang").find_map(|tag| Catalog::for_locale(&tag));
        Ok(Self(named.unwrap_or_else(|| host.catalog.clone())))
    }
}
