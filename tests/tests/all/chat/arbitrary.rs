//! Property tests with sources that need not agree at all. The reducer repeats only the part of a merge that a change
//! affects, and these hold that against a merge of everything at once.

use std::time::Duration;

use offshoot_sdk::event::{Link, Role, TextUpdate, ToolUpdate};
use offshoot_sdk::{Event, EventKind, Launch, Permission, Reducer, Scope, Source, Status, ToolStatus};
use proptest::prelude::*;
use proptest::sample::select;

use super::{Chat, conversation, file};
use crate::properties::seeded;
use crate::support::at;

/// A small vocabulary, so that blocks often match by chance.
fn kind() -> impl Strategy<Value = EventKind> {
    let role = select(&[Role::User, Role::Assistant, Role::Assistant, Role::Thought, Role::Notice][..]);
    let status = select(vec![ToolStatus::InProgress, ToolStatus::Completed]);
    prop_oneof![
        12 => (role, "[ab]{1,2}", any::<bool>(), prop::option::weighted(0.2, "[kl]"))
            .prop_map(|(role, text, chunk, key)| TextUpdate::new(role, text).chunk(chunk).key(key).into()),
        5 => ("[c-k]", prop::option::of("[tu]"), status, prop::option::of("[xy]"), any::<bool>()).prop_map(
            |(id, title, status, output, chunk)| {
                // A tree forgets the title of a finished call, so an update that may reopen one must repeat it.
                let title = if status.is_terminal() { title } else { Some("t".to_owned()) };
                let mut update = ToolUpdate::new(id).title(title).status(status).output(output);
                update.chunk = chunk;
                update.into()
            }
        ),
        1 => (0..2).prop_map(|id| Permission::new(id, "root", Vec::new()).into()),
        1 => select(vec![EventKind::TurnStarted, Status::Completed.into(), Status::Cancelled.into()]),
        1 => select(vec![EventKind::ReplayStarted, EventKind::Resumed]),
    ]
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let source = select(&[Source::Transcript, Source::Transcript, Source::Acp, Source::Acp, Source::Hook][..]);
    let event = (kind(), source, 0..8_u64);
    prop::collection::vec(event, 0..120).prop_map(|events| {
        let timed = |(index, (kind, source, delay))| file(index as u64 + delay, kind).source(source);
        events.into_iter().enumerate().map(timed).collect()
    })
}

/// Events of four agents with random links between them. Each comes with the number of seconds that pass before it.
fn events_of_a_tree() -> impl Strategy<Value = Vec<(u64, Event)>> {
    let agent = || select(&["root", "a", "b", "c"][..]);
    let tree_kind = prop_oneof![
        (agent(), prop::option::of("[c-e]")).prop_map(|(parent, call)| Link::new(parent).call(call.as_deref()).into()),
        ("[c-e]", any::<Option<bool>>())
            .prop_map(|(id, ready)| ToolUpdate::new(id).launch(Launch::new()).ready(ready).into()),
    ];
    let source = select(&[Source::Transcript, Source::Acp][..]);
    let pause = select(&[0, 1, 1, 1, 7, 30][..]);
    let event = (pause, agent(), prop_oneof![5 => kind(), 1 => tree_kind], source)
        .prop_map(|(pause, agent, kind, source)| (pause, Event::new(agent, kind).source(source)));
    prop::collection::vec(event, 0..150)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn draining_after_each_event_gives_the_session_of_reading_all_at_once(events in events()) {
        let mut chat = Chat::new();
        for event in &events {
            chat.send([event.clone()]);
        }
        let mut whole = Reducer::new();
        whole.extend(events.clone());
        let mut tree = Reducer::with_scope(Scope::tree());
        tree.extend(events);
        prop_assert_eq!(conversation(chat.root()), conversation(whole.session().root()));
        prop_assert_eq!(tree.into_session(), whole.session_in(&Scope::tree()));
        prop_assert_eq!(&chat.clients[1], &whole.into_session());
    }

    #[test]
    fn refreshing_only_the_agent_that_streams_gives_the_session_of_refreshing_all(steps in events_of_a_tree()) {
        let new_reducer = || Reducer::new().lost_after(Duration::from_secs(20));
        let mut chat = Chat::with_reducer(new_reducer());
        let mut reference = new_reducer();
        let mut second = 0;
        for (pause, event) in steps {
            second += pause;
            let event = event.at(at(second));
            chat.reducer.set_now(at(second));
            chat.send([event.clone()]);
            // The reducer cannot know what an unknown event concerns, so it refreshes everything.
            reference.set_now(at(second));
            reference.extend([event, file(second, EventKind::Unknown)]);
            prop_assert_eq!(&chat.clients[1], &reference.session());
        }
    }
}
