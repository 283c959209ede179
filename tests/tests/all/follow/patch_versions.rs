//! Tests of what patches cost in each version, and that both versions give a subscriber the same states.

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::follow::{Follower, Subscription};
use offshoot_sdk::event::{AgentInfo, Link, MemberInfo, MessageInfo, TextUpdate, ToolUpdate};
use offshoot_sdk::limits::{MAX_BACKLOG_BYTES, MAX_PREVIEW_BYTES};
use offshoot_sdk::{
    AgentId, Attachment, AttachmentKind, Catalog, Change, Diff, Event, EventKind, Launch, Patch, PatchVersion, Preview,
    RawJson, Reducer, Scope, Session, Status, ToolStatus,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use PatchVersion::{V1, V2};

/// A subscriber that takes its patches only when it is told to.
struct Viewer {
    subscription: Subscription,
    session: Session,
    seq: u64,
}

impl Viewer {
    fn new(follower: &Follower, scope: Scope, version: PatchVersion) -> Self {
        let subscription = follower.subscribe(scope, None).patch_version(version);
        let mut viewer = Self { subscription, session: Reducer::new().session(), seq: 0 };
        // The snapshot has to wait while the follower's thread uses the session.
        let snapshot = futures::executor::block_on(viewer.subscription.next()).unwrap();
        viewer.seq = snapshot.seq;
        viewer.session.apply(snapshot).unwrap();
        viewer
    }

    /// Applies the patches that are ready, and returns them without the heartbeats.
    fn catch_up(&mut self) -> Vec<Patch> {
        let mut patches = Vec::new();
        while let Some(Some(patch)) = self.subscription.next().now_or_never() {
            if !matches!(patch.change, Change::Heartbeat(_)) {
                let before = self.session.clone();
                self.seq = patch.seq;
                self.session.apply(patch.clone()).unwrap();
                assert!(is_snapshot(&patch) || self.session != before, "this changes nothing: {patch:?}");
                patches.push(patch);
            }
        }
        patches
    }

    /// Waits for the next patch, and returns whether it is a snapshot.
    fn gets_snapshot(&mut self) -> bool {
        is_snapshot(&futures::executor::block_on(self.subscription.next()).unwrap())
    }
}

fn is_snapshot(patch: &Patch) -> bool {
    matches!(patch.change, Change::Snapshot { .. })
}

fn bytes(patches: &[Patch]) -> usize {
    patches.iter().map(|patch| serde_json::to_string(patch).unwrap().len()).sum()
}

/// Sends events about the root, and returns once their patches are in the backlog.
fn send(follower: &Follower, kinds: impl IntoIterator<Item = EventKind>) {
    follower.inject(kinds.into_iter().map(|kind| Event::new(AgentId::root(), kind)).collect());
    follower.page("root", None, 0);
}

fn chunk(call: &str, text: String) -> EventKind {
    let mut update = ToolUpdate::new(call).output(text);
    update.chunk = true;
    update.into()
}

fn with_a_running_call() -> Follower {
    let follower = Follower::without_files(Reducer::new());
    send(&follower, [ToolUpdate::new("build").status(ToolStatus::InProgress).into()]);
    follower
}

#[test]
fn streamed_output_costs_its_own_size() {
    let follower = with_a_running_call();
    let [mut full, mut shortened] =
        [Scope::full(), Scope::conversation()].map(|scope| Viewer::new(&follower, scope, V2));
    for number in 0..300 {
        send(&follower, [chunk("build", format!("{number:999}\n"))]);
    }
    send(&follower, [ToolUpdate::new("build").status(ToolStatus::Completed).into()]);
    assert!(bytes(&full.catch_up()) < 300 * 1200);
    assert_eq!(full.session, follower.session(&Scope::full()));
    assert!(bytes(&shortened.catch_up()) < 3 * MAX_PREVIEW_BYTES);
    assert_eq!(shortened.session, follower.session(&Scope::conversation()));
}

#[test]
fn a_change_does_not_repeat_the_files_or_the_messages_so_far() {
    let cost_after = |count: usize| {
        let file = |number| EventKind::FileModified { path: format!("src/module{number:05}.rs") };
        let message = |number| MessageInfo::new("crew", "ann", "bob", format!("note {number:05}")).into();
        let follower = Follower::without_files(Reducer::new());
        send(&follower, [MemberInfo::new("crew", "ann").into()]);
        send(&follower, (0..count).flat_map(|number| [file(number), message(number)]));
        let mut viewer = Viewer::new(&follower, Scope::full(), V2);
        send(&follower, [ToolUpdate::new("list").into(), file(count), message(count)]);
        let cost = bytes(&viewer.catch_up());
        assert_eq!((viewer.session.files.len(), viewer.session.teams[0].messages.len()), (count + 1, count + 1));
        cost
    };
    let (small, large) = (cost_after(20), cost_after(2000));
    assert!(large < small + 50, "{small} bytes after 20, {large} after 2000");
}

#[test]
fn the_backlog_is_bounded_in_bytes_but_passes_on_a_larger_patch() {
    let follower = with_a_running_call();
    let [mut quick, mut slow] = [(); 2].map(|()| Viewer::new(&follower, Scope::full(), V2));
    for _ in 0..2 {
        send(&follower, [chunk("build", "x".repeat(MAX_BACKLOG_BYTES + 1))]);
        send(&follower, [chunk("build", "y".to_owned())]);
        assert!(!quick.catch_up().iter().any(is_snapshot));
    }
    assert!(slow.gets_snapshot());
}

#[test]
fn large_version_1_patches_do_not_cost_other_subscribers_their_backlog() {
    let follower = with_a_running_call();
    send(&follower, [chunk("build", "x".repeat(MAX_BACKLOG_BYTES / 4))]);
    let [mut old, mut new] = [V1, V2].map(|version| Viewer::new(&follower, Scope::full(), version));
    for _ in 0..6 {
        send(&follower, [chunk("build", "y".to_owned())]);
    }
    assert!(old.gets_snapshot());
    assert_eq!(new.catch_up().len(), 6);
}

#[test]
fn version_1_patches_are_made_only_for_a_subscriber_that_exists_or_has_just_left() {
    for (earlier_version, needs_snapshot) in [(V1, false), (V2, true)] {
        let follower = with_a_running_call();
        send(&follower, [chunk("build", "first".repeat(100))]);
        let Viewer { session, seq, subscription } = Viewer::new(&follower, Scope::full(), earlier_version);
        drop(subscription);
        send(&follower, [chunk("build", "missed".to_owned())]);
        let mut resumed = Viewer { subscription: follower.subscribe(Scope::full(), Some(seq)), session, seq };
        assert_eq!(resumed.gets_snapshot(), needs_snapshot);
    }
}

/// An event about one of three calls, about a child, or about the root's files or turn.
fn any_event() -> impl Strategy<Value = Event> {
    // The lengths gather around the limit of a shortened output, and the characters take one to three bytes.
    let length = prop_oneof![0..4_usize, 2725..2735_usize, MAX_PREVIEW_BYTES - 4..MAX_PREVIEW_BYTES + 6];
    (0..19_u8, 0..3_u8, length, prop::sample::select(&["x", "é", "中"][..])).prop_map(
        |(kind, subject, length, letter)| {
            let call = format!("call{subject}");
            let child = format!("child{subject}");
            let update = ToolUpdate::new(&*call);
            let text = letter.repeat(length);
            let long = "y".repeat(MAX_PREVIEW_BYTES + 9);
            let embedded = Attachment::new(AttachmentKind::Resource).text(&*long);
            let kind = match kind {
                0..=3 => chunk(&call, text),
                4 => update.output(text).into(),
                5 => update.raw_output(RawJson::from(&json!(length))).into(),
                6 => update.title(letter).into(),
                7 => update.status(ToolStatus::Completed).into(),
                8 => update.launch(Launch::new()).ready(false).into(),
                9 => return Event::new(child, Link::new(AgentId::root()).call(&*call)),
                10 => return Event::new(child, AgentInfo::new().description(letter)),
                11 => EventKind::FileModified { path: format!("{letter}{subject}") },
                12 => TextUpdate::assistant(letter).chunk(true).into(),
                13 | 14 => update.output(format!("{}{letter}]", "x".repeat(length))).into(),
                15 => {
                    update.preview(Preview::Diff { diffs: vec![Diff::new("a").new_text(long); length % 3 + 1] }).into()
                }
                16 => update.attachments(vec![embedded; length % 3 + 1]).into(),
                17 => TextUpdate::assistant(letter).attachments(vec![embedded]).chunk(true).into(),
                _ => [EventKind::TurnStarted, Status::Completed.into(), Status::Cancelled.into()][usize::from(subject)]
                    .clone(),
            };
            Event::new(AgentId::root(), kind)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(11), ..ProptestConfig::default() })]

    #[test]
    fn every_scope_version_and_language_reaches_the_followers_state(
        batches in prop::collection::vec(prop::collection::vec(any_event(), 1..4), 1..25),
    ) {
        let follower = Follower::without_files(Reducer::new()).in_language(&Catalog::chinese());
        let mut viewers = Vec::new();
        for scope in [Scope::tree(), Scope::conversation(), Scope::full()] {
            for version in [V1, V2] {
                viewers.push((Viewer::new(&follower, scope.clone(), version), scope.clone(), version));
            }
        }
        for events in batches {
            follower.inject(events);
            for (viewer, scope, version) in &mut viewers {
                let expected = follower.session(scope);
                let mut patches = Vec::new();
                super::eventually(|| {
                    patches.extend(viewer.catch_up());
                    viewer.session == expected
                });
                let is_v2 = |patch: &Patch| {
                    let kind = serde_json::to_value(patch).unwrap()["type"].to_string();
                    kind.contains("Update") || kind.contains("output")
                };
                prop_assert!(*version == V2 || !patches.iter().any(is_v2));
            }
        }
    }
}
