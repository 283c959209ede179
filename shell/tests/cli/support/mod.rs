//! A test helper that runs the `offshoot` binary with a temporary home directory and an otherwise empty environment.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub struct Sandbox(tempfile::TempDir);

/// Tests that are run in the background or under `nohup` ignore some signals, and so would the programs that they start.
/// A signal that has a handler goes back to its default in those programs, so this installs handlers that act as the
/// default does.
#[cfg(unix)]
fn restore_default_signals() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGHUP] {
            signal_hook::flag::register_conditional_default(signal, std::sync::Arc::new(true.into())).unwrap();
        }
    });
}

impl Sandbox {
    pub fn new() -> Self {
        #[cfg(unix)]
        restore_default_signals();
        Self(tempfile::tempdir().unwrap())
    }

    pub fn home(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_offshoot"));
        command.args(args).current_dir(self.home()).env_clear();
        command.env("HOME", self.home()).env("USERPROFILE", self.home()).env("LANG", "en_US.UTF-8").env("TZ", "UTC");
        command
    }

    pub fn run(&self, args: &[&str], stdin: &str) -> Output {
        let mut child =
            self.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        child.wait_with_output().unwrap()
    }

    pub fn text(&self, args: &[&str], stdin: &str) -> String {
        let output = self.run(args, stdin);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, args: &[&str], stdin: &str) -> Value {
        serde_json::from_str(&self.text(&[args, &["--json"]].concat(), stdin)).unwrap()
    }
}
