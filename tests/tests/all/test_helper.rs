//! Tests of the bridge's `testing` module. A small harness is given one fault at a time, and the helper must name the
//! strategy and the JSON path that show it.

use std::path::{Path, PathBuf};
use std::thread::{self, ThreadId};

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::harness::{Decoder, Harness, Output};
use offshoot_acp_bridge::testing::{Failure, Fixture, Strategy};
use offshoot_sdk::event::{Link, RequestUsage, ToolUpdate};
use offshoot_sdk::{AgentId, Event, Scope, Status, Tokens};

use crate::support::at;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    LosesTokensAtUsageScope,
    LosesCallsAtTreeScope,
    LosesCallsAtConversationScope,
    AsksForTheRootsBlocksInAChild,
    IsTakenForAChild,
    ForgetsItsCountAtEndOfFile,
    ExpectsTheChildToExist,
    RestartsWheneverItHasOneLine,
    WorksOnlyOnItsFirstThread,
}

/// A harness whose records are numbers: the output tokens of one request, which also makes one call. The root is
/// `.hive/a.jsonl`, and its child is `.hive/bees/bee.jsonl`. The document `.hive/extra.json` is one more request.
#[derive(Debug)]
struct Hive(Fault);

impl Harness for Hive {
    fn name(&self) -> &str {
        "hive"
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        Some(home.dir()?.join(".hive"))
    }

    fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
        Box::new(HiveDecoder::new(self.0, AgentId::root()))
    }

    fn root_of(&self, transcript: &Path, _: &Home) -> Option<PathBuf> {
        (self.0 == Fault::IsTakenForAChild).then(|| transcript.to_owned())
    }
}

struct HiveDecoder {
    fault: Fault,
    agent: AgentId,
    count: u64,
    first_thread: ThreadId,
}

impl HiveDecoder {
    fn new(fault: Fault, agent: AgentId) -> Self {
        Self { fault, agent, count: 0, first_thread: thread::current().id() }
    }
}

impl Decoder for HiveDecoder {
    fn start(&mut self, out: &mut Output<'_>) {
        if self.agent != AgentId::root() {
            return out.emit(Event::new(self.agent.clone(), Link::new(AgentId::root())));
        }
        let child = out.path().with_file_name("bees").join("bee.jsonl");
        if self.fault != Fault::ExpectsTheChildToExist || child.exists() {
            out.read_lines(child, Self::new(self.fault, "bee".into()));
        }
        out.read_document(out.path().with_file_name("extra.json"), ExtraRequest);
    }

    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let output = serde_json::from_slice(record)?;
        let scope = out.scope();
        let is_lost = match self.fault {
            Fault::LosesTokensAtUsageScope => *scope == Scope::usage(),
            Fault::LosesCallsAtTreeScope => *scope == Scope::tree(),
            Fault::LosesCallsAtConversationScope => *scope == Scope::conversation(),
            Fault::AsksForTheRootsBlocksInAChild => {
                scope.wants_blocks(&self.agent) && !scope.wants_blocks(&AgentId::root())
            }
            Fault::WorksOnlyOnItsFirstThread => thread::current().id() != self.first_thread,
            _ => false,
        };
        self.count += 1;
        let id = format!("{}-{}", self.agent, self.count);
        let usage = RequestUsage::new(&*id, Tokens::new(0, 0, 0, output));
        if !(is_lost && self.fault == Fault::LosesTokensAtUsageScope) {
            out.emit(Event::new(self.agent.clone(), usage).at(at(self.count)));
        }
        if !is_lost {
            out.emit(Event::new(self.agent.clone(), ToolUpdate::new(id)).at(at(self.count)));
        }
        Ok(())
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        match self.fault {
            Fault::ForgetsItsCountAtEndOfFile => self.count = 0,
            Fault::RestartsWheneverItHasOneLine if self.count == 1 => out.read_again(),
            _ => {}
        }
    }
}

struct ExtraRequest;

impl Decoder for ExtraRequest {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let tokens = Tokens::new(0, 0, 0, serde_json::from_slice(record)?);
        out.emit(Event::new(AgentId::root(), RequestUsage::new("extra", tokens)));
        Ok(())
    }
}

fn hive(fault: Fault) -> Fixture {
    Fixture::from_files([(".hive/a.jsonl", "1\n2\n4\n"), (".hive/bees/bee.jsonl", "8\n16")])
        .with_harness(move || Hive(fault))
}

