//! Headers for C11, which C++ also takes, and for C++11 alone.

use super::names::shouted;
use super::{Base, Model, NOTICE, Record, file_scope_name, scalar_name};

/// Keywords of both languages, and the macros and types of common headers.
pub const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline
    int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch template
    this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void
    volatile wchar_t while xor xor_eq assert errno far interface linux main near offsetof small std stderr stdin stdout
    unix EOF NULL int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";

const SCALARS: [&str; 8] = ["int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "float", "double"];

pub fn print(model: &Model, name: &str, has_namespace: bool) -> String {
    let name = file_scope_name(name, RESERVED);
    let prefix = if has_namespace { String::new() } else { format!("{}_", name.trim_end_matches('_')) };
    let mut text = format!("{NOTICE}#pragma once\n\n#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n\n");
    if has_namespace {
        text += &format!("namespace {name} {{\n\n");
    }
    for (constant, value) in &model.constants {
        text += &match has_namespace {
            true => format!("constexpr uint32_t {constant} = {value};\n"),
            false => format!("#define {}{constant} {value}u\n", shouted(&prefix)),
        };
    }
    text.extend(model.records.iter().map(|record| print_record(model, record, &prefix)));
    if has_namespace {
        text += &format!("\n}} // namespace {name}\n");
    }
    text
}

fn print_record(model: &Model, record: &Record, prefix: &str) -> String {
    let name = format!("{prefix}{}", record.name);
    let mut text = format!("typedef struct {name} {{\n");
    for field in &record.fields {
        let base = match field.ty.base {
            Base::Byte => "uint8_t".to_owned(),
            Base::Scalar(scalar) => scalar_name(scalar, SCALARS).to_owned(),
            // With `struct`, an earlier field of the same name does not hide the type.
            Base::Record(at) => format!("struct {prefix}{}", model.records[at].name),
        };
        let lengths: String = field.ty.lengths.iter().map(|length| format!("[{length}]")).collect();
        text += &format!("    {base} {}{lengths};{}\n", field.name, field.comment());
    }
    text += &format!("}} {name};\n");
    if record.is_packed {
        text = format!("#pragma pack(push, 1)\n{text}#pragma pack(pop)\n");
    }
    text += &format!("static_assert(sizeof({name}) == {}, \"{name}\");\n", record.size);
    for field in record.fields.iter().filter(|field| !field.is_padding()) {
        text += &format!("static_assert(offsetof({name}, {0}) == {1}, \"{0}\");\n", field.name, field.offset);
    }
    format!("\n{text}")
}
