//! From a tree to a Rust value. XML and the keys of maps have only text, so text is read as the type that is asked for.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::tree::Tree;
use crate::{Error, Result};

impl IntoDeserializer<'_, Error> for Tree {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl Tree {
    /// An XML element with nothing in it may be a list or a map.
    fn if_blank(self, empty: Self) -> Self {
        if matches!(&self, Self::Text(text) if text.trim().is_empty()) { empty } else { self }
    }
}

fn entries<'de>(fields: Vec<(String, Tree)>) -> MapDeserializer<'de, impl Iterator<Item = (Tree, Tree)>, Error> {
    MapDeserializer::new(fields.into_iter().map(|(key, value)| (Tree::Text(key), value)))
}

macro_rules! parsed {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match &self {
                Self::Text(text) if let Ok(value) = text.trim().parse() => visitor.$visit(value),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

macro_rules! floats {
    ($($method:ident $visit:ident $ty:ty)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            // Going by the digits avoids rounding twice, to the parser's `f64` and then to `f32`.
            let digits = self.text().unwrap_or_default();
            let Ok(value) = digits.trim().parse::<$ty>() else { return self.deserialize_any(visitor) };
            ensure!(value.is_finite(), Invalid, "{digits} is not a finite number, or is too large");
            visitor.$visit(value)
        }
    )*};
}

macro_rules! containers {
    ($($method:ident($($ty:ty),*) $variant:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $ty,)* visitor: V) -> Result<V::Value> {
            self.if_blank(Self::$variant(Vec::new())).deserialize_any(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Tree {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Null => visitor.visit_unit(),
            Self::Bool(value) => visitor.visit_bool(value),
            Self::Signed(value) => visitor.visit_i64(value),
            Self::Unsigned(value) => visitor.visit_u64(value),
            Self::Single(value) => visitor.visit_f32(value),
            Self::Double(value) => visitor.visit_f64(value),
            Self::Text(text) => visitor.visit_string(text),
            Self::Bytes(bytes) => visitor.visit_byte_buf(bytes),
            Self::List(items) => SeqDeserializer::new(items.into_iter()).deserialize_any(visitor),
            Self::Map(fields) => entries(fields).deserialize_any(visitor),
        }
    }

    parsed! {
        deserialize_bool visit_bool
        deserialize_i8 visit_i64 deserialize_i16 visit_i64 deserialize_i32 visit_i64 deserialize_i64 visit_i64
        deserialize_u8 visit_u64 deserialize_u16 visit_u64 deserialize_u32 visit_u64 deserialize_u64 visit_u64
    }

    floats! { deserialize_f32 visit_f32 f32 deserialize_f64 visit_f64 f64 }

    containers! {
        deserialize_seq() List
        deserialize_tuple(usize) List
        deserialize_tuple_struct(&'static str, usize) List
        deserialize_map() Map
        deserialize_struct(&'static str, &'static [&'static str]) Map
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_byte_buf(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Self::Text(mut text) = self else { return self.deserialize_any(visitor) };
        text.retain(|character| !character.is_ascii_whitespace());
        visitor.visit_byte_buf(STANDARD.decode(text).map_err(|cause| error!(Malformed, "bad base64: {cause}"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if matches!(self, Self::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match self {
            Self::Text(name) => visitor.visit_enum(name.trim().into_deserializer()),
            Self::Map(fields) if fields.len() == 1 => visitor.visit_enum(MapAccessDeserializer::new(entries(fields))),
            _ => Err(error!(Invalid, "expected the name of one choice")),
        }
    }

    serde::forward_to_deserialize_any! { char str string unit unit_struct identifier ignored_any }
}
