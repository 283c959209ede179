//! A live source and a transcript add up: each block is shown once, whichever has it first and however each spells it.

use offshoot_sdk::event::{AgentInfo, Field, Link, Role, TextUpdate, ToolUpdate};
use offshoot_sdk::{
    Attachment, AttachmentKind, Change, DisabledReason, Event, EventKind, Launch, Permission, Source, Status,
    ToolStatus,
};
use proptest::prelude::*;
use proptest::sample::select;

use super::{Chat, call, chunk, conversation, file, hook, live, merged, reply, result, user};
use crate::properties::seeded;

#[track_caller]
fn check(sources: &[&[Event]], expected: &str) {
    assert_eq!(conversation(merged(sources).root()), expected);
}

/// What a connection gives for `session/load` at this time.
fn replay(second: u64, history: impl IntoIterator<Item = EventKind>) -> Vec<Event> {
    let history = history.into_iter().map(|kind| live(second, kind).copied(true));
    [live(second, EventKind::ReplayStarted)]
        .into_iter()
        .chain(history)
        .chain([live(second, EventKind::Resumed)])
        .collect()
}

#[test]
fn text_streams_before_the_transcript_has_it_and_is_there_once_afterwards() {
    let mut chat = Chat::new();
    chat.send([file(1, user("Hi")), file(2, reply("Ready."))]);
    chat.send([live(10, user("Again")), live(11, chunk("Rea"))]);
    assert_eq!(conversation(chat.root()), ">Hi | Ready. | >Again | Rea");
    chat.send([file(10, user("Again"))]);
    let patches = chat.send([live(11, chunk("dy."))]);
    assert!(matches!(&patches[..], [patch] if matches!(&patch.change, Change::Text { append, .. } if append == "dy.")));
    let patches = chat.send([file(12, reply("Ready."))]);
    assert_eq!(conversation(chat.root()), ">Hi | Ready. | >Again | Ready.");
    assert!(!patches.iter().any(|patch| matches!(patch.change, Change::Snapshot { .. })));
}

#[test]
fn a_reply_is_not_taken_for_an_equal_one_from_before_its_prompt() {
    let history = [file(1, user("One")), file(2, reply("Done."))];
    check(&[&history, &[live(10, user("Two")), live(11, chunk("Done."))]], ">One | Done. | >Two | Done.");
    let with_prompt = [&history[..], &[file(10, user("Two"))]].concat();
    let headless = [live(11, chunk("Done.")).source(Source::Stream)];
    check(&[&with_prompt, &headless], ">One | Done. | >Two | Done.");
}

#[test]
fn equal_turns_are_each_shown_once_whatever_the_clocks_say() {
    let turns = |event: fn(u64, TextUpdate) -> Event, from: u64| -> Vec<_> {
        (from..from + 3).flat_map(|second| [event(second, user("go")), event(second, reply("ok"))]).collect()
    };
    for (written, sent) in [(100, 100), (100, 101), (100, 9000), (9000, 100)] {
        check(&[&turns(file, written), &turns(live, sent)], ">go | ok | >go | ok | >go | ok");
    }
}

#[test]
fn after_a_resume_the_same_words_are_a_new_turn() {
    let history = [file(1, user("go")), file(2, reply("ok"))];
    let resumed = [live(10, EventKind::Resumed), live(11, user("go")), live(12, chunk("o"))];
    check(&[&history, &resumed], ">go | ok | >go | o");
    let caught_up = [&history[..], &[file(11, user("go")), file(13, reply("ok"))]].concat();
    check(&[&caught_up, &resumed], ">go | ok | >go | ok");
}

