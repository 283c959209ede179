//! Decodes a tool's result: its outcome, and what it adds to its call's block, such as the user's answers or whether a
//! write created its file.

use std::collections::HashMap;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{Diff, DiffOperation, Preview, QuestionField, Status, ToolStatus};

use super::records::{CallResult, Function, Part, Response, ResultDisplay, parse_status, result_status};
use crate::harness::kit::{add_stated_hunks, with_answers};

records! {
    /// The `resultDisplay` of an edit or of a question.
    DisplayDetails { original_content, original_content_truncated, file_diff, file_diff_truncated, answers }
    Answer { question, answer }
}

/// A call's result, from a transcript, a hook or headless output.
pub(super) struct FinishedCall<'a> {
    pub function: Function<'a>,
    pub response: Response<'a>,
    /// The parts that follow the response, such as an image that was read.
    pub following: &'a [Part<'a>],
    pub status: ToolStatus,
    /// What Qwen Code shows the user for the result.
    pub display: Lazy<'a>,
    pub launch: LaunchResult,
}

/// What a launch's result says about its child.
pub(super) struct LaunchResult {
    pub background: bool,
    /// The child's outcome, which can differ from the call's.
    pub status: Option<Status>,
}

impl<'a> FinishedCall<'a> {
    pub fn new(mut function: Function<'a>, response: Response<'a>, result: &CallResult<'a>) -> Self {
        if function.id.filled().is_none() {
            function.id = result.call_id;
        }
        let displayed = result.result_display.object::<ResultDisplay<'_>>().status;
        let launch = LaunchResult {
            background: displayed.is("background"),
            status: displayed.str().and_then(|status| parse_status(&status)).filter(|status| status.is_outcome()),
        };
        let status = result_status(result, &response);
        Self { function, response, following: &[], status, display: result.result_display, launch }
    }
}

/// The part of a call's input that its result completes.
pub(super) enum Incomplete {
    Questions(Vec<QuestionField>),
    /// A change that has no hunks yet. If it writes a whole file, it has no old text and no operation either.
    Change(Diff),
}

impl Incomplete {
    pub fn of_call(update: &ToolUpdate) -> Option<Box<Self>> {
        match (update.questions.value(), update.preview.value()) {
            (Some(questions), _) => Some(Box::new(Self::Questions(questions.clone()))),
            (_, Some(Preview::Diff { diffs })) => match &diffs[..] {
                [diff] => Some(Box::new(Self::Change(diff.clone()))),
                _ => None,
            },
            _ => None,
        }
    }

    /// `update` must have the result's output. In a child's transcript a result has no `display`, and then only the
    /// output's wording shows the operation.
    pub fn complete(self, update: ToolUpdate, display: Lazy<'_>) -> ToolUpdate {
        let details: DisplayDetails<'_> = display.object();
        match self {
            Self::Questions(questions) => {
                let answers = details.answers.items().into_iter().map(Lazy::object::<Answer<'_>>);
                let by_text: HashMap<_, _> =
                    answers.filter_map(|item| Some((item.question.str()?, item.answer))).collect();
                update.questions(with_answers(questions, |question| by_text.get(question.text.as_deref()?).copied()))
            }
            Self::Change(diff) => {
                let output = update.output.value().map_or("", String::as_str);
                let original = details.original_content;
                let diff = if diff.operation.is_some() {
                    diff
                } else if output.starts_with("Successfully created") || output.starts_with("Created new file") {
                    diff.operation(DiffOperation::Add)
                } else if output.starts_with("Successfully overwrote") || original.filled().is_some() {
                    let is_whole = details.original_content_truncated.bool() != Some(true);
                    diff.operation(DiffOperation::Modify).old_text(if is_whole { original.str() } else { None })
                } else {
                    diff
                };
                let mut diffs = vec![diff];
                if let Some(patch) = details.file_diff.str()
                    && details.file_diff_truncated.bool() != Some(true)
                {
                    add_stated_hunks(&mut diffs, &patch);
                }
                update.preview(Preview::Diff { diffs })
            }
        }
    }
}
