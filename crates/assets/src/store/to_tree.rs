//! From a Rust value to a tree. An enum's variant is its name, or a map from its name to what it holds.

use serde::ser::{self, Serialize};

use super::tree::Tree;
use crate::{Error, Result};

pub(super) struct Serializer;

/// A list or a map that is being filled.
pub(super) struct Parts {
    variant: Option<&'static str>,
    keys: Vec<String>,
    values: Vec<Tree>,
}

impl Parts {
    fn new(variant: Option<&'static str>) -> Result<Self> {
        Ok(Self { variant, keys: Vec::new(), values: Vec::new() })
    }

    fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let tree = value.serialize(Serializer).map_err(|error| match self.keys.last() {
            Some(key) => error.within(format_args!("`{key}`")),
            None => error,
        })?;
        self.values.push(tree);
        Ok(())
    }

    fn list(self) -> Result<Tree> {
        Ok(tagged(self.variant, Tree::List(self.values)))
    }

    fn map(self) -> Result<Tree> {
        Ok(tagged(self.variant, Tree::Map(self.keys.into_iter().zip(self.values).collect())))
    }
}

fn tagged(variant: Option<&str>, tree: Tree) -> Tree {
    match variant {
        Some(name) => Tree::Map(vec![(name.to_owned(), tree)]),
        None => tree,
    }
}

macro_rules! leaves {
    ($($variant:ident: $($method:ident($ty:ty))+;)*) => {$($(
        fn $method(self, value: $ty) -> Result<Tree> {
            Ok(Tree::$variant(value.into()))
        }
    )+)*};
}

macro_rules! floats {
    ($($variant:ident: $method:ident($ty:ty);)*) => {$(
        fn $method(self, value: $ty) -> Result<Tree> {
            ensure!(value.is_finite(), Invalid, "{value} is not a finite number");
            Ok(Tree::$variant(value))
        }
    )*};
}

macro_rules! compounds {
    ($($associated:ident: $method:ident($($parameter:tt: $ty:ty),*) $variant:expr;)*) => {$(
        type $associated = Parts;

        fn $method(self, $($parameter: $ty),*) -> Result<Parts> {
            Parts::new($variant)
        }
    )*};
}

impl ser::Serializer for Serializer {
    type Ok = Tree;
    type Error = Error;

    leaves! {
        Bool: serialize_bool(bool);
        Signed: serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64);
        Unsigned: serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64);
        Text: serialize_char(char) serialize_str(&str);
        Bytes: serialize_bytes(&[u8]);
    }

    floats! {
        Single: serialize_f32(f32);
        Double: serialize_f64(f64);
    }

    compounds! {
        SerializeSeq: serialize_seq(_: Option<usize>) None;
        SerializeTuple: serialize_tuple(_: usize) None;
        SerializeTupleStruct: serialize_tuple_struct(_: &'static str, _: usize) None;
        SerializeTupleVariant: serialize_tuple_variant(_: &'static str, _: u32, name: &'static str, _: usize) Some(name);
        SerializeMap: serialize_map(_: Option<usize>) None;
        SerializeStruct: serialize_struct(_: &'static str, _: usize) None;
        SerializeStructVariant: serialize_struct_variant(_: &'static str, _: u32, name: &'static str, _: usize) Some(name);
    }

    fn serialize_none(self) -> Result<Tree> {
        Ok(Tree::Null)
    }

    fn serialize_unit(self) -> Result<Tree> {
        Ok(Tree::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Tree> {
        Ok(Tree::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Result<Tree> {
        self.serialize_str(name)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Tree> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Tree> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, name: &str, value: &T) -> Result<Tree> {
        Ok(tagged(Some(name), value.serialize(self)?))
    }
}

macro_rules! parts {
    ($($kind:ident: $method:ident($($key:ident)?) $end:ident;)*) => {$(
        impl ser::$kind for Parts {
            type Ok = Tree;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<()> {
                $(self.keys.push($key.to_owned());)?
                self.push(value)
            }

            fn end(self) -> Result<Tree> {
                self.$end()
            }
        }
    )*};
}

parts! {
    SerializeSeq: serialize_element() list;
    SerializeTuple: serialize_element() list;
    SerializeTupleStruct: serialize_field() list;
    SerializeTupleVariant: serialize_field() list;
    SerializeStruct: serialize_field(key) map;
    SerializeStructVariant: serialize_field(key) map;
}

impl ser::SerializeMap for Parts {
    type Ok = Tree;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let key = key.serialize(Serializer)?.text();
        self.keys.push(key.ok_or_else(|| error!(Invalid, "a map's key must be a string, a number or a name"))?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.push(value)
    }

    fn end(self) -> Result<Tree> {
        self.map()
    }
}