#[test]
fn a_reload_doubles_nothing_and_keeps_what_only_the_first_connection_had() {
    let output = || {
        let mut update = ToolUpdate::new("c").output("line\n");
        update.chunk = true;
        update
    };
    let first = [
        live(1, user("One")),
        live(2, call("c")),
        live(2, Permission::new(0, "root", vec![]).tool_call_id("c")),
        live(3, output()),
        live(3, ToolUpdate::new("c").status(ToolStatus::Cancelled)),
        live(4, chunk("First.")),
        live(4, Status::Completed),
    ];
    let failed = ToolUpdate::new("c").status(ToolStatus::Failed);
    let history = [user("One").into(), call("c").into(), output().into(), failed.into(), chunk("First.").into()];
    let later_history = history.iter().cloned().chain([user("Two").into(), chunk("First.").into()]);
    let second_turn = [live(11, user("Two")), live(12, chunk("First."))];
    let stream = [&first[..], &replay(10, history.clone()), &second_turn, &replay(20, later_history)].concat();
    let written = [
        file(1, user("One")),
        file(2, call("c")),
        file(4, reply("First.")),
        file(11, user("Two")),
        file(12, reply("First.")),
    ];
    for files in [&[][..], &written] {
        let session = merged(&[files, &stream]);
        assert_eq!(conversation(session.root()), ">One | [c] | ?0 | First. | >Two | First.");
        let tool = session.root().tool("c").unwrap();
        assert_eq!((tool.output.as_deref(), &tool.status), (Some("line\n"), &ToolStatus::Cancelled));
        assert_eq!((session.root().message_count, session.root().tool_call_count), (4, 1));
    }
}

#[test]
fn turns_from_another_program_between_two_connections_keep_their_place() {
    let written =
        [file(1, user("One")), file(2, reply("ok")), file(50, user("In the terminal")), file(51, reply("ok"))];
    let stream = [
        live(1, user("One")),
        live(2, chunk("ok")),
        live(3, TextUpdate::new(Role::Notice, "Only live")),
        live(90, EventKind::Resumed),
        live(91, user("Three")),
        live(92, chunk("ok")),
    ];
    check(&[&written, &stream], ">One | ok | !Only live | >In the terminal | ok | >Three | ok");
}

#[test]
fn messages_that_the_sources_divide_differently_are_shown_once() {
    let prompt = [file(1, user("go"))];
    let joined = [live(1, user("go")), live(2, chunk("One.\n\n")), live(3, chunk("Two."))];
    let apart = [file(2, reply("One.")), file(2, call("unsent")), file(3, reply("Two."))];
    check(&[&[&prompt[..], &apart[..1]].concat(), &joined], ">go | One.\n\nTwo.");
    check(&[&[&prompt[..], &apart].concat(), &joined], ">go | One. | [unsent] | Two.");

    let notice = TextUpdate::new(Role::Notice, "Slow");
    let split = [live(1, user("go")), live(2, chunk("One. ")), live(2, notice), live(3, chunk("Two."))];
    check(&[&[&prompt[..], &[file(3, reply("One. Two."))]].concat(), &split], ">go | One. Two. | !Slow");
}

#[test]
fn a_prompt_that_the_harness_rewords_is_shown_once() {
    let answered = |prompt: TextUpdate| [live(1, prompt), live(3, chunk("ok"))];
    let written = |prompt: TextUpdate| [file(1, prompt), file(3, reply("ok"))];
    check(&[&written(user("Review the diff.")), &answered(user("/review"))], ">Review the diff. | ok");
    check(&[&written(TextUpdate::new(Role::Notice, "/compact")), &answered(user("/compact"))], "!/compact | ok");

    let link = Attachment::new(AttachmentKind::Link).uri("file:///a.rs").placeholder("[a.rs]");
    let linked = answered(user("Read\n[a.rs]").attachments(vec![link.clone()]));
    let session = merged(&[&written(user("Read [@a.rs](file:///a.rs)")), &linked]);
    assert_eq!(conversation(session.root()), ">Read\n[a.rs] | ok");
    assert_eq!(session.root().blocks()[0].attachments(), [link]);
}

#[test]
fn a_prompt_that_is_sent_during_a_turn_is_shown_once() {
    let work = |event: fn(u64, ToolUpdate) -> Event| (0..50).map(move |number| event(3, call(&format!("c{number}"))));
    let stream: Vec<_> = [live(1, user("One")), live(2, user("Two"))]
        .into_iter()
        .chain(work(live))
        .chain([live(4, reply("First")), live(6, reply("Second"))])
        .collect();
    let ending = [file(4, reply("First")), file(20, user("Two")), file(21, reply("Second"))];
    let written: Vec<_> = [file(1, user("One"))].into_iter().chain(work(file)).chain(ending).collect();
    let session = merged(&[&written, &stream]);
    let texts: Vec<_> = session.root().blocks().iter().filter_map(|block| block.text()).collect();
    assert_eq!(texts, ["One", "Two", "First", "Second"]);
}

