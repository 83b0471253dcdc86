//! The locations of stage inputs and outputs.

use prismc_base::Diagnostics;

use crate::{Declarations, Element, Interpolation, Shape, Side, Stage, SystemValue, Types};

/// `-fvk-stage-io-order=` and `-pack-optimized`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LocationOrder {
    #[default]
    Declaration,
    Alphabetical,
    /// In declaration order, each in the first locations that have room for its components.
    Packed,
}

/// The location of every element of one entry point, used or not.
#[derive(Clone, Debug, Default)]
pub struct Locations {
    /// By element; `None` for a built-in.
    pub of: Vec<Option<u32>>,
    /// By element: its first component, which is 0 unless locations are packed.
    pub components: Vec<u32>,
    order: Vec<usize>,
}

/// The 32-bit components in a location.
const COMPONENTS: u32 = 4;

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
        self.components.clear();
        self.components.resize(elements.len(), 0);
        let is_placed = |element: &Element| declarations.types.spirv.has_place_in_interface(element.spirv);
        for inputs in [true, false] {
            let is_located = |element: &Element| {
                element.is_input(stage) == inputs && !is_built_in(stage, element) && !is_placed(element)
            };
            self.order.clear();
            self.order.extend((0..elements.len()).filter(|&index| is_located(&elements[index])));
            if self.order.iter().any(|&index| elements[index].location.is_some()) {
                self.assign_explicit(declarations.types, elements, diagnostics);
                continue;
            }
            if order == LocationOrder::Packed && stage != if inputs { Stage::Vertex } else { Stage::Pixel } {
                self.assign_packed(declarations.types, elements);
                continue;
            }
            // Hull and domain shaders list their patch constants in different places, yet must agree.
            if order == LocationOrder::Alphabetical || stage == if inputs { Stage::Domain } else { Stage::Hull } {
                self.order.sort_by_cached_key(|&index| {
                    elements[index].spelling(declarations.symbols, &mut itoa::Buffer::new()).concat()
                });
            }
            let mut next = 0u32;
            for &index in &self.order {
                let element = &elements[index];
                let is_target = element.system_value == Some(SystemValue::Target);
                self.of[index] = Some(if is_target { element.index } else { next });
                next = next.saturating_add(extent(declarations.types, element).0);
            }
        }
    }

    fn assign_packed(&mut self, types: &Types, elements: &[Element]) {
        // More than any device has; it bounds the search.
        const SHARED_LOCATIONS: usize = 64;
        self.order.sort_by_key(|&index| elements[index].side != Side::Patch);
        // For each location, what may share it and how many components are taken.
        let (mut taken, mut next) = (Vec::new(), 0u32);
        for &index in &self.order {
            let element = &elements[index];
            let scalar = types.underlying(types.innermost(element.ty).0).map(|ty| ty.scalar.full_precision());
            let (kind, (rows, components)) =
                ((scalar, element.side, element.interpolation - Interpolation::LINEAR), extent(types, element));
            let has_room = |run: &[(_, u32)]| run.iter().all(|row| row.0 == kind && row.1 + components <= COMPONENTS);
            if let Some(start) = taken.windows(rows.max(1) as usize).position(has_room) {
                let run = &mut taken[start..][..rows as usize];
                let first = run.iter().map(|row| row.1).max().unwrap_or(0);
                run.fill((kind, first + components));
                (self.of[index], self.components[index]) = (Some(start as u32), first);
            } else {
                self.of[index] = Some(next);
                next = next.saturating_add(rows);
                taken.resize((next as usize).min(SHARED_LOCATIONS), (kind, components));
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
                // Writers take an element without a location for a built-in.
                self.of[index] = Some(0);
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
            previous = Some((element, location.saturating_add(extent(types, element).0)));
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

/// How many locations an element takes, and how many components of each.
pub fn extent(types: &Types, element: &Element) -> (u32, u32) {
    let (ty, count) = types.innermost(element.ty);
    let Some(numeric) = types.underlying(ty) else { return (count, COMPONENTS) };
    let (rows, lanes) = match numeric.shape {
        Shape::Matrix(rows, 1) => (1, rows.into()),
        shape => (shape.rows(), shape.columns()),
    };
    let components = lanes * numeric.scalar.bits().div_ceil(32);
    // Vulkan lets only scalars and vectors share a location.
    let taken = if rows > 1 { COMPONENTS } else { components.min(COMPONENTS) };
    (count.saturating_mul(rows * components.div_ceil(COMPONENTS)), taken)
}
