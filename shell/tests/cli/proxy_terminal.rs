//! Tests of `offshoot proxy` in a terminal, where the agent shares the editor's process group. The program `script`
//! provides the terminal, and shell scripts act as the editor and the agent.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::support::Sandbox;

struct Terminal {
    process: Child,
    screen: BufReader<ChildStdout>,
    _sandbox: Sandbox,
}

impl Terminal {
    /// Runs the editor's script, in which `$PROXY` is the command that runs the agent's script through the proxy.
    fn run(editor: &str, agent: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("editor", editor);
        sandbox.write("agent", agent);
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_offshoot"), sandbox.home().join("offshoot")).unwrap();
        let mut script = Command::new("script");
        script.args(["--quiet", "--command", "exec sh editor", "/dev/null"]).current_dir(sandbox.home()).env_clear();
        script.env("HOME", sandbox.home()).env("PATH", std::env::var_os("PATH").unwrap());
        script.env("PROXY", "./offshoot proxy -- sh agent");
        let mut process = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { screen: BufReader::new(process.stdout.take().unwrap()), process, _sandbox: sandbox }
    }

    fn type_in(&mut self, keys: &str) {
        self.process.stdin.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for a line with this label, and returns the rest of that line.
    fn line_after(&mut self, label: &str) -> String {
        let mut lines = (&mut self.screen).lines().map(Result::unwrap);
        lines.find_map(|line| Some(line.split_once(label)?.1.trim().to_owned())).unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn the_agent_and_then_the_editor_read_the_terminal() {
    let editor = "$PROXY < /dev/null; read word; echo editor: $word";
    let mut terminal = Terminal::run(editor, "read word < /dev/tty; echo agent: $word");
    terminal.type_in("one\ntwo\n");
    assert_eq!([terminal.line_after("agent:"), terminal.line_after("editor:")], ["one", "two"]);
}

#[test]
fn ctrl_c_reaches_the_agent_once() {
    // The proxy forwards signals in the order of their numbers, so a second `INT` would come before the `USR1`.
    let agent = "trap 'count=$((count + 1)); kill -s USR1 $PPID' INT; trap 'echo count: $count; exit' USR1
        echo ready:; while :; do sleep 0.05; done";
    let mut terminal = Terminal::run("trap : INT; $PROXY < /dev/null", agent);
    terminal.line_after("ready:");
    terminal.type_in("\x03");
    assert_eq!(terminal.line_after("count:"), "1");
}

#[test]
fn the_processes_of_the_agent_are_ended_and_those_of_the_editor_are_not() {
    // The pipe to `cat` closes only when every process of the agent has ended.
    let editor = "sleep 600 & own=$!; $PROXY < /dev/null 2>&1 | cat; kill $own && echo editor: intact";
    let children = "trap '' TERM; (sleep 600 &);";
    for ending in ["exit", "env -i sleep 600 & kill -s KILL $PPID; wait"] {
        let mut terminal = Terminal::run(editor, &format!("{children} {ending}"));
        assert_eq!(terminal.line_after("editor:"), "intact", "{ending}");
    }
}