#[test]
fn text_that_never_reaches_the_transcript_stays() {
    let written = [file(1, user("go")), file(3, TextUpdate::new(Role::Notice, "Interrupted")), file(9, user("on"))];
    let stream = [live(1, user("go")), live(2, chunk("Half a sen")), live(9, user("on"))];
    check(&[&written, &stream], ">go | Half a sen | !Interrupted | >on");
}

#[test]
fn an_error_is_shown_once_in_the_words_of_the_transcript() {
    let error = |text: &str| TextUpdate::new(Role::Error, text);
    let written = [file(1, user("go")), file(2, error("API Error"))];
    let stream = [live(1, user("go")), live(2, chunk("API Error")), live(3, error("Internal error"))];
    check(&[&written, &stream], ">go | !API Error");
}

#[test]
fn hooks_with_no_times_and_only_the_last_replies_double_nothing() {
    let texts = [user("One"), reply("Working"), reply("First"), user("Two"), reply("Working"), reply("Second")];
    let written: Vec<_> = texts.into_iter().map(|text| file(1, text)).collect();
    let hooks = ["First", "Second"].map(|text| hook(0, reply(text)).at(None));
    check(&[&written, &hooks], ">One | Working | First | >Two | Working | Second");
}

#[test]
fn a_child_that_a_stream_first_knows_only_by_its_launch_keeps_the_order_of_its_blocks() {
    let streamed = |agent: &str, kind: EventKind| Event::new(agent, kind).source(Source::Stream);
    let link = || Link::new("root").call("c");
    let stream = [
        streamed("c", link().into()),
        streamed("c", AgentInfo::new().provisional(true).into()),
        streamed("c", reply("First").into()),
        streamed("child", link().into()),
        streamed("child", reply("Second").into()),
    ];
    let session = merged(&[&[Event::new("child", link())], &stream]);
    assert_eq!(conversation(&session.agents[1]), "First | Second");
}

#[test]
fn hooks_add_to_both_other_sources() {
    let written = [file(1, user("go")), file(2, call("a"))];
    let stream = [live(1, user("go")), live(2, call("a")), live(3, chunk("So"))];
    let hooks = [hook(1, user("go")), hook(2, call("a")), hook(4, call("b"))];
    check(&[&written, &stream, &hooks], ">go | [a] | So | [b]");
}

#[test]
fn the_result_of_a_call_from_before_the_connection_moves_nothing() {
    let written = [file(1, user("One")), file(2, call("old")), file(10, user("Two")), file(12, reply("ok"))];
    let stream = [live(10, user("Two")), live(11, result("old")), live(12, chunk("ok"))];
    check(&[&written, &stream], ">One | [old] | >Two | ok");
}

#[test]
fn a_call_with_a_made_up_id_is_recognized_by_its_kind() {
    let command = |id: &str, name: &str| ToolUpdate::new(id).name(name).tool_kind("execute");
    let written = [file(1, user("go")), file(2, command("call_a", "shell"))];
    let stream = [live(2, command("item_0", "exec").local_id(true)), live(3, command("item_1", "exec").local_id(true))];
    check(&[&written, &stream], ">go | [call_a] | [item_1]");
    check(&[&written, &[live(3, command("call_b", "exec"))]], ">go | [call_a] | [call_b]");
}

#[test]
fn output_streams_into_a_call_that_the_transcript_already_has() {
    let output = |text: &str| {
        let mut update = ToolUpdate::new("c").output(text);
        update.chunk = true;
        live(2, update)
    };
    let stream = [live(1, call("c").title("make")), output("one "), output("two")];
    let running = merged(&[&[file(1, call("c"))], &stream]);
    let tool = running.root().tool("c").unwrap();
    assert_eq!((tool.title.as_deref(), tool.output.as_deref()), (Some("Bash: c"), Some("one two")));
    let ended = merged(&[&[file(1, call("c")), file(3, result("c").output("one two three"))], &stream]);
    assert_eq!(ended.root().tool("c").unwrap().output.as_deref(), Some("one two three"));
}

