//! Parses a JSON object into a struct of [`Lazy`] fields. One pass over the object stores every value, and allocates
//! nothing.
//!
//! This is used in place of `#[derive(Deserialize)]` for two reasons. The keys of an update are not all known in one
//! place, because each dialect adds its own. And all structs share the one parser here, whereas a derived parser for
//! each would make the WebAssembly build much larger.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::decode::Lazy;

/// A struct that is filled from a JSON object, key by key.
pub(super) trait Fields<'a> {
    /// Returns the place for the value of `key`, or `None` if the key is not read.
    fn field(&mut self, key: &str) -> Option<&mut Lazy<'a>>;
}

/// Implements `Deserialize` for a struct that implements [`Fields`] and `Default`. As in a struct that derives
/// `Deserialize`, it is an error if a key that is read appears twice.
macro_rules! deserialize_by_fields {
    ($name:ident) => {
        impl<'a, 'de: 'a> serde::Deserialize<'de> for $name<'a> {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut fields = Self::default();
                $crate::acp::fields::fill(&mut fields, stringify!($name), deserializer)?;
                Ok(fields)
            }
        }
    };
}
pub(super) use deserialize_by_fields;

/// `name` is the name of the struct in diagnostics.
pub(super) fn fill<'a, 'de: 'a, D: Deserializer<'de>>(
    fields: &mut dyn Fields<'a>,
    name: &'static str,
    deserializer: D,
) -> Result<(), D::Error> {
    deserializer.deserialize_struct(name, &[], FieldsVisitor { fields, name })
}

/// A key of an object. It is borrowed from the input unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct FieldsVisitor<'f, 'a> {
    fields: &'f mut dyn Fields<'a>,
    name: &'static str,
}

impl<'a, 'de: 'a> Visitor<'de> for FieldsVisitor<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", self.name)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(Key(key)) = map.next_key()? {
            match self.fields.field(&key) {
                Some(field) if field.json().is_empty() => *field = map.next_value()?,
                Some(_) => return Err(A::Error::custom(format_args!("duplicate field `{key}`"))),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}
