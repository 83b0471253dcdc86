//! Turns buffer layouts into records that a host language lays out with no padding of its own.

use prismc_compiler::reflection::{Dimension, Member, MemberKind, Reflection};
use prismc_compiler::{Numeric, Scalar, Shape};
use rustc_hash::FxHashMap;

use super::constants::open_array;
use super::names::{Scope, Words};
use super::{Base, Field, Record, Type};

pub struct Records<'a> {
    reserved: &'a Words<'a>,
    scope: Scope<'a>,
    list: Vec<Record>,
    /// By the name that each asked for, its size and its parts.
    known: FxHashMap<(String, u32, Vec<Field>), usize>,
}

/// A value as the shader lays it out. A matrix's stored vectors are one more dimension.
#[derive(Clone, Copy)]
struct Value<'a> {
    dimensions: &'a [Dimension],
    leaf: Leaf<'a>,
}

#[derive(Clone, Copy)]
enum Leaf<'a> {
    Lanes(Scalar, u32),
    Struct(&'a str, &'a [Member]),
}

impl<'a> Records<'a> {
    pub fn new(reserved: &'a Words<'a>) -> Self {
        Self { reserved, scope: Scope::new(reserved), list: Vec::new(), known: FxHashMap::default() }
    }

    pub fn finish(self) -> (Vec<Record>, Scope<'a>) {
        (self.list, self.scope)
    }

    pub fn add_buffers(&mut self, reflection: &Reflection) {
        for resource in reflection.resources.iter().filter(|resource| resource.kind.dimensions() == 0) {
            let Some(contents) = &resource.contents else { continue };
            let Some(array) = open_array(contents) else {
                self.add_whole(&resource.name, contents, resource.size.max(contents.size));
                continue;
            };
            self.add_whole(&resource.name, contents, array.offset);
            let element = Member { offset: 0, dimensions: array.dimensions[1..].to_vec(), ..array.clone() };
            self.add_whole(&format!("{}_{}", resource.name, array.name), &element, array.dimensions[0].stride);
        }
        if let Some(constants) = &reflection.push_constants {
            self.add_whole(&constants.name, constants, constants.size);
        }
    }

    /// The record of all that a buffer holds, or of one element of it.
    fn add_whole(&mut self, buffer: &str, contents: &Member, size: u32) {
        match &contents.kind {
            _ if size == 0 => {}
            MemberKind::Struct { name, members } if contents.dimensions.is_empty() => {
                let fields = self.members(members, size);
                self.record(if name.is_empty() { buffer } else { name }, fields, size);
            }
            _ => {
                let fields = self.members(&[Member { name: "value".to_owned(), ..contents.clone() }], size);
                self.record(&format!("{buffer}_Element"), fields, size);
            }
        }
    }

    /// The fields of members that may take `room` bytes in all.
    fn members(&mut self, members: &[Member], room: u32) -> Vec<Field> {
        let mut members: Vec<_> =
            members.iter().filter(|member| !with_value(member, |value| value.is_empty())).collect();
        members.sort_by_key(|member| member.offset);
        let mut fields = Vec::new();
        for (at, member) in members.iter().enumerate() {
            let (first, end) = (fields.len(), members.get(at + 1).map_or(room, |next| next.offset));
            with_value(member, |value| self.place(&member.name, value, member.offset..end, &mut fields));
            fields[first].remark = remark(member);
        }
        fields
    }

    /// Adds the field of a value. In Direct3D's constant buffers the next member may lie where an array's last element
    /// would have its padding, and that element is then a field of its own. Both parts are renamed, so that host code
    /// which indexes the whole array stops compiling.
    fn place(&mut self, name: &str, value: Value<'_>, bytes: std::ops::Range<u32>, fields: &mut Vec<Field>) {
        let (offset, room) = (bytes.start, bytes.end.saturating_sub(bytes.start));
        let field = |ty| Field { name: name.to_owned(), offset, ty, remark: None };
        match value.split() {
            Some((Dimension { length, stride }, element)) if length.saturating_mul(stride) > room => {
                if length > 1 {
                    let ty = self.element(element, stride).repeated(length - 1);
                    fields.push(Field { name: format!("{name}_first"), ..field(ty) });
                }
                let name = if length > 1 { format!("{name}_last") } else { name.to_owned() };
                self.place(
                    &name,
                    element,
                    offset.saturating_add((length - 1).saturating_mul(stride))..bytes.end,
                    fields,
                );
            }
            _ => fields.push(field(self.whole(value, room))),
        }
    }

    fn whole(&mut self, value: Value<'_>, room: u32) -> Type {
        match (value.split(), value.leaf) {
            (Some((Dimension { length, stride }, element)), _) => self.element(element, stride).repeated(length),
            (None, Leaf::Lanes(scalar, lanes)) => {
                let bytes = scalar.bits() / 8;
                let one =
                    Type { base: Base::Scalar(host_scalar(scalar)), lengths: Vec::new(), size: bytes, align: bytes };
                if lanes == 1 { one } else { one.repeated(lanes) }
            }
            (None, Leaf::Struct(name, members)) => {
                let fields = self.members(members, room);
                let (end, align) = (end_of(&fields), align_of(&fields));
                self.record(
                    name,
                    fields,
                    end.checked_next_multiple_of(align).filter(|&size| size <= room).unwrap_or(end),
                )
            }
        }
    }

