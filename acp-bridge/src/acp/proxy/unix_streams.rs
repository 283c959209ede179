//! The streams of the proxied connection on Unix. When one side closes a stream, the proxy closes its counterpart at
//! once, so the other side gets the same end of file or broken pipe as without a proxy.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::process::parent_id;
use std::process::{ChildStdin, ChildStdout};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags, open};

use super::forwarder::{Forwarder, Stopped};

const CLOSED: PollFlags = PollFlags::ERR.union(PollFlags::HUP);

/// The proxy's standard input and output, which lead to the editor.
#[derive(Clone)]
pub(super) struct EditorStreams {
    input: Arc<EditorStream>,
    output: Arc<EditorStream>,
    parent: u32,
}

struct EditorStream(Mutex<StreamState>);

enum StreamState {
    Open(Arc<File>),
    /// The editor has closed its end, or it makes no difference whether it has.
    Closed,
    /// The agent has closed its output, while the editor was still reading.
    ClosedByAgent(Option<PipeHandle>),
}

impl EditorStreams {
    /// Moves the standard streams to new descriptors, which can be closed, and puts `/dev/null` in their place.
    pub fn take() -> io::Result<Self> {
        io::stdout().flush()?;
        let input = EditorStream::duplicate(rustix::stdio::stdin())?;
        let output = EditorStream::duplicate(rustix::stdio::stdout())?;
        let null = File::options().read(true).write(true).open("/dev/null")?;
        rustix::stdio::dup2_stdin(&null)?;
        rustix::stdio::dup2_stdout(&null)?;
        Ok(Self { input, output, parent: parent_id() })
    }

    pub fn forward_to_agent(&self, forwarder: &Forwarder, agent: ChildStdin) {
        let Some(editor) = self.input.file() else { return };
        forward(forwarder, &editor, &OwnedFd::from(agent).into());
        *self.input.lock() = StreamState::Closed;
    }

    pub fn forward_from_agent(&self, forwarder: &Forwarder, agent: ChildStdout) {
        let Some(editor) = self.output.file() else { return };
        let stopped = forward(forwarder, &OwnedFd::from(agent).into(), &editor);
        *self.output.lock() = match stopped {
            Stopped::InputEnded => StreamState::ClosedByAgent(PipeHandle::of(&editor)),
            Stopped::OutputClosed => StreamState::Closed,
        };
    }

    /// Whether the input is closed, and the editor no longer reads the output. This does not depend on the forwarders, which may be waiting for an
    /// agent that no longer reads.
    ///
    /// After the agent has closed the output, the editor's end of it cannot be seen on every system. So the exit of the
    /// proxy's parent then counts too.
    pub fn has_gone(&self) -> bool {
        let streams = [(&self.input, PollFlags::IN), (&self.output, PollFlags::OUT)];
        streams.into_iter().all(|(stream, direction)| match &*stream.lock() {
            StreamState::Open(file) => is_other_end_closed(file, direction),
            StreamState::Closed => true,
            StreamState::ClosedByAgent(pipe) => {
                parent_id() != self.parent || pipe.as_ref().is_some_and(PipeHandle::has_no_reader)
            }
        })
    }
}

impl EditorStream {
    fn duplicate(stream: BorrowedFd<'_>) -> io::Result<Arc<Self>> {
        let file = Arc::new(File::from(stream.try_clone_to_owned()?));
        Ok(Arc::new(Self(Mutex::new(StreamState::Open(file)))))
    }

    fn file(&self) -> Option<Arc<File>> {
        match &*self.lock() {
            StreamState::Open(file) => Some(file.clone()),
            _ => None,
        }
    }

    fn lock(&self) -> MutexGuard<'_, StreamState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_other_end_closed(file: &File, direction: PollFlags) -> bool {
    let mut polled = [PollFd::new(file, direction)];
    poll(&mut polled, Some(&Timespec::default())).is_ok() && polled[0].revents().intersects(CLOSED)
}

/// Refers to a pipe without counting as its reader or writer. Only Linux has such handles.
struct PipeHandle(OwnedFd);

impl PipeHandle {
    #[cfg(target_os = "linux")]
    fn of(file: &File) -> Option<Self> {
        if !std::os::unix::fs::FileTypeExt::is_fifo(&file.metadata().ok()?.file_type()) {
            return None;
        }
        open(path_of(file), OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok().map(Self)
    }

    #[cfg(not(target_os = "linux"))]
    fn of(_: &File) -> Option<Self> {
        None
    }

    fn has_no_reader(&self) -> bool {
        match open(path_of(&self.0), OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty()) {
            Ok(writer) => is_other_end_closed(&writer.into(), PollFlags::OUT),
            Err(error) => error == rustix::io::Errno::NXIO,
        }
    }
}

fn path_of(file: &impl AsRawFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn forward(forwarder: &Forwarder, input: &File, output: &File) -> Stopped {
    forwarder.run(WatchedInput { input, output: output.as_fd() }, output)
}

/// Reads `input`, but fails with a broken pipe as soon as nobody reads `output`. Otherwise the proxy would notice that
/// only after it has accepted another message.
struct WatchedInput<'a> {
    input: &'a File,
    output: BorrowedFd<'a>,
}

impl Read for WatchedInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut polled = [PollFd::new(self.input, PollFlags::IN), PollFd::new(&self.output, PollFlags::empty())];
        poll(&mut polled, None)?;
        if polled[1].revents().intersects(CLOSED) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        self.input.read(buffer)
    }
}
