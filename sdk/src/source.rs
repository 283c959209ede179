//! Async adapters that read events from a source and return the resulting patches as a `Stream`. They work with any
//! async runtime.
//!
//! ```
//! use futures::{StreamExt, executor::block_on};
//! use offshoot_sdk::{Reducer, source};
//!
//! let log = br#"{"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Hi"}}"#;
//! let patches = source::patches(source::from_reader(&log[..]), Reducer::new());
//! assert!(block_on(patches.collect::<Vec<_>>()).iter().all(Result::is_ok));
//! ```

use std::io;
use std::pin::Pin;

use async_trait::async_trait;
use futures::stream::{self, BoxStream};
use futures::{AsyncBufRead, AsyncBufReadExt, Stream, StreamExt, TryStreamExt};
use tokio_stream::StreamMap;

use crate::acp::{AcpMessage, Normalizer};
use crate::decode::{Line, LineSplitter};
use crate::{AgentId, Event, EventKind, Patch, Reducer};

/// The maximum number of waiting messages that are combined into one batch. A backlog then causes only a few patches.
const MAX_BATCH_MESSAGES: usize = 1024;

/// An async source of events. Implement this trait with the `#[async_trait]` attribute of the `async-trait` crate.
#[async_trait]
pub trait EventSource: Send {
    /// Waits for the next batch of events. `None` means that the source has ended. After an error, this method is not
    /// called again.
    async fn next_events(&mut self) -> io::Result<Option<Vec<Event>>>;
}

#[async_trait]
impl EventSource for Box<dyn EventSource> {
    async fn next_events(&mut self) -> io::Result<Option<Vec<Event>>> {
        self.as_mut().next_events().await
    }
}

/// Applies a source's events to `reducer`, and returns the resulting patches.
///
/// The first patch is a snapshot. The stream ends after an error. Dropping the stream drops the source.
pub fn patches<'a>(source: impl EventSource + 'a, reducer: Reducer) -> BoxStream<'a, io::Result<Patch>> {
    let step = |state: Option<(_, Reducer)>| async move {
        let Some((mut source, mut reducer)) = state else { return io::Result::Ok(None) };
        let events = EventSource::next_events(&mut source).await?;
        let has_more = events.is_some();
        reducer.extend(events.into_iter().flatten());
        let patches = stream::iter(reducer.drain()).map(Ok);
        let next_state = has_more.then_some((source, reducer));
        Ok(Some((patches, next_state)))
    };
    stream::try_unfold(Some((source, reducer)), step).try_flatten().boxed()
}

/// Creates a source that reads ACP messages, one on each line.
///
/// A line that cannot be parsed becomes a diagnostic. To pass one of tokio's readers, wrap it with
/// `tokio_util::compat`.
pub fn from_reader(reader: impl AsyncBufRead + Send) -> impl EventSource {
    ReaderSource { reader: Box::pin(reader), lines: LineSplitter::new(), normalizer: Normalizer::new(), ended: false }
}

/// Creates a source from a stream of ACP messages. Each message is JSON text or a `serde_json::Value`.
pub fn from_stream<'a>(messages: impl Stream<Item = impl AcpMessage + Send + 'a> + Send + 'a) -> impl EventSource + 'a {
    let mut normalizer = Normalizer::new();
    let events = move |batch: Vec<_>| Ok(batch.iter().flat_map(|message| normalizer.push(message)).collect());
    StreamSource(messages.ready_chunks(MAX_BATCH_MESSAGES).map(events).boxed())
}

/// Combines several sources for the same session into one, which returns events in the order in which they arrive. The
/// combined source ends when all the sources have ended.
pub fn merge(sources: impl IntoIterator<Item = Box<dyn EventSource>>) -> impl EventSource {
    let step =
        |mut source: Box<dyn EventSource>| async { Ok(source.next_events().await?.map(|events| (events, source))) };
    let streams: StreamMap<_, _> =
        sources.into_iter().map(|source| stream::try_unfold(source, step).boxed()).enumerate().collect();
    StreamSource(streams.map(|(_, batch)| batch).boxed())
}

/// Adapts a stream of event batches to [`EventSource`].
struct StreamSource<'a>(BoxStream<'a, io::Result<Vec<Event>>>);

#[async_trait]
impl EventSource for StreamSource<'_> {
    async fn next_events(&mut self) -> io::Result<Option<Vec<Event>>> {
        self.0.try_next().await
    }
}

/// The source behind [`from_reader`].
struct ReaderSource<R> {
    reader: Pin<Box<R>>,
    lines: LineSplitter,
    normalizer: Normalizer,
    ended: bool,
}

#[async_trait]
impl<R: AsyncBufRead + Send> EventSource for ReaderSource<R> {
    async fn next_events(&mut self) -> io::Result<Option<Vec<Event>>> {
        let mut events = Vec::new();
        while events.is_empty() && !self.ended {
            let bytes = self.reader.fill_buf().await?;
            let on_line = |line: Line<'_>| {
                let first = events.len();
                match line.record {
                    Ok(record) => events.append(&mut self.normalizer.push(record)),
                    Err(problem) => events.push(Event::new(AgentId::root(), problem)),
                }
                for event in &mut events[first..] {
                    if let EventKind::Diagnostic(diagnostic) = &mut event.kind {
                        diagnostic.line = Some(line.number);
                    }
                }
            };
            let length = bytes.len();
            self.ended = length == 0;
            if self.ended {
                self.lines.finish(on_line)
            } else {
                self.lines.feed(bytes, on_line)
            }
            self.reader.consume_unpin(length);
        }
        if events.is_empty() { Ok(None) } else { Ok(Some(events)) }
    }
}
