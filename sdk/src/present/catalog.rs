//! Defines `Catalog`, which holds the translated user interface strings of one language and fills in their
//! placeholders. The built-in strings come from the JSON files in `sdk/locales/`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use serde::Serialize;

use crate::model::{AgentKind, Status};

/// Keys that release 0.1 published in every language, so programs may still look them up. Nothing is added to this file,
/// because a harness states its own name and the bridge's `harness_title` returns it.
const DEPRECATED: &str = include_str!("../../locales/deprecated.json");
const ENGLISH: &[&str] = &[
    DEPRECATED,
    include_str!("../../locales/en/core.json"),
    include_str!("../../locales/en/terminal.json"),
    include_str!("../../locales/en/web.json"),
];
const CHINESE: &[&str] = &[
    DEPRECATED,
    include_str!("../../locales/zh-CN/core.json"),
    include_str!("../../locales/zh-CN/terminal.json"),
    include_str!("../../locales/zh-CN/web.json"),
];

/// The user interface strings of one language. English and Simplified Chinese are built in.
///
/// ```
/// use offshoot_sdk::Catalog;
///
/// assert_eq!(Catalog::for_locale("zh_CN.UTF-8").unwrap().get("detail.creating"), "创建中");
/// let german = Catalog::new("de", [("detail.creating", "Wird erstellt…")]);
/// assert_eq!(german.get("detail.creating"), "Wird erstellt…");
/// assert_eq!(german.get("status.failed"), "Failed");
/// ```
#[doc(alias("i18n", "locale", "translations"))]
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, schemars::JsonSchema)]
pub struct Catalog {
    /// The language, as a BCP 47 tag such as `zh-CN`.
    language: Arc<str>,
    /// The strings by key. `{name}` in a string is a placeholder for a value.
    strings: Arc<BTreeMap<String, String>>,
}

impl Catalog {
    /// Returns the English catalog, which is the default.
    pub fn english() -> Self {
        static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::built_in("en", ENGLISH));
        CATALOG.clone()
    }

    /// Returns the Simplified Chinese catalog.
    pub fn chinese() -> Self {
        static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::built_in("zh-CN", CHINESE));
        CATALOG.clone()
    }

    /// Returns the built-in catalog for a language tag, such as `zh-CN`, or a POSIX locale, such as `en_US.UTF-8`. Only
    /// the language part is compared. Returns `None` if that language is not built in.
    pub fn for_locale(locale: &str) -> Option<Self> {
        match locale.split(['-', '_', '.', '@']).next()?.to_ascii_lowercase().as_str() {
            "en" => Some(Self::english()),
            "zh" => Some(Self::chinese()),
            _ => None,
        }
    }

    /// Creates a catalog for another language. Keys that are missing from `strings` keep their English text.
    pub fn new(language: &str, strings: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let mut all = BTreeMap::clone(&Self::english().strings);
        all.extend(strings.into_iter().map(|(key, text)| (key.into(), text.into())));
        Self { language: language.into(), strings: all.into() }
    }

    /// Creates a catalog that has only these strings. A program that makes its catalogs only in this way does not
    /// contain the built-in ones, which matters for the size of WebAssembly.
    pub fn without_fallback(language: &str, strings: BTreeMap<String, String>) -> Self {
        Self { language: language.into(), strings: strings.into() }
    }

    fn built_in(language: &str, files: &[&str]) -> Self {
        let parse = |file| serde_json::from_str::<BTreeMap<String, String>>(file).expect("a test parses each catalog");
        Self { language: language.into(), strings: Arc::new(files.iter().copied().flat_map(parse).collect()) }
    }

    /// Returns the language as a BCP 47 tag.
    pub fn language(&self) -> &str {
        &self.language
    }

    /// Returns the string for a key, or the key itself if the catalog does not have it.
    pub fn get<'a>(&'a self, key: &'a str) -> &'a str {
        self.strings.get(key).map_or(key, String::as_str)
    }

    /// Returns the string for a key, with each `{name}` placeholder replaced by its value. A placeholder that has no
    /// value is left unchanged.
    pub fn format(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let mut pieces = self.get(key).split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').unwrap_or_default();
            match values.iter().find(|(known, _)| *known == name) {
                Some((_, value)) => text.extend([&value.to_string(), rest]),
                None => text.extend(["{", piece]),
            }
        }
        text
    }

    /// Returns the string `<key>.one` if `count` is 1, and `<key>.other` otherwise, with the `{count}` placeholder
    /// replaced.
    #[doc(alias = "plural")]
    pub fn count(&self, key: &str, count: usize) -> String {
        let plural_form = if count == 1 { "one" } else { "other" };
        self.format(&format!("{key}.{plural_form}"), &[("count", &count)])
    }

    pub(crate) fn status(&self, status: Status) -> String {
        self.get(&format!("status.{}", status.as_str())).to_owned()
    }

    pub(crate) fn badge(&self, kind: AgentKind) -> &str {
        self.get(match kind {
            AgentKind::Root => "kind.root",
            AgentKind::Teammate => "kind.teammate",
            AgentKind::Housekeeping => "kind.housekeeping",
            AgentKind::Subagent | AgentKind::Unknown => "kind.subagent",
        })
    }
}

impl Default for Catalog {
    fn default() -> Self {
        Self::english()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placeholders(text: &str) -> std::collections::BTreeSet<&str> {
        text.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0)).collect()
    }

    #[test]
    fn the_languages_have_the_same_keys_and_placeholders() {
        let english = Catalog::english();
        let chinese = Catalog::chinese();
        assert_eq!(english.strings.keys().collect::<Vec<_>>(), chinese.strings.keys().collect::<Vec<_>>());
        for key in english.strings.keys() {
            assert_eq!(placeholders(english.get(key)), placeholders(chinese.get(key)), "{key}");
        }
    }

    #[test]
    fn keys_that_named_a_harness_in_the_first_release_still_work() {
        for catalog in [Catalog::english(), Catalog::chinese()] {
            assert_eq!(catalog.get("web.harness.qwen"), "Qwen Code");
            assert!(placeholders(catalog.get("web.sessions.none.advice")).is_empty());
        }
    }

    #[test]
    fn a_value_is_never_read_as_a_placeholder() {
        let catalog = Catalog::new("x", [("k", "{a} and {b} and {c}")]);
        assert_eq!(catalog.format("k", &[("a", &"{b}"), ("b", &2)]), "{b} and 2 and {c}");
    }
}
