//! A static class for C# 12, with no `unsafe`. Its structs have explicit layouts, which fix each offset outright.

use std::collections::BTreeSet;

use prismc_compiler::Scalar;

use super::{Base, Model, NOTICE, Type, file_scope_name, scalar_name};

/// Keywords, the members of `object`, and the attributes and types used here.
const RESERVED: &str = "abstract as base bool break byte case catch char checked class const continue decimal default
    delegate do double else enum event explicit extern false file finally fixed float for foreach goto if implicit in int
    interface internal is lock long namespace new null object operator out override params private protected public
    readonly record ref required return sbyte scoped sealed short sizeof stackalloc static string struct switch this throw
    true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while Equals Finalize GetHashCode
    GetType MemberwiseClone ReferenceEquals ToString FieldOffset InlineArray LayoutKind StructLayout";

const SCALARS: [&str; 8] = ["short", "ushort", "int", "uint", "long", "ulong", "float", "double"];

pub fn generate(name: &str, model: impl FnOnce(&[&str]) -> Model) -> String {
    let class = file_scope_name(name, RESERVED);
    // No member may have the name of its class.
    let model = model(&[RESERVED, &class]);
    let mut text = format!(
        "{NOTICE}#pragma warning disable CS8981 // Names in lower case.\n\n\
         using System.Runtime.CompilerServices;\nusing System.Runtime.InteropServices;\n\n\
         public static class {class}\n{{\n"
    );
    text.extend(model.constants.iter().map(|(name, value)| format!("    public const uint {name} = {value};\n")));
    let mut arrays = BTreeSet::new();
    for record in &model.records {
        let packing = if record.is_packed { ", Pack = 1" } else { "" };
        text += &format!("\n    [StructLayout(LayoutKind.Explicit, Size = {}{packing})]\n", record.size);
        text += &format!("    public struct {}\n    {{\n", record.name);
        for field in &record.fields {
            let (offset, ty) = (field.offset, spell(&model, &field.ty, &mut arrays));
            text += &format!("        [FieldOffset({offset})] public {ty} {};{}\n", field.name, field.comment());
        }
        text += "    }\n";
    }
    for length in arrays {
        text +=
            &format!("\n    [InlineArray({length})]\n    public struct __Array{length}<T> {{ private T element; }}\n");
    }
    text + "}\n"
}

/// Notes the lengths of the array types that it needs. No other name begins with two underscores.
fn spell(model: &Model, ty: &Type, arrays: &mut BTreeSet<u32>) -> String {
    let (base, lengths) = match (ty.base, &ty.lengths[..]) {
        (Base::Scalar(Scalar::F32), [outer @ .., lanes @ 2..=4]) => {
            (format!("global::System.Numerics.Vector{lanes}"), outer)
        }
        (Base::Scalar(scalar), lengths) => (scalar_name(scalar, SCALARS).to_owned(), lengths),
        (Base::Byte, lengths) => ("byte".to_owned(), lengths),
        (Base::Record(at), lengths) => (model.records[at].name.clone(), lengths),
    };
    arrays.extend(lengths);
    lengths.iter().rfold(base, |element, length| format!("__Array{length}<{element}>"))
}
