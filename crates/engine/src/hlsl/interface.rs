//! The locations and semantics of a stage's inputs and outputs.

use prismc_abi::vulkan::{LocationOrder, Locations, extent};
use prismc_abi::{Element, ElementId, Interpolation, Orientation, Scalar, Side, Stage, SystemValue, TypeId, Types};
use prismc_base::{Diagnostics, Id, Interner, Span};
use prismc_ir::{EntryPoint, Op, Value};

use super::{Adapter, functions};

impl Adapter<'_> {
    pub(super) fn adapt_interface(&mut self, entry: &mut EntryPoint, symbols: &mut Interner, sink: &mut Diagnostics) {
        let (limits, semantic) = (self.rules.stage_rules, self.rules.backend.semantic.as_ref());
        if entry.stage == Stage::Vertex && !self.rules.engine.profile.attributes.is_empty() {
            self.locate_attributes(entry, symbols, sink);
        }
        if semantic.is_none() && limits.most_inputs.or(limits.most_outputs).is_none() {
            return;
        }
        let mut locations = Locations::default();
        let elements = &entry.elements.items;
        locations.assign(self.declarations(symbols), entry.stage, elements, LocationOrder::Declaration, sink);
        for (element, location) in elements.iter().zip(&locations.of) {
            let end = location.map_or(0, |first| first.saturating_add(extent(&self.types, element).0));
            if let Err(message) = self.rules.check_locations(element.is_input(entry.stage), end) {
                sink.error("engine-limit", element.span, message);
            }
        }
        if let Some(semantic) = semantic.filter(|_| self.has_registers) {
            self.name_by_location(entry, &locations.of, semantic, symbols);
        }
    }

    fn locate_attributes(&self, entry: &mut EntryPoint, symbols: &Interner, sink: &mut Diagnostics) {
        let profile = &self.rules.engine.profile;
        let is_attribute = |element: &&mut Element| element.side == Side::Input && element.system_value.is_none();
        for element in entry.elements.items.iter_mut().filter(is_attribute) {
            let written = format!("{}{}", symbols.text(element.semantic), element.index);
            let matches =
                |known: &String| [known, &format!("{known}0")].iter().any(|it| it.eq_ignore_ascii_case(&written));
            let listed = profile.attributes.iter().position(matches).map(|location| location as u16);
            element.location = element.location.or(listed);
            if element.location.is_none() {
                sink.error(
                    "engine-attribute",
                    element.span,
                    format!("{}'s vertices have no `{written}`", profile.name),
                )
                .help(format!("they have {}", profile.attributes.join(", ")));
            }
        }
    }

    /// Direct3D links stages by semantic and by register. Both are made to follow the location, as in other APIs.
    fn name_by_location(
        &mut self,
        entry: &mut EntryPoint,
        locations: &[Option<u32>],
        name: &str,
        symbols: &mut Interner,
    ) {
        let mut order = Vec::new();
        for ((id, element), &location) in entry.elements.ids().zip(&mut entry.elements.items).zip(locations) {
            let is_position = element.system_value == Some(SystemValue::Position);
            order.push((!is_position, location.unwrap_or(u32::MAX), id));
            if let (None, Some(index)) = (element.system_value, location) {
                (element.semantic, element.index, element.has_index) = (symbols.intern(name), index, true);
                element.ty = by_rows(&mut self.types, element.ty);
            }
        }
        // The position takes the first register on both sides, so a pixel shader may leave out any last inputs.
        if entry.stage == Stage::Pixel && order.iter().all(|row| row.0) {
            order.push((false, 0, entry.elements.push(position_input(symbols))));
        }
        order.sort_unstable();
        let mut renumbered = vec![ElementId(0); order.len()];
        order.iter().enumerate().for_each(|(new, row)| renumbered[row.2.index()] = ElementId::from_index(new));
        entry.elements.items = order.iter().map(|row| entry.elements[row.2].clone()).collect();
        for function in functions(entry) {
            for at in 0..function.insts.len() {
                let inst = function.insts[at];
                if inst.op.is_address() && matches!(function[function.root(Value::of_inst(at))].op, Op::Interface(_)) {
                    function.insts[at].ty = by_rows(&mut self.types, inst.ty);
                }
                if let Op::Interface(id) = inst.op {
                    function.insts[at].op = Op::Interface(renumbered[id.index()]);
                }
            }
        }
    }
}

/// In other APIs each location holds one of a matrix's rows.
fn by_rows(types: &mut Types, ty: TypeId) -> TypeId {
    match types.as_array(ty) {
        Some((element, length)) => {
            let element = by_rows(types, element);
            types.array(element, length)
        }
        None if ty.is_matrix() && ty.lanes() > 1 => ty.oriented(Orientation::RowMajor),
        None if ty.is_matrix() => ty.oriented(Orientation::ColumnMajor),
        None => ty,
    }
}

fn position_input(symbols: &mut Interner) -> Element {
    Element {
        side: Side::Input,
        semantic: symbols.intern(SystemValue::Position.semantic()),
        index: 0,
        has_index: false,
        system_value: Some(SystemValue::Position),
        ty: TypeId::of_lanes(Scalar::F32, 4),
        vertices: 0,
        starts_struct: false,
        stream: 0,
        interpolation: Interpolation::empty(),
        precise: false,
        location: None,
        blend_index: None,
        built_in: None,
        spirv: None,
        span: Span::NONE,
    }
}
