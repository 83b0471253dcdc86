//! The reflection of a module, for the sources that the HLSL compiler did not see.

use prismc_abi::reflection::{
    Dimension, EntryPoint, MEMBER_LIMIT, Member, MemberKind, Reflection, Resource, SpecialisationConstant, Varying,
};
use prismc_abi::{Access, Numeric, ObjectKind, Shape, Side, Stage, SystemValue};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, Dim, ExecutionMode, Op, StorageClass, Word};
use rustc_hash::FxHashSet;

use super::index::{Target, Variable};
use super::{Index, as_word, word};

/// A variable that the host binds.
#[derive(Clone)]
pub(crate) struct Descriptor {
    pub variable: Word,
    /// Within any arrays.
    pub ty: Word,
    pub resource: Resource,
    /// The other half of a combined image sampler.
    pub sampler: Option<Resource>,
    pub is_storage_image: bool,
    pub is_push_constant: bool,
}

/// The `Sampled` operand of an image that is used without a sampler.
const STORAGE_IMAGE: u32 = 2;

impl Descriptor {
    pub fn resources(&mut self) -> impl Iterator<Item = &mut Resource> {
        std::iter::once(&mut self.resource).chain(&mut self.sampler)
    }

    /// A constant buffer of `ty`s that a translation adds.
    pub fn added(variable: Word, name: &str, ty: Numeric, dimensions: Vec<Dimension>) -> Self {
        let size = dimensions.iter().fold(4 * ty.shape.components(), |size, dimension| size * dimension.length);
        let kind = MemberKind::Numeric { ty, is_row_major: false, matrix_stride: 0 };
        let contents = Some(Member { name: name.to_owned(), offset: 0, size, dimensions, kind });
        let resource = Resource { size: size.next_multiple_of(16), contents, ..bare(name, ObjectKind::ConstantBuffer) };
        Self { variable, ty: 0, resource, sampler: None, is_storage_image: false, is_push_constant: false }
    }
}

