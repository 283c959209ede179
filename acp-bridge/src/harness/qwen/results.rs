//! Decodes what a tool's result adds to its call's block: the user's answers, and whether a write created its file or
//! replaced one.

use std::collections::HashMap;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{Diff, DiffOperation, Preview, QuestionField};

use crate::harness::kit::with_answers;

records! {
    /// The `resultDisplay` of an edit or of a question.
    DisplayDetails { original_content, original_content_truncated, answers }
    Answer { question, answer }
}

/// The part of a call's input that its result completes.
pub(super) enum Incomplete {
    Questions(Vec<QuestionField>),
    /// A change that has no old text, and no operation yet.
    Write(Diff),
}

impl Incomplete {
    pub fn of_call(update: &ToolUpdate) -> Option<Box<Self>> {
        match (update.questions.value(), update.preview.value()) {
            (Some(questions), _) => Some(Box::new(Self::Questions(questions.clone()))),
            (_, Some(Preview::Diff { diffs })) => match &diffs[..] {
                [diff] if diff.operation.is_none() => Some(Box::new(Self::Write(diff.clone()))),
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
            Self::Write(diff) => {
                let output = update.output.value().map_or("", String::as_str);
                let original = details.original_content;
                let diff = if output.starts_with("Successfully created") || output.starts_with("Created new file") {
                    diff.operation(DiffOperation::Add)
                } else if output.starts_with("Successfully overwrote") || original.filled().is_some() {
                    let is_whole = details.original_content_truncated.bool() != Some(true);
                    diff.operation(DiffOperation::Modify).old_text(if is_whole { original.str() } else { None })
                } else {
                    diff
                };
                update.preview(Preview::Diff { diffs: vec![diff] })
            }
        }
    }
}
