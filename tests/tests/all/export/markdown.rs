//! Tests of the Markdown export. A Markdown parser reads the result, and judges what a reader would see.

use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::event::{AgentInfo, Link, Role, SessionInfo, TextUpdate, ToolUpdate};
use offshoot_sdk::{AgentId, Catalog, Event, EventKind, Preview, Reducer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event as Parsed, HeadingLevel, Options, Parser, Tag, TextMergeStream};

use crate::support::fixture_folder;

const OWN_TAGS: [&str; 6] = ["a", "b", "i", "code", "details", "summary"];

/// Pieces of text that mean something in Markdown, in HTML or to a terminal.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n\n", "\r", " ", "    ", "\t", "word", "`", "```", "````", "~~~", "<", ">", "<img src=x>", "<!--", "<pre>",
    "</details>", "!", "[", "]", "![a](http://x.test/a.png)", "[a](http://x.test)", "[a](javascript:a)", "[a]",
    "[a]: http://x.test", "(", ")", "\\", "|", "| a | b |\n|-|-|\n", "# ", "## ", "===", "---", "- ", "1. ", "*", "_",
    "&lt;", "&#10;", "&#27;", "\x1b[31m", "\u{202e}", "\u{2028}", "\u{a0}# ", "http://x.test/",
    "[^1]", "[^1]: ", "[a](<img src=x>)",
];

fn parse(markdown: &str) -> Vec<Parsed<'_>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    TextMergeStream::new(Parser::new_ext(markdown, options)).collect()
}

fn markdown_of(events: impl IntoIterator<Item = EventKind>) -> String {
    let mut reducer = Reducer::new();
    reducer.extend(events.into_iter().map(|kind| Event::new(AgentId::root(), kind)));
    reducer.into_export().into_markdown(&Catalog::english())
}

fn with_text_everywhere(text: &str) -> String {
    let mut reducer = Reducer::new();
    let command = Preview::Command { command: text.to_owned() };
    let texts = [Role::User, Role::Assistant, Role::Thought, Role::Notice, Role::Error];
    reducer.extend(texts.map(|role| Event::new(AgentId::root(), TextUpdate::new(role, text))));
    reducer.extend([
        Event::new(AgentId::root(), SessionInfo::new().title(text)),
        Event::new(AgentId::root(), ToolUpdate::new("c").name(text).title(text).preview(command).output(text)),
        Event::new(AgentId::root(), EventKind::FileModified { path: format!("a{text}") }),
        Event::new("child", Link::new(AgentId::root())),
        Event::new("child", AgentInfo::new().description(text).agent_type(text).model(text)),
        Event::new("child", TextUpdate::assistant("The end")),
    ]);
    reducer.into_export().into_markdown(&Catalog::english())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_text_leaves_its_place(pieces in prop::collection::vec(prop::sample::select(PIECES), 1..24)) {
        let markdown = with_text_everywhere(&pieces.concat());
        let parsed = parse(&markdown);
        let mut html = String::new();
        let mut own_headings = 0;
        for event in &parsed {
            match event {
                Parsed::Html(text) | Parsed::InlineHtml(text) => html += text,
                Parsed::Start(Tag::Heading { level, .. }) => own_headings += usize::from(*level <= HeadingLevel::H2),
                Parsed::Start(Tag::Image { .. }) => prop_assert!(false, "an image in {markdown}"),
                Parsed::Start(Tag::Link { dest_url, .. }) => {
                    prop_assert!(dest_url.starts_with("#agent-") || dest_url.starts_with("http://"), "{markdown}");
                }
                _ => {}
            }
        }
        for tag in html.split('<').skip(1) {
            let name = tag.trim_start_matches('/').split([' ', '>']).next().unwrap();
            prop_assert!(OWN_TAGS.contains(&name), "<{tag} in {markdown}");
        }
        prop_assert_eq!(html.matches("<details>").count(), html.matches("</details>").count());
        // The title, the tree, the files, and the two agents.
        prop_assert_eq!(own_headings, 5, "{}", markdown);
        prop_assert_eq!(&parsed[parsed.len() - 2], &Parsed::Text("The end".into()));
        prop_assert!(!markdown.contains(['\x1b', '\r', '\u{202e}']), "{:?}", markdown);
    }
}

#[test]
fn a_reply_keeps_its_formatting() {
    let reply = "### Result\n\nIt is **done**, see [the log](https://ci.test/1) and `a_b`.\n\n\
        1. First\n   - inner\n2. Second\n\n> Quoted\n\n\
        ```rust\nlet a: Vec<u8> = vec![];\n```\n\n| a | b |\n| --- | --: |\n| 1 | 2 |\n\n- [x] Checked\n";
    let markdown = markdown_of([TextUpdate::assistant(reply).into()]);
    assert!(markdown.ends_with(&reply.replace("### ", "##### ")), "{markdown}");
}

#[test]
fn a_footnote_and_the_destination_of_a_link_to_a_file_stay_as_text() {
    let reply = "See [the code](src/main.rs#L10) and [a.rs](a.rs)[^1].\n\n[^1]: Source\n\nEnd";
    let markdown = markdown_of([TextUpdate::assistant(reply).into()]);
    assert!(
        markdown.ends_with("See the code (src/main.rs#L10) and a.rs\\[1\\].\n\n\\[1\\] Source\n\nEnd\n"),
        "{markdown}"
    );
}

#[test]
fn a_prompt_is_shown_as_it_was_typed() {
    let lines = ["# not a heading", "*stars* and _bars_ in `snake_case`", "1. <b>&amp;</b> [a](b) costs $5 | ~x~ \\"];
    let markdown = markdown_of([TextUpdate::user(lines.join("\n")).into()]);
    let parsed = parse(&markdown);
    let quoted = parsed.iter().skip_while(|event| !matches!(event, Parsed::Start(Tag::BlockQuote(_))));
    let texts: Vec<&str> =
        quoted.filter_map(|event| if let Parsed::Text(text) = event { Some(&**text) } else { None }).collect();
    assert_eq!(texts, lines);
}

#[test]
fn deep_nesting_does_not_multiply_the_size() {
    let reply = format!("{} a\n{}", ">".repeat(2000), "b\n".repeat(2000));
    assert!(markdown_of([TextUpdate::assistant(reply.as_str()).into()]).len() < 2 * reply.len());
}

#[test]
fn the_tree_links_to_every_conversation() {
    let export = Bridge::new(Home::at(fixture_folder("claude/nested"))).sessions().next().unwrap().export().unwrap();
    let markdown = export.clone().into_markdown(&Catalog::chinese());
    let tree = markdown.split("## 智能体\n\n").nth(1).unwrap().split("\n\n").next().unwrap();
    for (number, ((depth, agent), line)) in export.session.walk().zip(tree.lines()).enumerate() {
        assert!(
            line.starts_with(&format!("{}- [", "  ".repeat(depth))) && line.contains(&format!("(#agent-{number})"))
        );
        let section = markdown.split(&format!("<a id=\"agent-{number}\"></a>")).nth(1).unwrap();
        let last_text = agent.blocks().iter().rev().find_map(|block| block.text()).unwrap();
        assert!(section.split("<a id=").next().unwrap().contains(last_text), "{last_text}");
    }
}