impl Index<'_> {
    /// All but the resources and the push constants, which are the [descriptors](Self::descriptors).
    pub fn interface(&self) -> Reflection {
        let entry = self.module.entry();
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for variable in entry.interface.iter().filter_map(|id| self.variable(as_word(id)?)) {
            match variable.storage {
                StorageClass::Input => inputs.extend(self.varyings(variable, entry.stage, Side::Input)),
                StorageClass::Output => outputs.extend(self.varyings(variable, entry.stage, Side::Output)),
                _ => {}
            }
        }
        let (name, stage) = (entry.name.to_owned(), entry.stage);
        let globals = self.module.code.types_global_values.iter();
        Reflection {
            entry_points: vec![EntryPoint { name, stage, threads: self.threads(), inputs, outputs }],
            specialisation_constants: globals.filter_map(|inst| self.specialisation_constant(inst)).collect(),
            ..Reflection::default()
        }
    }

    /// In declaration order, used or not.
    pub fn descriptors(&self) -> Vec<Descriptor> {
        let operands = self.module.body().flat_map(|inst| &inst.operands);
        let used: FxHashSet<_> = operands.filter_map(Operand::id_ref_any).collect();
        self.variables().filter_map(|variable| self.descriptor(variable, used.contains(&variable.id))).collect()
    }

    fn descriptor(&self, variable: Variable, is_used: bool) -> Option<Descriptor> {
        let (id, (ty, count)) = ((variable.id, None), self.innermost(variable.ty));
        let name = self.name(id).or(self.name((ty, None))).map_or_else(|| format!("_{}", variable.id), str::to_owned);
        let combined = self.declared_by(Op::TypeSampledImage, ty).and_then(|inst| word(inst, 0));
        let image = self.declared_by(Op::TypeImage, combined.unwrap_or(ty));
        let is_storage_buffer =
            variable.storage == StorageClass::StorageBuffer || self.has((ty, None), Decoration::BufferBlock);
        let described = match (variable.storage, self.get(ty)?.class.opcode) {
            (StorageClass::UniformConstant, Op::TypeSampler) => bare(&name, ObjectKind::SamplerState),
            (StorageClass::UniformConstant, Op::TypeAccelerationStructureKHR) => {
                bare(&name, ObjectKind::RaytracingAccelerationStructure)
            }
            (StorageClass::UniformConstant, _) => self.texture(&name, image?)?,
            _ if is_storage_buffer => self.storage_buffer(&name, ty),
            (StorageClass::Uniform | StorageClass::PushConstant, _) => {
                let contents = self.contents(&name, self.unwrapped(ty));
                let size = contents.as_ref().map_or(0, |contents| contents.size.saturating_add(15) & !15);
                Resource { size, contents, ..bare(&name, ObjectKind::ConstantBuffer) }
            }
            _ => return None,
        };
        let is_storage_image = image.is_some_and(|image| word(image, 5) == Some(STORAGE_IMAGE))
            && !matches!(described.kind, ObjectKind::SubpassInput | ObjectKind::SubpassInputMS);
        let has_writable_member = self.members(ty).any(|(at, _)| !self.has((ty, Some(at)), Decoration::NonWritable));
        let is_writable =
            (is_storage_image || is_storage_buffer && has_writable_member) && !self.has(id, Decoration::NonWritable);
        let resource = Resource {
            access: if is_writable { Access::ReadWrite } else { Access::Read },
            set: self.number(id, Decoration::DescriptorSet).unwrap_or(0),
            binding: self.number(id, Decoration::Binding).unwrap_or(0),
            input_attachment: self.number(id, Decoration::InputAttachmentIndex),
            is_combined: combined.is_some() && described.kind != ObjectKind::Buffer,
            count,
            is_used,
            ..described
        };
        let compares = image.is_some_and(|image| word(image, 2) == Some(1));
        let kind = if compares { ObjectKind::SamplerComparisonState } else { ObjectKind::SamplerState };
        let sampler = resource.is_combined.then(|| Resource { kind, contents: None, ..resource.clone() });
        let is_push_constant = variable.storage == StorageClass::PushConstant;
        Some(Descriptor { variable: variable.id, ty, resource, sampler, is_storage_image, is_push_constant })
    }

    fn texture(&self, name: &str, image: &Instruction) -> Option<Resource> {
        use ObjectKind::*;
        let Operand::Dim(dimension) = image.operands[1] else { return None };
        let kind = match (dimension, word(image, 3)? == 1, word(image, 4)? == 1) {
            (Dim::Dim1D, false, _) => Texture1D,
            (Dim::Dim1D, true, _) => Texture1DArray,
            (Dim::Dim2D | Dim::DimRect, false, false) => Texture2D,
            (Dim::Dim2D | Dim::DimRect, true, false) => Texture2DArray,
            (Dim::Dim2D | Dim::DimRect, false, true) => Texture2DMS,
            (Dim::Dim2D | Dim::DimRect, true, true) => Texture2DMSArray,
            (Dim::Dim3D, ..) => Texture3D,
            (Dim::DimCube, false, _) => TextureCube,
            (Dim::DimCube, true, _) => TextureCubeArray,
            (Dim::DimBuffer, ..) => Buffer,
            (Dim::DimSubpassData, _, false) => SubpassInput,
            (Dim::DimSubpassData, _, true) => SubpassInputMS,
            (Dim::DimTileImageDataEXT, ..) => return None,
        };
        let ty = Numeric { shape: Shape::Vector(4), ..self.numeric(word(image, 0)?)? };
        let texel = MemberKind::Numeric { ty, is_row_major: false, matrix_stride: 0 };
        let size = ty.scalar.bits() / 2;
        let contents = Some(Member { name: name.to_owned(), offset: 0, size, dimensions: Vec::new(), kind: texel });
        Some(Resource { contents, ..bare(name, kind) })
    }

    /// A block that is one array of no fixed length is a structured buffer.
    fn storage_buffer(&self, name: &str, block: Word) -> Resource {
        let mut contents = self.contents(name, self.unwrapped(block));
        if let Some(Member { kind: MemberKind::Struct { members, .. }, .. }) = &mut contents
            && let [only] = &mut members[..]
            && only.dimensions.first().is_some_and(|outer| outer.length == 0)
        {
            let size = only.dimensions.remove(0).stride;
            let contents = Some(Member { name: name.to_owned(), size, ..only.clone() });
            return Resource { size, contents, ..bare(name, ObjectKind::StructuredBuffer) };
        }
        Resource { contents, ..bare(name, ObjectKind::ByteAddressBuffer) }
    }

    /// naga puts the author's struct in a block that has no names.
    fn unwrapped(&self, block: Word) -> Word {
        let mut members = self.members(block);
        match (members.next(), members.next(), self.name((block, Some(0)))) {
            (Some((_, inner)), None, None) if self.name((inner, Some(0))).is_some() => inner,
            _ => block,
        }
    }

    fn contents(&self, name: &str, ty: Word) -> Option<Member> {
        self.member(name, ty, (0, None), &mut { MEMBER_LIMIT })
    }

    fn member(&self, name: &str, mut ty: Word, target: Target, budget: &mut usize) -> Option<Member> {
        *budget = budget.checked_sub(1)?;
        let mut dimensions = Vec::new();
        while let Some((element, length)) = self.array(ty) {
            dimensions.push(Dimension { length, stride: self.number((ty, None), Decoration::ArrayStride)? });
            ty = element;
        }
        let (size, kind) = if let Some(ty) = self.numeric(ty) {
            let is_row_major = self.has(target, Decoration::RowMajor);
            let matrix_stride = self.number(target, Decoration::MatrixStride).unwrap_or(0);
            let size = match ty.shape {
                Shape::Matrix(rows, columns) => {
                    matrix_stride.saturating_mul(if is_row_major { rows } else { columns }.into())
                }
                shape => shape.components() * ty.scalar.bits() / 8,
            };
            (size, MemberKind::Numeric { ty, is_row_major, matrix_stride })
        } else {
            self.declared_by(Op::TypeStruct, ty)?;
            let members = self.members(ty).filter_map(|(at, member)| {
                let name = self.name((ty, Some(at))).map_or_else(|| format!("_m{at}"), str::to_owned);
                self.member(&name, member, (ty, Some(at)), budget)
            });
            let members: Vec<_> = members.collect();
            let size = members.iter().map(|member| member.offset.saturating_add(member.size)).max().unwrap_or(0);
            (size, MemberKind::Struct { name: self.name((ty, None)).unwrap_or(name).to_owned(), members })
        };
        let size = dimensions.first().map_or(size, |outer| outer.length.saturating_mul(outer.stride));
        let offset = self.number(target, Decoration::Offset).unwrap_or(0);
        Some(Member { name: name.to_owned(), offset, size, dimensions, kind })
    }

    /// The variable itself, or each member of its block.
    fn varyings(&self, variable: Variable, stage: Stage, side: Side) -> Vec<Varying> {
        let id = (variable.id, None);
        let side = match side {
            _ if self.has(id, Decoration::Patch) => Side::Patch,
            Side::Output if self.has(id, Decoration::PerPrimitiveEXT) => Side::Primitive,
            _ => side,
        };
        let is_for_each_vertex = matches!(
            (stage, side),
            (Stage::Hull | Stage::Domain | Stage::Geometry, Side::Input)
                | (Stage::Hull | Stage::Mesh, Side::Output | Side::Primitive)
        );
        let ty = self.array(variable.ty).filter(|_| is_for_each_vertex).map_or(variable.ty, |array| array.0);
        let mut parts: Vec<_> = self.members(ty).map(|(at, member)| ((ty, Some(at)), member)).collect();
        if parts.is_empty() {
            parts.push((id, ty));
        }
        let mut next = self.number(id, Decoration::Location);
        let describe = |(target, ty): (Target, Word)| {
            let (ty, count) = self.innermost(ty);
            let (ty, location) = (self.numeric(ty)?, self.number(target, Decoration::Location).or(next));
            let rows = if let Shape::Matrix(_, columns) = ty.shape { columns.into() } else { 1 };
            next = location.map(|location| location.saturating_add(count.saturating_mul(rows)));
            let (semantic, system_value) = match self.decoration(target, Decoration::BuiltIn) {
                // A block of built-ins declares the distances whether or not they are written.
                Some(Operand::BuiltIn(BuiltIn::ClipDistance | BuiltIn::CullDistance)) if target != id => return None,
                Some(&Operand::BuiltIn(built_in)) => system_value(built_in).map(|it| (it.semantic(), Some(it)))?,
                _ => {
                    let is_target = (stage, side) == (Stage::Pixel, Side::Output);
                    (self.name(target).unwrap_or_default(), is_target.then_some(SystemValue::Target))
                }
            };
            let semantic = semantic.to_owned();
            Some(Varying { semantic, index: 0, has_index: false, system_value, location, ty, count, side })
        };
        parts.into_iter().filter_map(describe).collect()
    }

    fn threads(&self) -> Option<[u32; 3]> {
        let constants = |inst: &Instruction, first| {
            let size = |axis: usize| self.constant(word(inst, first + axis)?);
            Some([size(0)?, size(1)?, size(2)?])
        };
        let code = &self.module.code;
        let built_in = code.types_global_values.iter().find(|inst| {
            let decoration = inst.result_id.and_then(|id| self.decoration((id, None), Decoration::BuiltIn));
            decoration == Some(&Operand::BuiltIn(BuiltIn::WorkgroupSize))
        });
        let from_mode = |mode: &Instruction| match mode.operands[1] {
            Operand::ExecutionMode(ExecutionMode::LocalSize) => Some([word(mode, 2)?, word(mode, 3)?, word(mode, 4)?]),
            Operand::ExecutionMode(ExecutionMode::LocalSizeId) => constants(mode, 2),
            _ => None,
        };
        built_in.and_then(|size| constants(size, 0)).or_else(|| code.execution_modes.iter().find_map(from_mode))
    }

    fn specialisation_constant(&self, inst: &Instruction) -> Option<SpecialisationConstant> {
        let target = (inst.result_id?, None);
        let id = self.number(target, Decoration::SpecId)?;
        let default = match inst.operands.first() {
            Some(&Operand::LiteralBit64(bits)) => bits,
            Some(bits) => as_word(bits)?.into(),
            None => (inst.class.opcode == Op::SpecConstantTrue).into(),
        };
        let name = self.name(target).map_or_else(|| format!("_constant{id}"), str::to_owned);
        Some(SpecialisationConstant { name, id, ty: self.numeric(inst.result_type?)?, default })
    }
}

