//! Tests of the async event sources. They run on a minimal executor, to show that no particular runtime is needed.

use std::io;

use futures::executor::block_on_stream;
use futures::{TryStreamExt, stream};
use offshoot_sdk::source::{self, EventSource};
use offshoot_sdk::{Reducer, Session};
use serde_json::json;

use crate::normalizer::{call, reduce};

pub fn follow(source: impl EventSource) -> Session {
    let mut session = Reducer::new().session();
    block_on_stream(source::patches(source, Reducer::new())).for_each(|patch| session.apply(patch.unwrap()).unwrap());
    session
}

#[test]
fn a_stream_of_values_gives_the_session_of_its_messages() {
    let messages = [call("a", json!({"title": "One"})), call("a", json!({"status": "completed"}))];
    assert_eq!(follow(source::from_stream(stream::iter(&messages))), reduce(&messages));
}

#[test]
fn merged_sources_feed_one_session() {
    let of = |id| Box::new(source::from_stream(stream::iter([call(id, json!({}))]))) as Box<dyn EventSource>;
    assert_eq!(follow(source::merge([of("a"), of("b")])).root().tools().count(), 2);
}

#[test]
fn a_bad_line_has_its_number_and_a_read_error_is_the_last_item() {
    assert_eq!(follow(source::from_reader(&b"\n\nnot json\n"[..])).diagnostics[0].line, Some(3));
    let broken =
        stream::iter([Ok(format!("{}\n", call("a", json!({})))), Err(io::Error::other("unplugged"))]).into_async_read();
    let items: Vec<_> = block_on_stream(source::patches(source::from_reader(broken), Reducer::new())).collect();
    assert_eq!(items.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false]);
}
