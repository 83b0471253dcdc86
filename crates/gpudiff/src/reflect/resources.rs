//! Descriptors and the layouts of their buffers.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use ash::vk::DescriptorType;
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Dim, ImageFormat, Op, StorageClass, Word};

use super::index::{Index, Target, ids};
use super::unsupported;
use super::usage::Usage;
use crate::layout::{Class, Fields, Layout, Scalar};

/// No member may lie beyond this offset, which bounds the work that a module can ask for.
const MAX_OFFSET: u32 = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageType {
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    pub scalar: Scalar,
    pub format: ImageFormat,
}

impl fmt::Display for ImageType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let multisampled = if self.multisampled { " multisampled" } else { "" };
        let arrayed = if self.arrayed { " array" } else { "" };
        write!(f, "{:?}{multisampled}{arrayed} of {} in format {:?}", self.dim, self.scalar, self.format)
    }
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub id: Word,
    pub name: Option<String>,
    pub set: u32,
    pub binding: u32,
    /// The binding in the module, which is not `binding` in one from `vkd3d-compiler`.
    pub declared_binding: u32,
    pub ty: DescriptorType,
    /// The length of the descriptor array; `None` if it is unbounded.
    pub count: Option<u32>,
    /// Empty unless this is a uniform or storage buffer.
    pub layout: Layout,
    pub image: Option<ImageType>,
    pub input_attachment: Option<u32>,
    pub writable: bool,
    /// Writes to the image leave the channels from this one on undefined.
    pub channels: Option<u32>,
    /// Whether the image or sampler takes part in a depth comparison.
    pub compared: bool,
}

impl Resource {
    pub fn new(index: &Index, usage: &Usage, id: Word) -> Result<Self> {
        let (class, mut ty) = index.pointee(id)?;
        let mut count = Some(1u32);
        loop {
            if let Some((element, length)) = index.sequence(ty)? {
                (ty, count) = (element, count.map(|count| count.saturating_mul(length)));
            } else if index.get(ty)?.class.opcode == Op::TypeRuntimeArray {
                (ty, count) = (index.get(ty)?.operands[0].unwrap_id_ref(), None);
            } else {
                break;
            }
        }
        let binding = index.require((id, None), Decoration::Binding)?;
        let mut resource = Self {
            id,
            name: index.name(id).map(str::to_owned),
            set: index.require((id, None), Decoration::DescriptorSet)?,
            binding,
            declared_binding: binding,
            ty: DescriptorType::SAMPLER,
            count,
            layout: Layout::default(),
            image: None,
            input_attachment: index.literal((id, None), Decoration::InputAttachmentIndex),
            writable: false,
            channels: usage.channels.get(&id).copied(),
            compared: usage.compared.contains(&id),
        };
        if resource.set >= 32 || binding >= 1 << 16 || count > Some(1 << 16) {
            return unsupported("very large descriptor set, binding or array length");
        }
        let definition = index.get(ty)?;
        match definition.class.opcode {
            Op::TypeSampler => {}
            Op::TypeAccelerationStructureKHR => resource.ty = DescriptorType::ACCELERATION_STRUCTURE_KHR,
            Op::TypeImage => resource.describe_image(index, ty)?,
            Op::TypeSampledImage => {
                resource.describe_image(index, definition.operands[0].unwrap_id_ref())?;
                if resource.ty == DescriptorType::SAMPLED_IMAGE {
                    resource.ty = DescriptorType::COMBINED_IMAGE_SAMPLER;
                }
            }
            Op::TypeStruct => {
                resource.layout = block_layout(index, ty)?;
                resource.ty = DescriptorType::UNIFORM_BUFFER;
                if class == StorageClass::StorageBuffer || index.has((ty, None), Decoration::BufferBlock) {
                    resource.ty = DescriptorType::STORAGE_BUFFER;
                    let mut members = 0..definition.operands.len() as u32;
                    resource.writable = members.any(|m| !index.has((ty, Some(m)), Decoration::NonWritable));
                }
            }
            _ => return unsupported(format!("Op{} resource", definition.class.opname)),
        }
        Ok(resource)
    }

