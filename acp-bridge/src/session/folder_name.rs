//! Makes two spellings of one folder's name comparable.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// The path in Unicode's composed form. macOS often spells `é` as `e` and an accent, while a harness records the same
/// folder with one character.
pub(crate) fn composed(path: &Path) -> PathBuf {
    path.to_str()
        .filter(|text| !text.is_ascii())
        .map_or_else(|| path.to_owned(), |text| text.nfc().collect::<String>().into())
}
