//! The locations of stage inputs and outputs.

use prismc_base::Diagnostics;

use crate::{Declarations, Element, Shape, Side, Stage, SystemValue, Types};

/// `-fvk-stage-io-order=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LocationOrder {
    #[default]
    Declaration,
    Alphabetical,
}

/// The location of every element of one entry point, used or not.
#[derive(Clone, Debug, Default)]
pub struct Locations {
    /// By element; `None` for a built-in.
    pub of: Vec<Option<u32>>,
    order: Vec<usize>,
}

impl Locations {
    pub fn assign(
        &mut self,
        declarations: Declarations,
        stage: Stage,
        elements: &[Element],
        order: LocationOrder,
        diagnostics: &mut Diagnostics,
    ) {
        self.of.clear();
        self.of.resize(elements.len(), None);
        for inputs in [true, false] {
            let is_located = |element: &Element| element.is_input(stage) == inputs && !is_built_in(stage, element);
            self.order.clear();
            self.order.extend((0..elements.len()).filter(|&index| is_located(&elements[index])));
            if self.order.iter().any(|&index| elements[index].location.is_some()) {
                self.assign_explicit(declarations.types, elements, diagnostics);
                continue;
            }
            // Hull and domain shaders list their patch constants in different places, yet must agree.
            if order == LocationOrder::Alphabetical || stage == if inputs { Stage::Domain } else { Stage::Hull } {
                self.order.sort_by_cached_key(|&index| elements[index].spelling(declarations.symbols).to_string());
            }
            let mut next = 0u32;
            for &index in &self.order {
                let element = &elements[index];
                let is_target = element.system_value == Some(SystemValue::Target);
                self.of[index] = Some(if is_target { element.index } else { next });
                next = next.saturating_add(width(declarations.types, element));
            }
        }
    }

    fn assign_explicit(&mut self, types: &Types, elements: &[Element], diagnostics: &mut Diagnostics) {
        let blend_index = |element: &Element| element.blend_index.unwrap_or(0);
        self.order.sort_by_key(|&index| (blend_index(&elements[index]), elements[index].location));
        let mut previous: Option<(&Element, u32)> = None;
        for &index in &self.order {
            let element = &elements[index];
            let Some(location) = element.location.map(u32::from) else {
                diagnostics
                    .error(
                        "partial-locations",
                        element.span,
                        "this needs a `vk::location`, as others beside it have one",
                    )
                    .help("give a location to all of a stage's inputs, or outputs, or to none");
                continue;
            };
            if let Some((other, end)) = previous
                && location < end
                && blend_index(other) == blend_index(element)
            {
                diagnostics
                    .error("location-overlap", element.span, format!("location {location} is already taken"))
                    .label(other.span, "by this");
            }
            self.of[index] = Some(location);
            previous = Some((element, location.saturating_add(width(types, element))));
        }
    }
}

/// Whether Vulkan has a built-in variable for an element, which then takes no location.
pub fn is_built_in(stage: Stage, element: &Element) -> bool {
    use SystemValue::*;
    let is_input = element.is_input(stage);
    let Some(value) = element.system_value.filter(|_| element.built_in.is_none()) else {
        return element.built_in.is_some();
    };
    match value {
        Target => false,
        Position | ClipDistance | CullDistance => element.side != Side::Patch && !(is_input && stage == Stage::Vertex),
        VertexID | InstanceID => is_input && stage == Stage::Vertex,
        IsFrontFace => is_input && stage == Stage::Pixel,
        RenderTargetArrayIndex | ViewportArrayIndex | ShadingRate if is_input => stage == Stage::Pixel,
        RenderTargetArrayIndex | ViewportArrayIndex | ShadingRate => stage != Stage::Hull,
        _ => true,
    }
}

/// How many locations an element takes.
fn width(types: &Types, element: &Element) -> u32 {
    const LOCATION_BITS: u32 = 128;
    let (ty, count) = types.innermost(element.ty);
    let Some(numeric) = types.underlying(ty) else { return count };
    let (rows, lanes) = match numeric.shape {
        Shape::Matrix(rows, 1) => (1, rows.into()),
        shape => (shape.rows(), shape.columns()),
    };
    count.saturating_mul(rows * (lanes * numeric.scalar.bits()).div_ceil(LOCATION_BITS))
}
