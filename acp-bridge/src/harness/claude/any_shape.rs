//! [`AnyShape`], a field type that accepts any JSON value and is parsed in the same pass as its record. If a release of
//! Claude Code changes the field's JSON type, only that field is lost, and the record still parses.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// Any JSON value, with objects read as `T`.
#[derive(Debug, Default)]
pub(crate) enum AnyShape<'a, T> {
    Text(Cow<'a, str>),
    Object(T),
    /// The objects in an array. Other items are dropped.
    List(List<T>),
    #[default]
    Other,
}

/// A list that needs no allocation for one item. Claude Code writes one block per line, so most arrays have one.
#[derive(Debug, Default)]
pub(crate) enum List<T> {
    #[default]
    Empty,
    One(T),
    Many(Vec<T>),
}

impl<T> List<T> {
    #[inline]
    pub fn push(&mut self, item: T) {
        match self {
            Self::Empty => *self = Self::One(item),
            Self::Many(items) => items.push(item),
            Self::One(_) => {
                if let Self::One(first) = std::mem::take(self) {
                    *self = Self::Many(vec![first, item]);
                }
            }
        }
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::Empty => None,
            Self::One(item) => Some(item),
            Self::Many(items) => items.last_mut(),
        }
    }
}

impl<T> AnyShape<'_, T> {
    pub fn object(&self) -> Option<&T> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub fn list(&self) -> &[T] {
        match self {
            Self::List(List::One(item)) => std::slice::from_ref(item),
            Self::List(List::Many(items)) => items,
            _ => &[],
        }
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for AnyShape<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyShapeVisitor(PhantomData))
    }
}

struct AnyShapeVisitor<'a, T>(PhantomData<AnyShape<'a, T>>);

macro_rules! other_shapes {
    ($($visit:ident($($type:ty)?)),*) => {$(
        fn $visit<E: Error>(self $(, _: $type)?) -> Result<Self::Value, E> {
            Ok(AnyShape::Other)
        }
    )*};
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for AnyShapeVisitor<'a, T> {
    type Value = AnyShape<'a, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    other_shapes!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(AnyShape::Text(text.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(AnyShape::Text(text.to_owned().into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(AnyShape::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut list = List::default();
        while let Some(item) = items.next_element::<AnyShape<'a, T>>()? {
            if let AnyShape::Object(object) = item {
                list.push(object);
            }
        }
        Ok(AnyShape::List(list))
    }
}
