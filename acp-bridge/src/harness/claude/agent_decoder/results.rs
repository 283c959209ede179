//! Decodes what a tool's result adds to its call's block: the output with its attachments, the user's answers, and
//! whether a write created its file or replaced one.

use std::collections::HashMap;
use std::fmt::Write;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{Diff, DiffOperation, Preview, QuestionField};

use super::calls::CallResult;
use crate::harness::claude::records::{Block, blocks_of, texts_of};
use crate::harness::kit::{add_stated_hunks, raw_output, with_answers};

records! {
    /// The structured result of `Write`, and the result or the input of `AskUserQuestion`.
    ResultDetails { r#type, original_file, structured_patch, answers }
    Hunk { old_start, old_lines, new_start, new_lines, lines }
}

/// The part of a call's input that its result completes.
pub(super) enum Incomplete {
    Questions(Vec<QuestionField>),
    /// Changes, which have no hunks yet, and perhaps no operation.
    Diffs(Vec<Diff>),
}

impl Incomplete {
    pub fn of_call(update: &ToolUpdate) -> Option<Box<Self>> {
        match (update.questions.value(), update.preview.value()) {
            (Some(questions), _) => Some(Box::new(Self::Questions(questions.clone()))),
            (_, Some(Preview::Diff { diffs })) => Some(Box::new(Self::Diffs(diffs.clone()))),
            _ => None,
        }
    }

    pub fn complete(self, update: ToolUpdate, result: &CallResult<'_>) -> ToolUpdate {
        match self {
            Self::Questions(questions) => update.questions(answered(questions, result.structured)),
            Self::Diffs(mut diffs) => {
                let details: ResultDetails<'_> = result.structured.object();
                let is_write = diffs.iter().any(|diff| diff.operation.is_none());
                let written = if is_write { WriteResult::from_details(&details, result) } else { None };
                let patch = written.as_ref().and_then(|written| written.patch.clone());
                if let Some(written) = written {
                    written.apply(&mut diffs);
                }
                match patch.or_else(|| unified_diff(details.structured_patch)) {
                    Some(patch) => add_stated_hunks(&mut diffs, &patch),
                    None if !is_write => return update,
                    None => {}
                }
                update.preview(Preview::Diff { diffs })
            }
        }
    }
}

/// Adds the result's text and attachments to `update`.
pub(super) fn with_output(update: ToolUpdate, result: &CallResult<'_>, wants_raw: bool) -> ToolUpdate {
    let attachments: Vec<_> = blocks_of(result.content).iter().filter_map(Block::attachment).collect();
    let raw = if wants_raw { raw_output(result.structured, &attachments) } else { None };
    // Most results are one string, which is then not copied again.
    let text = result.content.str().map_or_else(|| texts_of(result.content).join("\n"), String::from);
    let text = without_markup(text, result.is_error);
    update
        .output(Some(text).filter(|text| !text.is_empty()))
        .raw_output(raw)
        .attachments(Some(attachments).filter(|attachments| !attachments.is_empty()))
}

/// Removes what Claude Code adds to a result for the model alone: the tag around an error, and the reminders after the
/// lines of a file. Those lines all start with their numbers, so a reminder cannot be part of the file.
fn without_markup(mut text: String, is_error: bool) -> String {
    if is_error
        && let Some(error) =
            text.strip_prefix("<tool_use_error>").and_then(|rest| rest.strip_suffix("</tool_use_error>"))
    {
        return error.to_owned();
    }
    let is_numbered = |line: &str| {
        let number = line.split_once(['→', '\t']).map(|(number, _)| number.trim_start());
        number.is_some_and(|number| number.parse::<u64>().is_ok())
    };
    if text.trim_end().ends_with("</system-reminder>")
        && let Some((lines, _)) = text.split_once("\n\n<system-reminder>")
        && lines.lines().all(is_numbered)
    {
        text.truncate(lines.len());
    }
    text
}

/// Adds the answers in `holder`, an object whose `answers` lists them by the text of their questions.
pub(in crate::harness::claude) fn answered(questions: Vec<QuestionField>, holder: Lazy<'_>) -> Vec<QuestionField> {
    let answers: HashMap<String, Lazy<'_>> = holder.object::<ResultDetails<'_>>().answers.object();
    with_answers(questions, |question| answers.get(question.text.as_ref()?).copied())
}

/// What the result of a call that writes a whole file says about that file.
pub(super) struct WriteResult {
    operation: DiffOperation,
    old_text: Option<String>,
    patch: Option<String>,
}

impl WriteResult {
    /// A child's results often have no structured form, and then only their wording shows the operation.
    pub fn read(result: &CallResult<'_>) -> Option<Self> {
        Self::from_details(&result.structured.object(), result)
    }

    fn from_details(details: &ResultDetails<'_>, result: &CallResult<'_>) -> Option<Self> {
        let texts = texts_of(result.content);
        let text = texts.first().map_or("", |text| text.trim_start_matches("<tool_use_error>"));
        let says_that_it_existed = ["The file ", "File has not been read", "File has been modified"];
        // An `Edit` with no old text creates its file. Its result has no type, and an empty original.
        let edit_created = !details.r#type.is_some() && details.original_file.is("");
        if details.r#type.is("create") || edit_created || text.starts_with("File created") {
            Some(Self { operation: DiffOperation::Add, old_text: None, patch: None })
        } else if details.r#type.is("update") || says_that_it_existed.iter().any(|start| text.starts_with(start)) {
            let old_text = details.original_file.str().map(String::from);
            let patch = if old_text.is_none() { unified_diff(details.structured_patch) } else { None };
            Some(Self { operation: DiffOperation::Modify, old_text, patch })
        } else {
            None
        }
    }

    /// Completes the first change that has no operation.
    pub fn apply(self, diffs: &mut [Diff]) {
        if let Some(diff) = diffs.iter_mut().find(|diff| diff.operation.is_none()) {
            diff.operation = Some(self.operation);
            diff.old_text = self.old_text;
            diff.patch = self.patch;
        }
    }
}

fn unified_diff(hunks: Lazy<'_>) -> Option<String> {
    let mut patch = String::new();
    for hunk in hunks.items().into_iter().map(Lazy::object::<Hunk<'_>>) {
        let old = format!("{},{}", hunk.old_start.u64()?, hunk.old_lines.u64()?);
        let new = format!("{},{}", hunk.new_start.u64()?, hunk.new_lines.u64()?);
        writeln!(patch, "@@ -{old} +{new} @@").ok()?;
        for line in hunk.lines.items() {
            writeln!(patch, "{}", line.str()?).ok()?;
        }
    }
    Some(patch).filter(|patch| !patch.is_empty())
}
