//! Adds the user's answers, from the result of a question tool, to the questions of its call.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{QuestionField, QuestionKind, QuestionOption};
use serde_json::Value;

const SEPARATOR: &str = ", ";
/// More choices than a person makes. Each is compared with every option, so the rest is left as one text.
const MAX_CHOICES: usize = 64;

/// Returns `questions` with their answers. `answer_to` finds the answer to one question: a string or a list of strings.
///
/// The answer to a multiple-choice question becomes a list, also if the harness has joined the choices with commas.
///
/// ```
/// use offshoot_acp_bridge::harness::kit::with_answers;
/// use offshoot_sdk::{QuestionField, QuestionKind, QuestionOption, decode};
///
/// let options = ["Red, or pink", "Blue"].map(|label| QuestionOption::new(label, label));
/// let question = QuestionField::new("colors", QuestionKind::MultipleChoice, options.into());
/// let answered = with_answers(vec![question], |_| decode::parse(br#""Red, or pink, Blue""#).ok());
/// assert_eq!(answered[0].answer, Some(serde_json::json!(["Red, or pink", "Blue"])));
/// ```
pub fn with_answers<'a>(
    mut questions: Vec<QuestionField>,
    answer_to: impl Fn(&QuestionField) -> Option<Lazy<'a>>,
) -> Vec<QuestionField> {
    for question in &mut questions {
        let Some(answer) = answer_to(question) else { continue };
        let is_multiple = question.kind == QuestionKind::MultipleChoice;
        let mut values = match answer.filled() {
            Some(joined) if is_multiple => split_choices(&joined, &question.options),
            Some(text) => vec![text.into()],
            None => answer.items().into_iter().filter_map(Lazy::filled).map(String::from).collect(),
        };
        question.answer = match values.len() {
            0 => None,
            1 if !is_multiple => values.pop().map(Value::from),
            _ => Some(values.into()),
        };
    }
    questions
}

/// Splits a text into the options with which it starts. What follows them was typed by the user, and stays whole.
fn split_choices(joined: &str, options: &[QuestionOption]) -> Vec<String> {
    let mut choices = Vec::new();
    let mut rest = joined;
    while choices.len() < MAX_CHOICES
        && let Some((choice, after)) = first_choice(rest, options)
    {
        choices.push(choice);
        rest = after;
    }
    if !rest.is_empty() {
        choices.push(rest.to_owned());
    }
    choices
}

/// The longest option or the quoted string with which `text` starts, and the text after its separator.
fn first_choice<'a>(text: &'a str, options: &[QuestionOption]) -> Option<(String, &'a str)> {
    let after_separator = |rest: &'a str| if rest.is_empty() { Some(rest) } else { rest.strip_prefix(SEPARATOR) };
    let matching =
        options.iter().filter_map(|option| Some((option, after_separator(text.strip_prefix(&option.value)?)?)));
    if let Some((option, rest)) = matching.max_by_key(|(option, _)| option.value.len()) {
        return Some((option.value.clone(), rest));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let quoted = strings.next()?.ok()?;
    Some((quoted, after_separator(text.get(strings.byte_offset()..)?)?))
}
