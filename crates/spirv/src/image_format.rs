//! The types of textures and typed buffers.

use prismc_abi::layout::Rule;
use prismc_abi::{Object, ObjectKind, Resource, Scalar, TypeId};
use spirv::{Capability, Dim, ImageFormat, Op as Spv};

use crate::arithmetic::{by_kind, word_sized};
use crate::descriptors::Descriptor;
use crate::emitter::Emitter;
use crate::encoder::Id;

/// HLSL does not say whether a texture holds depths.
const DEPTH_UNKNOWN: u32 = 2;
const SAMPLED: u32 = 1;
const STORAGE: u32 = 2;

impl Emitter<'_> {
    /// Fills in the image type and the format.
    pub fn type_image(&mut self, descriptor: &mut Descriptor) {
        use ObjectKind::*;
        let (object, resource) = (descriptor.object, self.resource(descriptor.origin));
        let span = resource.map_or_else(|| self.span(), |resource| resource.span);
        let (kind, is_writable) = (object.kind, object.is_writable());
        let pick = |sampled, storage| Some(if is_writable { storage } else { sampled });
        let (dim, name, capability) = match kind {
            Texture1D | Texture1DArray => {
                (Dim::Dim1D, "type.1d.image", pick(Capability::Sampled1D, Capability::Image1D))
            }
            Texture3D => (Dim::Dim3D, "type.3d.image", None),
            TextureCube => (Dim::DimCube, "type.cube.image", None),
            TextureCubeArray => (Dim::DimCube, "type.cube.image", Some(Capability::SampledCubeArray)),
            Buffer => (Dim::DimBuffer, "type.buffer.image", pick(Capability::SampledBuffer, Capability::ImageBuffer)),
            SubpassInput | SubpassInputMS => {
                (Dim::DimSubpassData, "type.subpass.image", Some(Capability::InputAttachment))
            }
            FeedbackTexture2D | FeedbackTexture2DArray => {
                return descriptor.image = self.unsupported_at(span, "sampler feedback");
            }
            _ => (
                Dim::Dim2D,
                "type.2d.image",
                is_writable.then_some(Capability::StorageImageMultisample).filter(|_| kind.is_multisampled()),
            ),
        };
        capability.into_iter().for_each(|capability| self.require(capability));
        if is_writable && kind == Texture2DMSArray {
            self.require(Capability::ImageMSArray);
        }
        let texel = self.texel_type(object);
        match texel.scalar() {
            Scalar::F64 => _ = self.unsupported_at(span, "textures and typed buffers of `double`"),
            Scalar::I64 | Scalar::U64 => self.require(Capability::Int64ImageEXT),
            _ => {}
        }
        let format = match resource.and_then(|resource| resource.image_format).map(|name| self.symbols.text(name)) {
            Some(name) => named_format(name).unwrap_or(ImageFormat::Unknown),
            None if (is_writable || kind == Buffer) && !self.options.unknown_image_format => {
                inferred_format(self.element_type(object))
            }
            None => ImageFormat::Unknown,
        };
        if is_extended(format) {
            self.require(Capability::StorageImageExtendedFormats);
        }
        let lane = self.out.numeric(TypeId::of_scalar(texel.scalar()));
        let usage = if is_writable || dim == Dim::DimSubpassData { STORAGE } else { SAMPLED };
        let (arrayed, multisampled) = (u32::from(kind.is_arrayed()), u32::from(kind.is_multisampled()));
        let key = [lane, dim as u32, arrayed | multisampled << 1, usage, format as u32];
        descriptor.format = format;
        descriptor.image = self.out.once(Spv::TypeImage, key, |out, id| {
            out.globals.emit(
                Spv::TypeImage,
                [id, lane, dim as u32, DEPTH_UNKNOWN, arrayed, multisampled, usage, format as u32],
            );
            out.name(id, name);
        });
    }

    pub fn check_format(&mut self, resource: &Resource, name: &str) {
        let Some(object) = self.types.object(self.types.innermost(resource.ty).0) else { return };
        let texel = self.texel_type(object).scalar().full_precision();
        let message = match named_format(name) {
            None => format!("unknown image format `{name}`"),
            Some(ImageFormat::Unknown) => return,
            Some(_) if texel == texel_of_format(name) => return,
            Some(_) => {
                format!("the image format `{name}` holds `{}`, not `{}`", texel_of_format(name).name(), texel.name())
            }
        };
        self.diagnostics.error("image-format", resource.span, message);
    }

    pub fn sampled_image_type(&mut self, image: Id) -> Id {
        self.out.once(Spv::TypeSampledImage, [image], |out, id| {
            out.globals.emit(Spv::TypeSampledImage, [id, image]);
            out.name(id, "type.sampled.image");
        })
    }

    /// The four lanes that a read yields. Vulkan's texels are never narrower than 32 bits.
    pub fn texel_type(&mut self, object: Object) -> TypeId {
        let scalar = self.element_type(object).scalar().at_run_time();
        TypeId::of_lanes(if scalar.bits() == 64 { scalar } else { word_sized(scalar) }, 4)
    }

    /// The element as a vector, even if it is a struct or a matrix.
    fn element_type(&mut self, object: Object) -> TypeId {
        if let Some(numeric) = self.types.underlying(object.element) {
            return TypeId::of_lanes(numeric.scalar, numeric.shape.components().min(4));
        }
        let mut bytes = |ty| self.state.layouts.of(self.types, ty, Rule::Scalar).size;
        let mut leaf = self.types.innermost(object.element).0;
        while let Some(field) = self.types.fields(leaf).iter().find(|field| bytes(field.ty) != 0) {
            leaf = self.types.innermost(field.ty).0;
        }
        let scalar = self.types.underlying(leaf).map_or(Scalar::F32, |numeric| numeric.scalar);
        TypeId::of_lanes(scalar, (bytes(object.element) / (scalar.bits() / 8)).clamp(1, 4))
    }
}

