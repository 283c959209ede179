//! Runs an example in a temporary home directory.

use std::path::Path;
use std::process::Command;

pub fn run(example: &str, args: &[&Path]) -> String {
    let home = tempfile::tempdir().unwrap();
    let test_binary = std::env::current_exe().unwrap();
    let mut command = Command::new(test_binary.parent().unwrap().with_file_name("examples").join(example));
    let output =
        command.args(args).env_clear().env("HOME", home.path()).env("USERPROFILE", home.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
