//! Generates the chaining setters of the public types. Those types are `#[non_exhaustive]`, so other crates cannot
//! build them with struct literals.

use std::borrow::Cow;

use crate::ids::{AgentId, ToolCallId};

/// The argument of a setter: either a value or an `Option` of that value.
///
/// For example, `.title("Fix the tests")` and `.title(record.title)` both compile when `record.title` is an
/// `Option<String>`. A decoder can therefore pass an optional field of a record without unwrapping it.
#[doc(alias = "IntoOption")]
pub trait Optional<T> {
    /// Converts the argument into an `Option`.
    fn into_option(self) -> Option<T>;
}

impl<T> Optional<T> for T {
    fn into_option(self) -> Option<T> {
        Some(self)
    }
}

impl<T> Optional<T> for Option<T> {
    fn into_option(self) -> Option<T> {
        self
    }
}

/// Lets the setters of the listed types also take `&str`, `Cow<str>`, and an `Option` of either.
macro_rules! optional_from_text {
    ($($target:ty),*) => {$(
        optional_from_text!($target: &str, Cow<'_, str>);
    )*};
    ($target:ty: $($text:ty),*) => {$(
        impl Optional<$target> for $text {
            fn into_option(self) -> Option<$target> {
                Some(self.into())
            }
        }

        impl Optional<$target> for Option<$text> {
            fn into_option(self) -> Option<$target> {
                self.map(Into::into)
            }
        }
    )*};
}

optional_from_text!(String, AgentId, ToolCallId);

/// Gives a type one chaining setter for each of the listed `Option` fields.
macro_rules! setters {
    ($type:ty { $($field:ident: $value:ty),* $(,)? }) => {
        impl $type {$(
            #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
            #[must_use]
            pub fn $field(mut self, $field: impl $crate::builder::Optional<$value>) -> Self {
                self.$field = $field.into_option();
                self
            }
        )*}
    };
}

/// A predicate for serde's `skip_serializing_if`, which leaves a false flag out of the JSON.
pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}