    /// A type of exactly `stride` bytes.
    fn element(&mut self, value: Value<'_>, stride: u32) -> Type {
        if let (None, Leaf::Struct(name, members)) = (value.split(), value.leaf) {
            let fields = self.members(members, stride);
            return self.record(name, fields, stride);
        }
        let mut fields = Vec::new();
        self.place("value", value, 0..stride, &mut fields);
        match &fields[..] {
            [only] if only.ty.size == stride => only.ty.clone(),
            _ => self.record(&format!("{}_stride{stride}", value.name()), fields, stride),
        }
    }

    fn record(&mut self, name: &str, parts: Vec<Field>, size: u32) -> Type {
        let key = (name.to_owned(), size.max(end_of(&parts)), parts);
        let at = self.known.get(&key).copied().unwrap_or_else(|| {
            let record = self.padded(&key.0, &key.2, key.1);
            self.list.push(record);
            self.known.insert(key, self.list.len() - 1);
            self.list.len() - 1
        });
        Type { base: Base::Record(at), lengths: Vec::new(), size: self.list[at].size, align: self.list[at].align }
    }

    fn padded(&mut self, name: &str, parts: &[Field], size: u32) -> Record {
        let (name, mut scope) = (self.scope.claim(name), Scope::new(self.reserved));
        // C# forbids a member with the name of its type.
        scope.claim(&name);
        let named: Vec<_> = parts.iter().map(|part| Field { name: scope.claim(&part.name), ..part.clone() }).collect();
        let (mut fields, mut pads) = (Vec::new(), 0..);
        for part in named.into_iter().map(Some).chain([None]) {
            let (offset, next) = (end_of(&fields), part.as_ref().map_or(size, |part| part.offset));
            if next > offset {
                let ty = Type { base: Base::Byte, lengths: Vec::new(), size: 1, align: 1 }.repeated(next - offset);
                let name = scope.claim(&format!("_pad{}", pads.next().unwrap_or_default()));
                fields.push(Field { name, offset, ty, remark: None });
            }
            fields.extend(part);
        }
        let align = align_of(&fields);
        let is_packed = !size.is_multiple_of(align) || fields.iter().any(|it| !it.offset.is_multiple_of(it.ty.align));
        Record { name, size, align: if is_packed { 1 } else { align }, is_packed, fields }
    }
}

impl Value<'_> {
    /// The outermost dimension, and an element of it.
    fn split(self) -> Option<(Dimension, Self)> {
        self.dimensions.split_first().map(|(&outer, dimensions)| (outer, Self { dimensions, ..self }))
    }

    fn is_empty(self) -> bool {
        self.dimensions.iter().any(|dimension| dimension.length == 0)
            || matches!(self.leaf, Leaf::Struct(_, members) if members.iter().all(|it| with_value(it, |it| it.is_empty())))
    }

    fn name(self) -> String {
        let leaf = match self.leaf {
            Leaf::Lanes(scalar, 1) => scalar.name().to_owned(),
            Leaf::Lanes(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Leaf::Struct(name, _) => name.to_owned(),
        };
        self.dimensions.iter().fold(leaf, |name, dimension| format!("{name}_{}", dimension.length))
    }
}

impl Type {
    fn repeated(mut self, length: u32) -> Self {
        self.lengths.insert(0, length);
        Self { size: self.size.saturating_mul(length), ..self }
    }
}

fn with_value<T>(member: &Member, work: impl FnOnce(Value<'_>) -> T) -> T {
    let mut dimensions = member.dimensions.clone();
    let leaf = match &member.kind {
        &MemberKind::Numeric { ty: Numeric { scalar, shape }, is_row_major, matrix_stride: stride @ 1.. } => {
            let (length, lanes) =
                if is_row_major { (shape.rows(), shape.columns()) } else { (shape.columns(), shape.rows()) };
            dimensions.push(Dimension { length, stride });
            Leaf::Lanes(scalar, lanes)
        }
        MemberKind::Numeric { ty, .. } | MemberKind::BitFields { unit: ty, .. } => {
            Leaf::Lanes(ty.scalar, ty.shape.components())
        }
        MemberKind::Struct { name, members } => Leaf::Struct(name, members),
    };
    work(Value { dimensions: &dimensions, leaf })
}

fn remark(member: &Member) -> Option<String> {
    match &member.kind {
        MemberKind::Numeric { ty, is_row_major, .. } if matches!(ty.shape, Shape::Matrix(..)) => {
            Some(format!("{ty}, by {}", if *is_row_major { "rows" } else { "columns" }))
        }
        MemberKind::Numeric { ty, .. } => matches!(ty.scalar, Scalar::Bool | Scalar::F16).then(|| ty.to_string()),
        MemberKind::BitFields { fields, .. } => {
            let described = fields
                .iter()
                .map(|it| format!("{}: bits {}..{}", it.name.escape_default(), it.offset, it.offset + it.width));
            Some(described.collect::<Vec<_>>().join(", "))
        }
        MemberKind::Struct { .. } => None,
    }
}

/// A `bool` is a word, and a 16-bit float is its bits.
fn host_scalar(scalar: Scalar) -> Scalar {
    match scalar.full_precision() {
        Scalar::Bool => Scalar::U32,
        Scalar::F16 => Scalar::U16,
        other => other,
    }
}

fn end_of(fields: &[Field]) -> u32 {
    fields.last().map_or(0, |last| last.offset.saturating_add(last.ty.size))
}

fn align_of(fields: &[Field]) -> u32 {
    fields.iter().map(|field| field.ty.align).max().unwrap_or(1)
}
