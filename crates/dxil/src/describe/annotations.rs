//! The types of buffers as reflection shows them, and the annotations that give their members names and offsets.

use prismc_abi::layout::{Rule, takes_space};
use prismc_abi::{Field, ObjectKind, ResourceFlags, Scalar, Shape, TypeId, Types};
use prismc_base::Symbol;
use prismc_container::Binding;
use prismc_ir::Parameter;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Describer, Items};
use crate::codes::{component, in_buffer, llvm_type};
use crate::llvm::{Meta, Module, Text, Ty};
use crate::resources::{object_name, texel_type};
use crate::routine::{is_value, routines};

mod tag {
    pub const STRUCTS: u32 = 0;
    pub const FUNCTIONS: u32 = 1;

    pub const ACCESS: u32 = 0;

    pub const MATRIX: u32 = 2;
    pub const OFFSET: u32 = 3;
    pub const NAME: u32 = 6;
    pub const COMPONENT: u32 = 7;
    pub const USED: u32 = 9;
    pub const BIT_FIELDS: u32 = 11;
    pub const BIT_WIDTH: u32 = 12;
    pub const LANES: u32 = 13;
}

/// Marks a struct whose members are as a buffer stores them, where that differs from how code holds them.
const HOST_LAYOUT: &str = "hostlayout.";

/// Says which stages read and write each field, of the structs whose fields or whose fields' fields say so.
pub(super) fn payloads(llvm: &mut Module, structs: &[(TypeId, Ty)], types: &Types) {
    let (mut qualified, mut annotations) = (FxHashSet::default(), Items::new());
    for &(ty, made) in structs {
        let fields = types.fields(ty);
        if fields.iter().any(|field| field.qualifiers.payload_access != 0 || qualified.contains(&field.ty)) {
            qualified.insert(ty);
            let fields: Items =
                fields.iter().map(|it| llvm.numbers([tag::ACCESS, it.qualifiers.payload_access.into()])).collect();
            let undefined = llvm.undefined(made);
            let annotation = [llvm.meta_i32(tag::STRUCTS), llvm.meta_value(undefined), llvm.tuple(&fields)];
            annotations.push(llvm.tuple(&annotation));
        }
    }
    if !annotations.is_empty() {
        llvm.name_metadata("dx.dxrPayloadAnnotations", &annotations);
    }
}

