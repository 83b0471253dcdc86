//! What a stage requires of an entry point's attributes and of its interface as a whole.

use prismc_abi::{DepthTests, Element, Interpolation, Side, Stage, SystemValue};
use prismc_ir::EntryPoint;

use crate::lowerer::Lowerer;

const MOST_CLIP_AND_CULL_DISTANCES: u32 = 8;

impl Lowerer<'_> {
    pub(super) fn check_attributes(&mut self, entry: &EntryPoint, has_patch_function: bool) {
        let (attributes, stage) = (&entry.attributes, entry.stage);
        let required = [
            (stage.has_thread_groups(), attributes.threads.is_some(), "numthreads"),
            (stage == Stage::Geometry, attributes.max_vertex_count.is_some(), "maxvertexcount"),
            (matches!(stage, Stage::Hull | Stage::Domain), attributes.domain.is_some(), "domain"),
            (matches!(stage, Stage::Hull | Stage::Mesh), attributes.topology.is_some(), "outputtopology"),
            (stage == Stage::Hull, attributes.partitioning.is_some(), "partitioning"),
            (stage == Stage::Hull, attributes.output_control_points.is_some(), "outputcontrolpoints"),
            (stage == Stage::Hull, has_patch_function, "patchconstantfunc"),
        ];
        for (_, _, name) in required.into_iter().filter(|&(is_required, is_present, _)| is_required && !is_present) {
            self.error(
                "missing-attribute",
                entry.span,
                format!("a {} shader needs the attribute `[{name}]`", stage.name()),
            );
        }
        if stage.has_thread_groups() && attributes.threads.is_some_and(|threads| threads.contains(&0)) {
            self.error("out-of-range", entry.span, "a thread group needs at least one thread along each axis");
        }
        if [DepthTests::STENCIL_FRONT, DepthTests::STENCIL_BACK]
            .iter()
            .any(|&face| (attributes.tests & face).bits().count_ones() > 1)
        {
            self.error("attribute", entry.span, "each face takes at most one `vk::stencil_ref` attribute");
        }
    }

    pub(super) fn check_interface(&mut self, entry: &EntryPoint) {
        let elements = &entry.elements.items;
        let has = |value| elements.iter().any(|element| element.system_value == Some(value));
        let missing = match entry.stage {
            Stage::Geometry if entry.input_primitive.is_none() && entry.input_control_points == 0 => {
                Some("an input primitive, as in `triangle Vertex input[3]`")
            }
            Stage::Mesh if entry.mesh_limits[0] == 0 => Some("an `out vertices` parameter"),
            Stage::Mesh if !has(SystemValue::PrimitiveIndices) => Some("an `out indices` parameter"),
            _ => None,
        };
        if let Some(missing) = missing {
            self.error("entry-parameter", entry.span, format!("a {} shader needs {missing}", entry.stage.name()));
        }
        for (position, element) in elements.iter().enumerate() {
            self.check_interpolation(element);
            if self.options.targets_spirv {
                self.check_vulkan_attributes(element);
            }
            let earlier = elements[..position]
                .iter()
                .filter(|other| (other.side, other.stream) == (element.side, element.stream));
            if let Some(other) = earlier.clone().find(|other| self.is_same_semantic(element, other)) {
                let name = format!("{}{}", self.symbols.text(element.semantic), element.index);
                self.error("duplicate-semantic", element.span, format!("the semantic `{name}` is used more than once"))
                    .label(other.span, "first used here");
            }
            if self.distances(element) > 0
                && earlier.chain([element]).map(|other| self.distances(other)).sum::<u32>()
                    > MOST_CLIP_AND_CULL_DISTANCES
            {
                let message =
                    format!("there are at most {MOST_CLIP_AND_CULL_DISTANCES} clip and cull distances in all");
                self.error("invalid-semantic", element.span, message);
            }
        }
    }

    fn check_interpolation(&mut self, element: &Element) {
        let is_interpolated = (self.stage, element.side) == (Stage::Pixel, Side::Input)
            && element.system_value.is_none()
            && !element.interpolation.is_empty()
            && !element.interpolation.contains(Interpolation::FLAT);
        if is_interpolated
            && self.types.underlying(self.types.innermost(element.ty).0).is_some_and(|ty| !ty.scalar.is_float())
        {
            self.error("interpolation", element.span, "an integer or a `bool` cannot be interpolated")
                .help("write `nointerpolation`, or nothing");
        }
    }

    fn is_same_semantic(&self, one: &Element, other: &Element) -> bool {
        let name = |element: &Element| self.symbols.text(element.semantic);
        one.index == other.index
            && one.built_in.is_none()
            && !name(one).is_empty()
            && name(one).eq_ignore_ascii_case(name(other))
    }

    fn distances(&self, element: &Element) -> u32 {
        if !matches!(element.system_value, Some(SystemValue::ClipDistance | SystemValue::CullDistance)) {
            return 0;
        }
        let (inner, count) = self.types.innermost(element.ty);
        inner.numeric().map_or(0, |numeric| count.saturating_mul(numeric.shape.components()).min(1 << 16))
    }
}