fn bare(name: &str, kind: ObjectKind) -> Resource {
    Resource {
        name: name.to_owned(),
        kind,
        access: Access::Read,
        set: 0,
        binding: 0,
        count: 1,
        size: 0,
        contents: None,
        counter_binding: None,
        input_attachment: None,
        is_combined: false,
        is_used: true,
    }
}

fn system_value(built_in: BuiltIn) -> Option<SystemValue> {
    Some(match built_in {
        BuiltIn::Position | BuiltIn::FragCoord => SystemValue::Position,
        BuiltIn::GlobalInvocationId => SystemValue::DispatchThreadID,
        BuiltIn::VertexIndex | BuiltIn::VertexId => SystemValue::VertexID,
        BuiltIn::InstanceIndex | BuiltIn::InstanceId => SystemValue::InstanceID,
        BuiltIn::WorkgroupId => SystemValue::GroupID,
        BuiltIn::LocalInvocationIndex => SystemValue::GroupIndex,
        BuiltIn::LocalInvocationId => SystemValue::GroupThreadID,
        BuiltIn::FragDepth => SystemValue::Depth,
        BuiltIn::FragStencilRefEXT => SystemValue::StencilRef,
        BuiltIn::SampleMask => SystemValue::Coverage,
        BuiltIn::FrontFacing => SystemValue::IsFrontFace,
        BuiltIn::SampleId => SystemValue::SampleIndex,
        BuiltIn::PrimitiveId => SystemValue::PrimitiveID,
        BuiltIn::ClipDistance => SystemValue::ClipDistance,
        BuiltIn::CullDistance => SystemValue::CullDistance,
        BuiltIn::Layer => SystemValue::RenderTargetArrayIndex,
        BuiltIn::ViewportIndex => SystemValue::ViewportArrayIndex,
        BuiltIn::TessCoord => SystemValue::DomainLocation,
        BuiltIn::TessLevelOuter => SystemValue::TessFactor,
        BuiltIn::TessLevelInner => SystemValue::InsideTessFactor,
        BuiltIn::ViewIndex => SystemValue::ViewID,
        BuiltIn::BaryCoordKHR => SystemValue::Barycentrics,
        BuiltIn::ShadingRateKHR | BuiltIn::PrimitiveShadingRateKHR => SystemValue::ShadingRate,
        BuiltIn::BaseVertex => SystemValue::StartVertexLocation,
        BuiltIn::BaseInstance => SystemValue::StartInstanceLocation,
        _ => return None,
    })
}