/// DXC's guess at the format of the host's image.
fn inferred_format(element: TypeId) -> ImageFormat {
    use ImageFormat::*;
    let scalar = element.scalar();
    let [one, two, four] = match scalar {
        Scalar::F32 | Scalar::I32 | Scalar::U32 => {
            by_kind(scalar, [R32f, Rg32f, Rgba32f], [R32i, Rg32i, Rgba32i], [R32ui, Rg32ui, Rgba32ui])
        }
        Scalar::Half | Scalar::MinF16 | Scalar::MinI16 | Scalar::MinU16 => {
            by_kind(scalar, [R16f, Rg16f, Rgba16f], [R16i, Rg16i, Rgba16i], [R16ui, Rg16ui, Rgba16ui])
        }
        Scalar::I64 => [R64i, Unknown, Unknown],
        Scalar::U64 => [R64ui, Unknown, Unknown],
        _ => [Unknown; 3],
    };
    [one, two, Unknown, four][element.lanes() as usize - 1]
}

fn named_format(name: &str) -> Option<ImageFormat> {
    if name == "r11g11b10f" {
        return Some(ImageFormat::R11fG11fB10f);
    }
    (0..).map_while(ImageFormat::from_u32).find(|format| format!("{format:?}").eq_ignore_ascii_case(name))
}

fn texel_of_format(name: &str) -> Scalar {
    let endings = [("64ui", Scalar::U64), ("64i", Scalar::I64), ("ui", Scalar::U32), ("i", Scalar::I32)];
    endings.iter().find(|ending| name.ends_with(ending.0)).map_or(Scalar::F32, |ending| ending.1)
}

fn is_extended(format: ImageFormat) -> bool {
    use ImageFormat::*;
    !matches!(
        format,
        Unknown
            | Rgba32f
            | Rgba16f
            | R32f
            | Rgba8
            | Rgba8Snorm
            | Rgba32i
            | Rgba16i
            | Rgba8i
            | R32i
            | Rgba32ui
            | Rgba16ui
            | Rgba8ui
            | R32ui
            | R64ui
            | R64i
    )
}