#[test]
fn a_transcript_that_is_behind_does_not_abandon_a_live_call() {
    let session = merged(&[&[file(1, EventKind::TurnStarted)], &[live(1, EventKind::TurnStarted), live(2, call("c"))]]);
    assert!(session.root().tool("c").unwrap().active);
}

#[test]
fn a_launch_that_could_be_opened_never_goes_back_to_creating() {
    let launch = || call("c").launch(Launch::new());
    let mut chat = Chat::new();
    let announced = Event::new("child", Link::new("root").call("c")).source(Source::Acp);
    for event in [live(1, launch()), file(1, launch().ready(false)), announced] {
        chat.send([event]);
        assert!(chat.root().tool("c").unwrap().detail.as_ref().unwrap().enabled);
        assert!(chat.clients[1].agents.iter().all(|agent| agent.can_open()));
    }
    let refused = [file(1, launch().ready(false)), file(2, ToolUpdate::new("c").status(ToolStatus::Failed))];
    let session = merged(&[&refused, &[live(1, launch())]]);
    assert_eq!(session.root().launches[0].detail.reason, Some(DisabledReason::Failed));
}

#[test]
fn the_final_answer_is_the_live_one_while_the_transcript_is_behind() {
    let written = [file(1, user("One")), file(2, reply("Old"))];
    let stream = [live(10, EventKind::TurnStarted), live(11, chunk("New")), live(12, Status::Completed)];
    assert_eq!(merged(&[&written, &stream]).root().report.as_deref(), Some("New"));
}

/// One turn of a chat in which the user repeats prompts and the agent repeats replies.
#[derive(Clone, Debug)]
struct RepetitiveTurn {
    prompt: &'static str,
    reply: &'static str,
    has_call: bool,
    /// Whether the reply was cancelled, and so never reached the transcript.
    is_cancelled: bool,
    has_marker: bool,
}

fn repetitive_turn() -> impl Strategy<Value = RepetitiveTurn> {
    let replies = select(&["Done", "Done. All of it.", "No."][..]);
    (select(&["Go", "Again"][..]), replies, prop::bool::weighted(0.2), any::<[bool; 2]>()).prop_map(
        |(prompt, reply, has_call, [is_cancelled, has_marker])| RepetitiveTurn {
            prompt,
            reply,
            has_call,
            is_cancelled,
            has_marker,
        },
    )
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_cancelled_reply_stays_in_its_turn(turns in prop::collection::vec(repetitive_turn(), 1..6)) {
        let mut stream = Vec::new();
        let mut files = Vec::new();
        let mut expected = Vec::new();
        for (turn, second) in turns.iter().zip((0..).step_by(10)) {
            stream.push(live(second, user(turn.prompt)));
            files.push(file(second, user(turn.prompt)));
            expected.push(format!(">{}", turn.prompt));
            if turn.has_call {
                stream.push(live(second + 1, call(&second.to_string())));
                files.push(file(second + 1, call(&second.to_string())));
                expected.push(format!("[{second}]"));
            }
            stream.push(live(second + 2, chunk(turn.reply)));
            expected.push(turn.reply.to_owned());
            if !turn.is_cancelled {
                files.push(file(second + 3, reply(turn.reply)));
            } else if turn.has_marker {
                files.push(file(second + 3, TextUpdate::new(Role::Notice, "Interrupted")));
                expected.push("!Interrupted".to_owned());
            }
        }
        check(&[&stream, &files], &expected.join(" | "));
    }
}

#[test]
fn a_cancelled_call_keeps_what_it_printed() {
    let cancelled = |id| ToolUpdate::new(id).status(ToolStatus::Cancelled).output("The user stopped this.");
    let mut no_content = call("silent");
    no_content.output = Field::Clear;
    let stream = [live(1, call("noisy").output("line 1")), live(1, no_content)];
    let files =
        [file(1, call("noisy")), file(1, call("silent")), file(2, cancelled("noisy")), file(2, cancelled("silent"))];
    let session = merged(&[&stream, &files]);
    let outputs = ["noisy", "silent"].map(|id| session.root().tool(id).unwrap().output.as_deref());
    assert_eq!(outputs, [Some("line 1"), Some("The user stopped this.")]);
}