#[track_caller]
fn assert_caught(fault: Fault, strategy: Strategy, path: Option<&str>, words: &str) {
    let failure = hive(fault).check("a").unwrap_err();
    assert_eq!((failure.strategy, failure.path.as_deref()), (strategy, path), "{failure}");
    let message = failure.to_string();
    assert!(message.contains(words) && message.contains(path.unwrap_or_default()), "{message}");
}

#[test]
fn a_correct_harness_passes_and_gives_its_session() {
    let session = hive(Fault::None).check("a").unwrap();
    assert_eq!(session.agents.iter().map(|agent| agent.usage.tokens.output).collect::<Vec<_>>(), [7, 24]);
}

#[test]
fn the_clock_is_at_the_latest_event_unless_it_is_set() {
    assert_eq!(hive(Fault::None).check("a").unwrap().root().status, Status::Running);
    assert_eq!(hive(Fault::None).at(at(3600)).check("a").unwrap().root().status, Status::Lost);
}

#[test]
fn a_fault_at_any_scope_is_caught() {
    let scoped = |fault, path, words| assert_caught(fault, Strategy::Scoped, Some(path), words);
    scoped(Fault::LosesTokensAtUsageScope, "$.agents.a", "`usage`");
    scoped(Fault::LosesCallsAtTreeScope, "$.agents[0].toolCallCount", "`tree`");
    scoped(Fault::LosesCallsAtConversationScope, "$.agents[0].blocks[0]", "`conversation`");
    scoped(Fault::AsksForTheRootsBlocksInAChild, "$.agents[1].blocks[0]", "`bee` only");
}

#[test]
fn a_session_that_is_not_listed_is_caught() {
    assert_caught(Fault::IsTakenForAChild, Strategy::Listed, None, "leaves it out");
}

#[test]
fn a_decoder_that_needs_its_file_whole_is_caught() {
    assert_caught(Fault::ForgetsItsCountAtEndOfFile, Strategy::Polled, Some("$.agents[0].blocks[1]"), "polled");
}

#[test]
fn a_decoder_that_depends_on_the_order_of_files_is_caught() {
    assert_caught(Fault::ExpectsTheChildToExist, Strategy::Polled, Some("$.agents[0].subtree.agents"), "order of path");
}

#[test]
fn a_decoder_that_restarts_for_ever_is_caught() {
    assert_caught(Fault::RestartsWheneverItHasOneLine, Strategy::Polled, None, "restart for ever");
}

#[test]
fn a_decoder_that_fails_only_in_a_follower_is_caught() {
    assert_caught(Fault::WorksOnlyOnItsFirstThread, Strategy::Followed, Some("$.agents[0].blocks[1]"), "followed");
}

#[test]
fn steps_are_applied_in_order_and_read_one_by_one() {
    let with_versions = |first: &str, second: &'static str| {
        let rewrite = move |home: &Path| std::fs::write(home.join(".hive/extra.json"), second);
        hive(Fault::None).then_write(".hive/extra.json", first).then(rewrite).check("a")
    };
    assert_eq!(with_versions("32", "128").unwrap().root().usage.tokens.output, 7 + 128);
    // A request's count never goes down, so a reader that saw the first version keeps it.
    let Failure { strategy, path, .. } = with_versions("128", "32").unwrap_err();
    assert_eq!(strategy, Strategy::Polled);
    assert!(path.unwrap().ends_with(".output"));
}

#[test]
fn a_replaced_transcript_is_read_again() {
    let session = hive(Fault::None).then_write(".hive/a.jsonl", "64\n").check("a").unwrap();
    assert_eq!(session.root().usage.tokens.output, 64);
}

#[test]
fn diagnostics_name_files_relative_to_the_home() {
    let fixture = Fixture::from_files([(".hive/a.jsonl", "1\nwasp\n")]).with_harness(|| Hive(Fault::None));
    let session = fixture.check("a").unwrap();
    assert_eq!(session.diagnostics[0].file.as_deref().map(Path::new), Some(Path::new(".hive/a.jsonl")));
}

#[test]
fn a_wrong_id_or_a_path_outside_the_home_is_an_error() {
    let failure = hive(Fault::None).check("z").unwrap_err();
    assert!(failure.strategy == Strategy::Whole && failure.to_string().contains(r#""a""#), "{failure}");
    let failure = hive(Fault::None).then_write(".hive/../../a.jsonl", "1\n").check("a").unwrap_err();
    assert!(failure.to_string().contains("inside the home"), "{failure}");
}
