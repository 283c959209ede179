//! Splits a fixture's contents into single writes, orders them, and applies them to a folder.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write as _};
use std::path::{Component, Path, PathBuf};

/// What a fixture puts into a home.
#[derive(Default)]
pub(super) struct Contents {
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    pub steps: Vec<Step>,
}

/// A change that the fixture's author has spelled out.
pub(super) enum Step {
    Replace(PathBuf, Vec<u8>),
    Custom(Box<ChangeHome>),
}

type ChangeHome = dyn Fn(&Path) -> io::Result<()>;

/// One change to a home. A reader is polled after each.
#[derive(Clone, Copy)]
pub(super) enum Write<'a> {
    Append(&'a Path, &'a [u8]),
    Replace(&'a Path, &'a [u8]),
    Custom(&'a ChangeHome),
}

/// How the lines of a fixture's files are interleaved. The lines of one file always keep their order.
///
/// Usually one of the first two orders writes the root before its children, and the other writes it after them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WriteOrder {
    ByPath,
    ByPathReversed,
    Alternating,
    AlternatingHalfLines,
}

impl WriteOrder {
    pub const ALL: [Self; 4] = [Self::ByPath, Self::ByPathReversed, Self::Alternating, Self::AlternatingHalfLines];

    pub fn description(self) -> &'static str {
        match self {
            Self::ByPath => "one file after another, in order of path",
            Self::ByPathReversed => "one file after another, in reverse order of path",
            Self::Alternating => "one line of each file in turn",
            Self::AlternatingHalfLines => "half a line of each file in turn",
        }
    }
}

impl Contents {
    pub fn new(mut files: BTreeMap<PathBuf, Vec<u8>>) -> Self {
        // A follower holds back a last line that has no newline, and so could never agree with a whole read.
        for (path, bytes) in &mut files {
            if is_json_lines(path) && bytes.last().is_some_and(|last| *last != b'\n') {
                bytes.push(b'\n');
            }
        }
        Self { files, steps: Vec::new() }
    }

    /// The fewest writes that give the finished home.
    pub fn whole_writes(&self) -> Vec<Write<'_>> {
        let files = self.files.iter().map(|(path, bytes)| Write::Replace(path, bytes));
        files.chain(self.step_writes()).collect()
    }

    /// Small writes that give the finished home.
    pub fn writes_in(&self, order: WriteOrder) -> Vec<Write<'_>> {
        let halves = order == WriteOrder::AlternatingHalfLines;
        let mut by_file: Vec<_> = self.files.iter().map(|(path, bytes)| split_file(path, bytes, halves)).collect();
        if order == WriteOrder::ByPathReversed {
            by_file.reverse();
        }
        let mut writes = match order {
            WriteOrder::ByPath | WriteOrder::ByPathReversed => by_file.concat(),
            WriteOrder::Alternating | WriteOrder::AlternatingHalfLines => alternate(&by_file),
        };
        writes.extend(self.step_writes());
        writes
    }

    fn step_writes(&self) -> impl Iterator<Item = Write<'_>> {
        self.steps.iter().map(|step| match step {
            Step::Replace(path, bytes) => Write::Replace(path, bytes),
            Step::Custom(change) => Write::Custom(change),
        })
    }
}

fn is_json_lines(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

fn split_file<'a>(path: &'a Path, bytes: &'a [u8], halves: bool) -> Vec<Write<'a>> {
    if !is_json_lines(path) || bytes.is_empty() {
        return vec![Write::Replace(path, bytes)];
    }
    let mut writes = Vec::new();
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        if halves {
            let (start, end) = line.split_at(line.len() / 2);
            writes.extend([Write::Append(path, start), Write::Append(path, end)]);
        } else {
            writes.push(Write::Append(path, line));
        }
    }
    writes
}

/// The first write of each file, then the second of each, and so on.
fn alternate<'a>(by_file: &[Vec<Write<'a>>]) -> Vec<Write<'a>> {
    let longest = by_file.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(|index| by_file.iter().filter_map(move |writes| writes.get(index).copied())).collect()
}

impl Write<'_> {
    pub fn apply(self, home: &Path) -> io::Result<()> {
        match self {
            Self::Append(path, bytes) => {
                fs::File::options().create(true).append(true).open(prepare(home, path)?)?.write_all(bytes)
            }
            Self::Replace(path, bytes) => {
                // A rename keeps a follower's thread from seeing an empty file, which would make a check flaky.
                let temporary = home.join(".next-version");
                fs::write(&temporary, bytes)?;
                fs::rename(temporary, prepare(home, path)?)
            }
            Self::Custom(change) => change(home),
        }
    }
}

/// Creates the folder of a fixture's file, and returns the file's full path.
fn prepare(home: &Path, path: &Path) -> io::Result<PathBuf> {
    if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(io::Error::other(format!("`{}` is not a relative path inside the home", path.display())));
    }
    let full = home.join(path);
    fs::create_dir_all(full.parent().unwrap_or(home))?;
    Ok(full)
}
