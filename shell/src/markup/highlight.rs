//! Finds the tokens of source code with syntect, and sorts them into the few kinds that the pages colour.

use std::sync::LazyLock;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::utf16_len;

/// Only this much of one piece of code is coloured, which is about a thousand lines.
const MAX_CODE_BYTES: usize = 32 << 10;
/// The time that a grammar takes can grow with the square of a line's length. Longer lines are generated code or data.
const MAX_LINE_BYTES: usize = 500;
/// How much code one request or one export has coloured, which takes about a second.
const MAX_TOTAL_BYTES: usize = 256 << 10;

/// The numbers are part of the HTTP API.
#[derive(Clone, Copy)]
enum Kind {
    Plain = 0,
    Comment = 1,
    String = 2,
    Constant = 3,
    Keyword = 4,
    Function = 5,
    Type = 6,
    Inserted = 7,
    Deleted = 8,
}

/// The first entry that is a prefix of a scope decides its kind.
const SCOPE_KINDS: &[(&[&str], Kind)] = &[
    (&["keyword.operator.word", "keyword.operator.expression", "keyword.operator.new"], Kind::Keyword),
    (&["keyword.operator", "meta.template.expression", "meta.interpolation"], Kind::Plain),
    (&["comment", "meta.diff.header"], Kind::Comment),
    (&["meta.mapping.key", "entity.name.tag", "support.type.property-name", "meta.diff.range"], Kind::Function),
    (&["string.unquoted.plain", "string.unquoted.argument"], Kind::Plain),
    (&["string", "markup.raw"], Kind::String),
    (&["constant", "support.constant", "variable.language", "entity.other.attribute-name"], Kind::Constant),
    (&["keyword", "storage", "markup.heading"], Kind::Keyword),
    (&["entity.name.function", "support.function", "support.macro", "variable.function"], Kind::Function),
    (&["entity.name", "entity.other.inherited-class", "support.type", "support.class"], Kind::Type),
    (&["markup.inserted"], Kind::Inserted),
    (&["markup.deleted"], Kind::Deleted),
];

/// Names that code blocks often have, and that the grammars know by another.
const ALIASES: &[(&[&str], &str)] = &[
    (&["shell", "console", "shellscript"], "sh"),
    (&["jsx"], "tsx"),
    (&["mjs", "cjs", "node"], "js"),
    (&["jsonc", "jsonl", "json5"], "json"),
    (&["golang"], "go"),
    (&["csharp"], "cs"),
    (&["python3"], "py"),
    (&["docker"], "dockerfile"),
];

/// Loaded at the first use, and each grammar only when it is needed, so that no command starts more slowly.
static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

static KINDS: LazyLock<Vec<(Scope, Kind)>> = LazyLock::new(|| {
    let pairs = SCOPE_KINDS.iter().flat_map(|(names, kind)| names.iter().map(move |name| (name, *kind)));
    pairs.filter_map(|(name, kind)| Some((Scope::new(name).ok()?, kind))).collect()
});

/// Colours pieces of code until their total size reaches a limit.
#[derive(Default)]
pub struct Highlighter {
    used_bytes: usize,
}

impl Highlighter {
    /// Returns the length and the kind of each token in turn, such as `[2, 4, 1, 0, 4, 5]` for `fn main`. What follows
    /// the last token is plain. `language` is a language's name, an extension or a file's path.
    pub fn tokens(&mut self, code: &str, language: &str) -> Vec<usize> {
        let mut tokens = Vec::new();
        let Some(syntax) = find_syntax(language) else { return tokens };
        let mut state = ParseState::new(syntax);
        let mut scopes = ScopeStack::new();
        let limit = MAX_TOTAL_BYTES.min(self.used_bytes + MAX_CODE_BYTES);
        for line in code.split_inclusive('\n') {
            if self.used_bytes + line.len() > limit {
                break;
            }
            self.used_bytes += line.len();
            if line.len() > MAX_LINE_BYTES {
                push_token(&mut tokens, line, Kind::Plain);
                continue;
            }
            let Ok(changes) = state.parse_line(line, &SYNTAXES) else { break };
            for (range, change) in ScopeRangeIterator::new(&changes, line) {
                if scopes.apply(change).is_err() {
                    return tokens;
                }
                push_token(&mut tokens, line.get(range).unwrap_or_default(), kind_of(&scopes));
            }
        }
        tokens
    }
}

fn find_syntax(language: &str) -> Option<&'static SyntaxReference> {
    // A code block may have options after its language, as in `rust,ignore`, or a line number after a path.
    let file_name = language.rsplit(['/', '\\']).next()?.split([',', ':', '{']).next()?.to_lowercase();
    let extension = file_name.rsplit('.').next()?;
    let alias = ALIASES.iter().find(|(names, _)| names.contains(&extension)).map(|(_, name)| *name);
    let mut names = alias.into_iter().chain([file_name.as_str(), extension]).filter(|name| !name.is_empty());
    names.find_map(|name| SYNTAXES.find_syntax_by_token(name))
}

/// The innermost scope that has a kind decides.
fn kind_of(scopes: &ScopeStack) -> Kind {
    let kind = |scope: &Scope| KINDS.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, kind)| *kind);
    scopes.as_slice().iter().rev().find_map(kind).unwrap_or(Kind::Plain)
}

fn push_token(tokens: &mut Vec<usize>, text: &str, kind: Kind) {
    match tokens.as_mut_slice() {
        _ if text.is_empty() => {}
        [.., length, last_kind] if *last_kind == kind as usize => *length += utf16_len(text),
        _ => tokens.extend([utf16_len(text), kind as usize]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_is_found_by_its_name_or_by_a_path() {
        let names = ["TypeScript", "rust,ignore", "C:\\work\\Cargo.toml", "src/Makefile", "src/a.py:12", "", "nothing"];
        let found = names.map(|name| find_syntax(name).map_or("", |syntax| &syntax.name));
        assert_eq!(found, ["TypeScript", "Rust", "TOML", "Makefile", "Python", "", ""]);
        assert!(ALIASES.iter().all(|(names, _)| find_syntax(names[0]).is_some()));
    }

    #[test]
    fn colouring_stops_at_the_limit() {
        let mut highlighter = Highlighter { used_bytes: MAX_TOTAL_BYTES - 8 };
        assert_eq!(highlighter.tokens("\"创\"\n12345", "json"), [3, Kind::String as usize, 1, Kind::Plain as usize]);
    }
}
