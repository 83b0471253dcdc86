//! Rust items, fit for `mod` and for `include!`, with no `unsafe` and no dependency.

use super::{Base, Model, NOTICE, Record, Type, scalar_name};

pub const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self static struct super
    trait true try type typeof unsafe unsized use virtual where while yield f32 f64 i16 i32 i64 u8 u16 u32 u64 usize";

const SCALARS: [&str; 8] = ["i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"];

pub fn print(model: &Model) -> String {
    let mut text = format!("{NOTICE}\n");
    for (name, value) in &model.constants {
        text += &format!("#[allow(dead_code)]\npub const {name}: u32 = {value};\n");
    }
    text.extend(model.records.iter().map(|record| print_record(model, record)));
    text
}

fn print_record(model: &Model, record: &Record) -> String {
    let Record { name, size, fields, .. } = record;
    let (mut declarations, mut zeros, mut checks) = (String::new(), String::new(), String::new());
    for field in fields {
        let (ty, zero) = spell(model, &field.ty);
        declarations += &format!("    pub {}: {ty},{}\n", field.name, field.comment());
        zeros += &format!("        {}: {zero},\n", field.name);
        if !field.is_padding() {
            checks += &format!("    assert!(::core::mem::offset_of!({name}, {}) == {});\n", field.name, field.offset);
        }
    }
    let packing = if record.is_packed { ", packed" } else { "" };
    format!(
        "
#[repr(C{packing})]
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(dead_code, non_camel_case_types, non_snake_case)]
pub struct {name} {{
{declarations}}}

impl {name} {{
    pub const ZERO: Self = Self {{
{zeros}    }};
}}

impl ::core::default::Default for {name} {{
    fn default() -> Self {{
        Self::ZERO
    }}
}}

const _: () = {{
    assert!(::core::mem::size_of::<{name}>() == {size});
{checks}}};
"
    )
}

/// The type, and its value whose bytes are all 0.
fn spell(model: &Model, ty: &Type) -> (String, String) {
    let base = match ty.base {
        Base::Byte => ("u8".to_owned(), "0".to_owned()),
        Base::Scalar(scalar) => {
            (scalar_name(scalar, SCALARS).into(), if scalar.is_float() { "0.0" } else { "0" }.into())
        }
        Base::Record(at) => (model.records[at].name.clone(), format!("{}::ZERO", model.records[at].name)),
    };
    ty.lengths.iter().rfold(base, |(ty, zero), length| (format!("[{ty}; {length}]"), format!("[{zero}; {length}]")))
}
