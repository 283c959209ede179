//! The files of `web/`, which the host serves and an exported page contains. A release build embeds them. A debug build
//! reads them from disk, so edits show without recompiling.

use std::borrow::Cow;

use rust_embed::Embed;

#[derive(Embed)]
#[folder = "web/app"]
struct AppFiles;

#[derive(Embed)]
#[folder = "web/client/src"]
struct ClientFiles;

#[derive(Embed)]
#[folder = "web/export"]
struct ExportFiles;

/// The file at a path such as `/app/main.js`, `/client/store.js` or `/export/page.css`.
pub fn get(path: &str) -> Option<Cow<'static, [u8]>> {
    let file = match path.strip_prefix('/')?.split_once('/')? {
        ("app", rest) => AppFiles::get(rest),
        ("client", rest) => ClientFiles::get(rest),
        ("export", rest) => ExportFiles::get(rest),
        _ => None,
    };
    Some(file?.data)
}
