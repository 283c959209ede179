//! Runs the command of `watch --all --exec` for each event.
//!
//! The command line is never changed. An event reaches the command as JSON on its standard input, and in environment
//! variables, so a transcript's text is only ever data.

use std::io::{self, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Condvar, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use futures::executor::block_on_stream;
use offshoot_acp_bridge::follow::AttentionEvent;
use offshoot_sdk::Catalog;

use super::lines::describe;
use super::{Events, fell_behind};
use crate::render::{self, text};

/// The next command starts when the previous one has ended or has run this long. Quick commands therefore run in the
/// order of their events, and a slow one holds up nothing.
const HEAD_START: Duration = Duration::from_millis(250);
/// Further events wait while this many commands are running.
const MAX_RUNNING: usize = 32;
/// A command is killed after this long, so that commands which hang cannot keep later ones from running.
const TIME_LIMIT: Duration = Duration::from_secs(60);
const CHECK_INTERVAL: Duration = Duration::from_millis(10);
/// Systems refuse to start a process whose environment is large.
const MAX_VARIABLE_CHARS: usize = 1000;

/// The latest failure of a command, for a view that owns the terminal.
#[derive(Clone, Default)]
pub struct LastProblem(Arc<Mutex<Option<String>>>);

impl LastProblem {
    pub fn take(&self) -> Option<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

pub struct CommandRunner {
    command: String,
    catalog: Catalog,
    /// Whether a view is on the terminal, so that nothing else may write to it.
    is_silent: bool,
    last_problem: LastProblem,
    running: Mutex<usize>,
    has_ended: Condvar,
}

impl CommandRunner {
    pub fn new(command: String, catalog: &Catalog, is_silent: bool) -> Self {
        let catalog = catalog.clone();
        let last_problem = LastProblem::default();
        Self { command, catalog, is_silent, last_problem, running: Mutex::new(0), has_ended: Condvar::new() }
    }

    /// Runs the command for each event, on threads that last until the process exits.
    pub fn start(self, events: Events) -> LastProblem {
        let last_problem = self.last_problem.clone();
        let runner = Arc::new(self);
        thread::spawn(move || {
            for event in block_on_stream(events) {
                runner.launch(event);
            }
            runner.report(&fell_behind().to_string());
        });
        last_problem
    }

    fn launch(self: &Arc<Self>, event: AttentionEvent) {
        let running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let running = self.has_ended.wait_while(running, |running| *running >= MAX_RUNNING);
        *running.unwrap_or_else(PoisonError::into_inner) += 1;
        let (ended, has_ended) = mpsc::channel();
        let runner = self.clone();
        thread::spawn(move || {
            match runner.run(&event) {
                Ok(status) if status.success() => {}
                Ok(status) => runner.report(&status.to_string()),
                Err(error) => runner.report(&error.to_string()),
            }
            *runner.running.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
            runner.has_ended.notify_one();
            ended.send(()).ok();
        });
        has_ended.recv_timeout(HEAD_START).ok();
    }

    fn run(&self, event: &AttentionEvent) -> io::Result<ExitStatus> {
        // Writing to a pipe would block if the command does not read it.
        let mut input = tempfile::tempfile()?;
        input.write_all(format!("{}\n", serde_json::to_string(event)?).as_bytes())?;
        input.rewind()?;
        // Standard output has the events, so the command's goes to standard error.
        let output = || if self.is_silent { Stdio::null() } else { io::stderr().into() };
        let mut command = shell(&self.command);
        command.envs(variables(event, &self.catalog)).stdin(input).stdout(output()).stderr(output());
        let mut child = command.spawn()?;
        let began = Instant::now();
        while began.elapsed() < TIME_LIMIT {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            thread::sleep(CHECK_INTERVAL.max(began.elapsed() / 10));
        }
        kill(&mut child)?;
        child.wait()?;
        Err(io::Error::other(format!("it was stopped after {} seconds", TIME_LIMIT.as_secs())))
    }

    fn report(&self, reason: &str) {
        let problem = self.catalog.format("watch.commandFailed", &[("reason", &reason)]);
        if self.is_silent {
            *self.last_problem.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(problem);
        } else {
            render::warn_that(&problem, &self.catalog);
        }
    }
}

/// The environment variables that describe an event. All are set for every event, some to an empty text.
fn variables(event: &AttentionEvent, catalog: &Catalog) -> [(&'static str, String); 8] {
    let session = &event.session;
    let message = event.request.as_ref().map(|request| describe(request, catalog)).or_else(|| event.message.clone());
    let variables = [
        ("OFFSHOOT_EVENT", event.kind.as_str()),
        ("OFFSHOOT_STATE", event.state.as_str()),
        ("OFFSHOOT_LABEL", &event.state.label(catalog)),
        ("OFFSHOOT_SESSION", event.target.as_deref().unwrap_or(&event.session_id)),
        ("OFFSHOOT_HARNESS", &session.harness),
        ("OFFSHOOT_PROJECT", session.project.as_deref().unwrap_or_default()),
        ("OFFSHOOT_TITLE", session.title.as_deref().unwrap_or_default()),
        ("OFFSHOOT_MESSAGE", message.as_deref().unwrap_or_default()),
    ];
    variables.map(|(name, value)| (name, variable_value(value, cfg!(windows))))
}

/// Makes one bounded line without control characters.
///
/// `cmd.exe` expands `%NAME%` before it parses the line, so a value could add commands of its own. For that shell,
/// every character that it would act on becomes a space.
fn variable_value(value: &str, is_for_cmd: bool) -> String {
    let line = text::one_line(value);
    let harmless = |c| if is_for_cmd && "\"&|<>^%!()".contains(c) { ' ' } else { c };
    line.chars().take(MAX_VARIABLE_CHARS).map(harmless).collect()
}

/// The command has a process group of its own, so that all that it starts can be killed with it.
#[cfg(unix)]
fn shell(line: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line).process_group(0);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd.exe");
    // With `/S`, the shell removes the outer quotes and leaves the rest of the line as it is.
    command.args(["/D", "/V:OFF", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

#[cfg(unix)]
fn kill(child: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    Ok(kill_process_group(Pid::from_child(child), Signal::KILL)?)
}

#[cfg(windows)]
fn kill(child: &mut Child) -> io::Result<()> {
    child.kill()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_one_bounded_line_without_control_characters() {
        assert_eq!(variable_value("a\0b\n\x1b[31m$(c) & d", false), "ab $(c) & d");
        assert_eq!(variable_value(&"长".repeat(5000), false).chars().count(), MAX_VARIABLE_CHARS);
    }

    #[test]
    fn a_value_has_nothing_that_cmd_acts_on() {
        assert_eq!(variable_value(r#"a" & calc | %PATH% > x"#, true), "a    calc    PATH    x");
    }
}
