//! Setters for `#[non_exhaustive]` types, which other crates cannot write as literals.

use std::borrow::Cow;

use crate::ids::{AgentId, ToolCallId};

/// A value or an `Option` of it, so that a setter takes a record's optional field as it is.
pub trait Optional<T> {
    /// The value, if there is one.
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

pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}
