//! Parses a JSON object whose keys are not all known in one place, because each dialect adds its own. One pass over
//! the object stores every value, and allocates nothing.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::decode::Lazy;

/// A struct that is filled from a JSON object, key by key.
pub(super) trait Fields<'a>: Default {
    /// The name of the struct in diagnostics.
    const NAME: &'static str;

    /// Returns the place for the value of `key`, or `None` if the key is not read.
    fn field(&mut self, key: &str) -> Option<&mut Lazy<'a>>;
}

/// Deserializes a `T`. As in a struct that derives `Deserialize`, it is an error if a key that is read appears twice.
#[inline]
pub(super) fn deserialize<'a, 'de: 'a, T: Fields<'a>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_struct(T::NAME, &[], FieldsVisitor(PhantomData))
}

/// A key of an object. It is borrowed from the input unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct FieldsVisitor<'a, T>(PhantomData<(Lazy<'a>, T)>);

impl<'a, 'de: 'a, T: Fields<'a>> Visitor<'de> for FieldsVisitor<'a, T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", T::NAME)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let mut fields = T::default();
        while let Some(Key(key)) = map.next_key()? {
            match fields.field(&key) {
                Some(field) if field.json().is_empty() => *field = map.next_value()?,
                Some(_) => return Err(A::Error::custom(format_args!("duplicate field `{key}`"))),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(fields)
    }
}