impl Describer<'_> {
    pub(super) fn type_annotations(&mut self) {
        let annotations = if self.reflects && !self.buffers.annotations.is_empty() {
            self.buffers.annotations.insert(0, self.llvm.meta_i32(tag::STRUCTS));
            self.llvm.tuple(&self.buffers.annotations)
        } else if self.summary.model.is_library && !self.reflects && !self.buffers.functions.is_empty() {
            self.function_annotations()
        } else {
            return;
        };
        self.llvm.name_metadata("dx.typeAnnotations", &[annotations]);
    }

    /// The struct of one resource, with all that it holds.
    pub(super) fn whole_type(&mut self, binding: &Binding) -> Ty {
        let (declarations, object) = (self.input.declarations, binding.object);
        let declared = &declarations.resources[binding.resource];
        let name = declarations.symbols.text(declared.name);
        let is_constant = matches!(object.kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer);
        if declared.flags.contains(ResourceFlags::BLOCK) {
            return self.annotated_struct(object.element, ["", name], true).0;
        } else if !is_constant && !object.kind.is_structured() {
            let contents = texel_type(self.llvm, declarations.types, object);
            let name = object_name(self.llvm, object);
            return self.llvm.struct_type(Some(name), &[contents]);
        }
        let (contents, is_host) = self.stored_type(object.element);
        let member = self.member(if is_constant { name } else { "h" }, object.element, 0);
        let (member, prefix) = (self.llvm.tuple(&member), if is_host { HOST_LAYOUT } else { "" });
        let name = if is_constant { self.llvm.text(&[name]) } else { object_name(self.llvm, object) };
        let name = self.llvm.prefixed(&[prefix], name);
        self.annotate(name, object.element, &[contents], &[member])
    }

    /// The type, and whether it needs [`HOST_LAYOUT`].
    fn stored_type(&mut self, ty: TypeId) -> (Ty, bool) {
        let (types, symbols) = (self.input.declarations.types, self.input.declarations.symbols);
        let inner = types.innermost(ty).0;
        let (stored, is_host) = match (types.underlying(inner), types.get(inner)) {
            (Some(numeric), _) => {
                let scalar = llvm_type(in_buffer(numeric.scalar));
                let stored = match numeric.shape {
                    Shape::Scalar => scalar,
                    Shape::Vector(lanes) => self.llvm.vector_type(scalar, lanes.into()),
                    Shape::Matrix(rows, columns) => {
                        let (vectors, lanes) = if inner.is_row_major() { (rows, columns) } else { (columns, rows) };
                        let vector = self.llvm.vector_type(scalar, lanes.into());
                        if vectors == 1 { vector } else { self.llvm.array_type(vector, vectors.into()) }
                    }
                };
                (stored, inner.is_matrix() || numeric.scalar.is_min_precision())
            }
            (None, prismc_abi::Type::Struct(id)) => self.buffers.structs.get(&inner).copied().unwrap_or_else(|| {
                let declared = &types.structs[id];
                let name = if declared.name == Symbol::EMPTY { "anon" } else { symbols.text(declared.qualified_name) };
                let made = self.annotated_struct(inner, ["struct.", name], false);
                self.buffers.structs.insert(inner, made);
                made
            }),
            _ => (Ty::I32, false),
        };
        (self.with_dimensions(ty, stored), is_host)
    }

    fn annotated_struct(&mut self, ty: TypeId, [kind, name]: [&str; 2], is_block: bool) -> (Ty, bool) {
        let types = self.input.declarations.types;
        let (mut fields, mut members, mut is_host) = (SmallVec::<[Ty; 16]>::new(), Items::new(), false);
        for (position, field) in types.fields(ty).iter().enumerate().filter(|(_, field)| takes_space(types, field.ty)) {
            let (stored, needs_host) = self.stored_type(field.ty);
            let offset = self.summary.resources.layouts.offsets(types, ty, Rule::D3dConstant)[position];
            let mut member = self.field(field, offset);
            if is_block && self.summary.resources.read_members.contains(&(ty, position as u32)) {
                let truth = self.llvm.meta_scalar(Ty::I1, 1);
                self.tagged(&mut member, tag::USED, truth);
            }
            fields.push(stored);
            members.push(self.llvm.tuple(&member));
            is_host |= needs_host;
        }
        let name = self.llvm.text(&[if is_host { HOST_LAYOUT } else { "" }, kind, name]);
        (self.annotate(name, ty, &fields, &members), is_host)
    }

    fn annotate(&mut self, name: Text, sized_as: TypeId, fields: &[Ty], members: &[Meta]) -> Ty {
        let ty = self.llvm.struct_type(Some(name), fields);
        let size = self.summary.resources.layouts.of(self.input.declarations.types, sized_as, Rule::D3dConstant).size;
        let mut annotation = Items::from_slice(&[self.llvm.meta_i32(size)]);
        annotation.extend_from_slice(members);
        let undefined = self.llvm.undefined(ty);
        self.buffers.annotations.extend([self.llvm.meta_value(undefined), self.llvm.tuple(&annotation)]);
        ty
    }

    fn field(&mut self, field: &Field, offset: u32) -> Items {
        let (types, symbols) = (self.input.declarations.types, self.input.declarations.symbols);
        if field.is_base {
            return self.member(&types.name(field.ty, symbols), field.ty, offset);
        } else if field.bit_fields.is_empty() {
            return self.member(symbols.text(field.name), field.ty, offset);
        }
        let each = field.bit_fields.iter().map(|bits| {
            let mut member = self.member(symbols.text(bits.name), bits.ty, bits.offset.into());
            self.tagged_number(&mut member, tag::BIT_WIDTH, bits.width.into());
            self.llvm.tuple(&member)
        });
        let each: Items = each.collect();
        let (mut unit, each) = (self.member("", field.ty, offset), self.llvm.tuple(&each));
        self.tagged(&mut unit, tag::BIT_FIELDS, each);
        unit
    }

    fn member(&mut self, name: &str, ty: TypeId, offset: u32) -> Items {
        let (types, mut member) = (self.input.declarations.types, Items::new());
        let (inner, name) = (types.innermost(ty).0, self.llvm.meta_string(name));
        self.tagged(&mut member, tag::NAME, name);
        self.tagged_number(&mut member, tag::OFFSET, offset);
        let Some(numeric) = types.underlying(inner) else { return member };
        let code = match numeric.scalar {
            _ if !inner.is_numeric() && types.natural_enums.contains(&inner) => component(Scalar::U32, None),
            Scalar::PackedI8 => 17,
            Scalar::PackedU8 => 18,
            scalar => component(scalar, inner.norm()),
        };
        self.tagged_number(&mut member, tag::COMPONENT, code);
        match numeric.shape {
            Shape::Scalar => {}
            Shape::Vector(lanes) => self.tagged_number(&mut member, tag::LANES, lanes.into()),
            Shape::Matrix(rows, columns) => {
                let shape = self.llvm.numbers([rows.into(), columns.into(), 2 - u32::from(inner.is_row_major())]);
                self.tagged(&mut member, tag::MATRIX, shape);
            }
        }
        member
    }

    /// For each function, how its result and each parameter are passed.
    fn function_annotations(&mut self) -> Meta {
        let empty = self.llvm.tuple(&[]);
        let [input, output, both] = [0, 1, 2].map(|passing| {
            let passing = self.llvm.meta_i32(passing);
            self.llvm.tuple(&[passing, empty, empty])
        });
        let mut items = Items::from_slice(&[self.llvm.meta_i32(tag::FUNCTIONS)]);
        for (routine, &function) in routines(self.input.module).zip(&self.buffers.functions) {
            let (module, mut parts) = (self.input.module, Items::from_slice(&[output]));
            if routine.result().is_some_and(|it| !is_value(self.input.declarations, module.variables[it.variable].ty)) {
                parts = Items::from_slice(&[input, output]);
            }
            let passing = |it: Parameter| {
                if !it.is_output {
                    input
                } else if it.is_input {
                    both
                } else {
                    output
                }
            };
            parts.extend(routine.parameters(module).into_iter().flatten().map(passing));
            items.extend([self.llvm.meta_value(function), self.llvm.tuple(&parts)]);
        }
        self.llvm.tuple(&items)
    }
}