    fn describe_image(&mut self, index: &Index, ty: Word) -> Result<()> {
        use Operand::{IdRef, LiteralBit32 as Literal};
        let [IdRef(scalar), Operand::Dim(dim), _, Literal(arrayed), Literal(ms), Literal(sampled), format, ..] =
            index.get(ty)?.operands.as_slice()
        else {
            bail!("%{ty} is not an image type");
        };
        self.writable = *sampled == 2 && *dim != Dim::DimSubpassData;
        self.ty = match (dim, self.writable) {
            (Dim::DimSubpassData, _) => DescriptorType::INPUT_ATTACHMENT,
            (Dim::DimBuffer, true) => DescriptorType::STORAGE_TEXEL_BUFFER,
            (Dim::DimBuffer, false) => DescriptorType::UNIFORM_TEXEL_BUFFER,
            (_, true) => DescriptorType::STORAGE_IMAGE,
            (_, false) => DescriptorType::SAMPLED_IMAGE,
        };
        if *ms != 0 && self.ty != DescriptorType::SAMPLED_IMAGE {
            return unsupported("multisampled storage image or input attachment");
        }
        let scalar = index.scalar(*scalar)?;
        if scalar.bytes != 4 {
            return unsupported(format!("image of {scalar}"));
        }
        self.image = Some(ImageType {
            dim: *dim,
            arrayed: *arrayed != 0,
            multisampled: *ms != 0,
            scalar,
            format: format.unwrap_image_format(),
        });
        Ok(())
    }
}

/// The layout of the buffer or push-constant block `ty`.
pub fn block_layout(index: &Index, ty: Word) -> Result<Layout> {
    let mut layout = Layout::default();
    for (member, member_ty) in (0..).zip(ids(index.get(ty)?)) {
        let target = (ty, Some(member));
        let offset = index.require(target, Decoration::Offset)?;
        let definition = index.get(member_ty)?;
        if definition.class.opcode == Op::TypeRuntimeArray {
            layout.start = offset;
            layout.stride = index.require((member_ty, None), Decoration::ArrayStride)?;
            ensure!(offset.max(layout.stride) < MAX_OFFSET, "runtime array %{member_ty} is too large");
            flatten(index, definition.operands[0].unwrap_id_ref(), target, 0, &mut layout.element)?;
        } else {
            flatten(index, member_ty, target, offset, &mut layout.head)?;
        }
    }
    if layout.element.values().all(|scalar| scalar.class == Class::Uint) {
        layout.element.values_mut().for_each(|scalar| scalar.class = Class::Raw);
    }
    Ok(layout)
}

/// Adds the scalars of `ty` at `offset`. `member` is the enclosing struct member.
fn flatten(index: &Index, ty: Word, member: Target, offset: u32, fields: &mut Fields) -> Result<()> {
    let advance = |step: u32, stride: u32| match offset.saturating_add(step.saturating_mul(stride)) {
        at if at < MAX_OFFSET && step < MAX_OFFSET => Ok(at),
        _ => unsupported("buffer larger than 16 MiB"),
    };
    let definition = index.get(ty)?;
    match (definition.class.opcode, index.sequence(ty)?) {
        (Op::TypeStruct, _) => {
            for (member, member_ty) in (0..).zip(ids(definition)) {
                let member = (ty, Some(member));
                flatten(index, member_ty, member, advance(1, index.require(member, Decoration::Offset)?)?, fields)?;
            }
        }
        (Op::TypeMatrix, Some((column, columns))) => {
            let (component, rows) = index.sequence(column)?.context("matrix column is not a vector")?;
            let scalar = index.scalar(component)?;
            let stride = index.require(member, Decoration::MatrixStride)?;
            let (major, minor) =
                if index.has(member, Decoration::RowMajor) { (rows, columns) } else { (columns, rows) };
            for line in 0..major {
                let start = advance(line, stride)?;
                fields.extend((0..minor.min(4)).map(|i| (start + i * scalar.bytes, scalar)));
            }
        }
        (opcode, Some((element, length))) => {
            let stride = match opcode {
                Op::TypeVector => index.scalar(element)?.bytes,
                _ => index.require((ty, None), Decoration::ArrayStride)?,
            };
            for i in 0..length {
                flatten(index, element, member, advance(i, stride)?, fields)?;
            }
        }
        _ => {
            fields.insert(advance(0, 0)?, index.scalar(ty)?);
        }
    }
    Ok(())
}
