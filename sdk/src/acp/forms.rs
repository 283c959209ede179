//! Reads the form of an `elicitation/create` request, which is a flat JSON Schema, and the user's answers to it.

use std::fmt;
use std::marker::PhantomData;

use foldhash::{HashMap, HashSet};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::wire::wire;
use crate::decode::Lazy;
use crate::model::{QuestionField, QuestionKind, QuestionOption};

wire! {
    /// The schema of a form, of one of its fields, of a list's items, or of one option.
    Schema {
        r#type, title, description, properties, required, default, items, r#enum, enum_names, one_of, any_of, r#const,
    }
}

impl QuestionField {
    /// Returns the fields of a form, which is a flat JSON Schema like the `requestedSchema` of ACP and MCP. They keep
    /// the order of the schema's text.
    pub fn from_json_schema(schema: Lazy<'_>) -> Vec<Self> {
        fields(schema)
    }
}

/// Returns the fields of a form, in the order of the schema's text.
pub(super) fn fields(schema: Lazy<'_>) -> Vec<QuestionField> {
    let schema: Schema<'_> = schema.object();
    let required: HashSet<_> = schema.required.items().into_iter().filter_map(Lazy::str).collect();
    let field = |(id, property): (String, Lazy<'_>)| {
        let property: Schema<'_> = property.object();
        let is_list = property.r#type.is("array");
        let options = if is_list { options(&property.items.object()) } else { options(&property) };
        let kind = match property.r#type.str().as_deref() {
            Some("array") if !options.is_empty() => QuestionKind::MultipleChoice,
            Some("string") | None if !options.is_empty() => QuestionKind::Choice,
            Some("string") => QuestionKind::Text,
            Some("number") => QuestionKind::Number,
            Some("integer") => QuestionKind::Integer,
            Some("boolean") => QuestionKind::Boolean,
            _ => QuestionKind::Unknown,
        };
        let is_required = required.contains(&*id);
        let field = QuestionField::new(id, kind, options).title(property.title.filled());
        QuestionField {
            required: is_required,
            ..field.text(property.description.filled()).default(value(property.default))
        }
    };
    schema.properties.object::<Entries<'_>>().0.into_iter().map(field).collect()
}

/// Gives each field its value in `content`, which is the object of answers in the client's response.
pub(super) fn add_answers(fields: &mut [QuestionField], content: Lazy<'_>) {
    let answers: HashMap<_, _> = content.object::<Entries<'_>>().0.into_iter().collect();
    for field in fields {
        field.answer = answers.get(&field.id).and_then(|answer| value(*answer));
    }
}

/// Returns the options of a choice, which are either objects with titles or plain strings.
fn options(schema: &Schema<'_>) -> Vec<QuestionOption> {
    let titled = schema.one_of.items().into_iter().chain(schema.any_of.items()).filter_map(|option| {
        let option: Schema<'_> = option.object();
        let value = option.r#const.str()?;
        let label = option.title.filled().unwrap_or(value.clone());
        Some(QuestionOption::new(value, label).description(option.description.filled()))
    });
    let names = schema.enum_names.items();
    let plain = schema.r#enum.items().into_iter().enumerate().filter_map(|(index, value)| {
        let value = value.str()?;
        let label = names.get(index).and_then(|name| name.filled()).unwrap_or(value.clone());
        Some(QuestionOption::new(value, label))
    });
    titled.chain(plain).collect()
}

fn value(field: Lazy<'_>) -> Option<Value> {
    field.raw().map(|raw| raw.to_value())
}

/// The entries of a JSON object, in the order of its text. The map types of `serde_json` would sort them.
#[derive(Default)]
pub(super) struct Entries<'a>(pub Vec<(String, Lazy<'a>)>);

impl<'a, 'de: 'a> Deserialize<'de> for Entries<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<'a>(PhantomData<Lazy<'a>>);

impl<'a, 'de: 'a> Visitor<'de> for EntriesVisitor<'a> {
    type Value = Entries<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entries<'a>, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        Ok(Entries(entries))
    }
}
