//! Direct3D 9's semantics, and its linking of stages by semantic rather than by position.

use prismc_abi::arithmetic::BinaryOp;
use prismc_abi::{Element, ElementId, Scalar, Side, Stage, SystemValue, TypeId};
use prismc_base::IdVec;
use prismc_ir::{EntryPoint, Value};

use super::semantics::Position;
use super::signature::{Port, Signature};
use crate::access::LeafValues;
use crate::lowerer::Lowerer;
use crate::place::Place;

/// How an input is made from the elements of the interface, where it is not simply one of them.
#[derive(Clone)]
pub enum Adapter {
    /// Each row comes from this row of this element, or from nowhere.
    Rows(Vec<Option<(ElementId, u32)>>),
    /// `VPOS`.
    PixelPosition(ElementId),
    /// `VFACE`.
    Facing(ElementId),
}

impl Lowerer<'_> {
    /// The system value that an old semantic stands for here.
    pub(super) fn modern_semantic(&self, name: &str, index: u32, position: Position) -> Option<&'static str> {
        let is = |old: &str| name.eq_ignore_ascii_case(old);
        let legacy = &self.options.legacy;
        match (self.stage, position) {
            _ if !legacy.has_old_semantics => None,
            (Stage::Pixel, Position::Output) if is("COLOR") => Some("SV_Target"),
            (Stage::Pixel, Position::Output) if is("DEPTH") => Some("SV_Depth"),
            (Stage::Pixel, Position::Input) if is("VPOS") => Some("SV_Position"),
            (Stage::Pixel, Position::Input) if is("VFACE") => Some("SV_IsFrontFace"),
            _ => None,
        }
        .filter(|&modern| index == 0 || modern == "SV_Target")
    }

    /// Makes `POSITION` the clip position, where a vertex shader feeds the rasteriser and nothing else is that.
    pub(super) fn promote_position(&mut self, entry: &mut EntryPoint) {
        let side = match self.stage {
            _ if !self.options.legacy.has_old_position => return,
            Stage::Vertex => Side::Output,
            Stage::Pixel => Side::Input,
            _ => return,
        };
        let elements = &mut entry.elements.items;
        let has_position = elements.iter().any(|element| element.system_value == Some(SystemValue::Position));
        let is_old = |element: &&mut Element| {
            element.side == side
                && element.index == 0
                && self.symbols.text(element.semantic).eq_ignore_ascii_case("POSITION")
        };
        let is_float4 = |element: &&mut Element| {
            element.ty.is_numeric() && element.ty.scalar().is_float() && element.ty.lanes() == 4
        };
        if let Some(element) = elements.iter_mut().find(is_old).filter(|element| !has_position && is_float4(element)) {
            (element.semantic, element.has_index) = (self.symbols.intern("SV_Position"), false);
            element.system_value = Some(SystemValue::Position);
        }
    }

    /// Gives an input written as `VPOS` or `VFACE` the type of its system value.
    pub(super) fn adapt_old_input(&mut self, id: ElementId, element: &mut Element) {
        let (ty, adapter) = match element.system_value {
            Some(SystemValue::Position) => (TypeId::of_lanes(Scalar::F32, 4), Adapter::PixelPosition(id)),
            Some(SystemValue::IsFrontFace) => (TypeId::BOOL, Adapter::Facing(id)),
            _ => return,
        };
        element.ty = ty;
        self.adapters.insert(id, adapter);
    }

    /// Rearranges a pixel shader's inputs to be the outputs of the stage before it, so that both get the same
    /// locations and registers. The signature goes on numbering inputs as written; `adapters` leads from there.
    pub(super) fn link_inputs(&mut self, entry: &mut EntryPoint, signature: &mut Signature, upstream: &[Element]) {
        let outputs = upstream.iter().filter(|element| element.side == Side::Output && element.built_in.is_none());
        let mut linked: IdVec<ElementId, Element> = IdVec::default();
        linked.items.extend(outputs.map(|output| Element { side: Side::Input, precise: false, ..output.clone() }));
        let (shared, mut moved) = (linked.len(), Vec::new());
        for (id, element) in entry.elements.iter() {
            let rows: Vec<_> =
                (0..self.row_count(element)).map(|row| self.find_row(&linked.items[..shared], element, row)).collect();
            let is_own = element.side != Side::Input
                || element.built_in.is_some()
                || element.system_value.is_some() && rows[0].is_none();
            let new = if is_own { linked.push(element.clone()) } else { rows[0].map_or(id, |(first, _)| first) };
            moved.push(new);
            if element.side != Side::Input {
                continue;
            }
            for &(source, _) in rows.iter().flatten().filter(|_| !element.interpolation.is_empty()) {
                linked[source].interpolation = element.interpolation;
            }
            let adapter = match self.adapters.get(&id) {
                Some(Adapter::PixelPosition(_)) => Adapter::PixelPosition(new),
                Some(Adapter::Facing(_)) => Adapter::Facing(new),
                _ if is_own => Adapter::Rows((0..rows.len() as u32).map(|row| Some((new, row))).collect()),
                _ => Adapter::Rows(rows),
            };
            self.adapters.insert(id, adapter);
        }
        let ports = signature
            .ports
            .iter_mut()
            .filter_map(|(_, port)| if let Port::Varying { output, .. } = port { output.as_mut() } else { None });
        for first in ports.chain(&mut signature.result) {
            *first = moved.get(first.0 as usize).copied().unwrap_or(*first);
        }
        entry.elements = linked;
    }

    pub(super) fn read_adapted(&mut self, entry: &EntryPoint, adapter: &Adapter, ty: TypeId) -> Place {
        let leaves: LeafValues = match *adapter {
            Adapter::PixelPosition(id) => {
                let position = self.read_element(entry, id)[0];
                let shift =
                    self.ir.number(TypeId::F32, if self.options.legacy.has_whole_pixel_centres { 0.5 } else { 0.0 });
                let zero = self.ir.bits(TypeId::of_lanes(Scalar::F32, 2), 0);
                let shift = self.ir.vector(&[shift, shift, zero]);
                [self.ir.binary(BinaryOp::Sub, position, shift)].into_iter().collect()
            }
            Adapter::Facing(id) => {
                let is_front = self.read_element(entry, id)[0];
                let (front, back) = (self.ir.number(TypeId::F32, 1.0), self.ir.number(TypeId::F32, -1.0));
                [if ty == TypeId::BOOL { is_front } else { self.ir.select(is_front, front, back) }]
                    .into_iter()
                    .collect()
            }
            Adapter::Rows(ref rows) => rows
                .iter()
                .map(|row| row.map_or(Value::NONE, |(id, row)| self.read_element(entry, id)[row as usize]))
                .collect(),
        };
        let mut fitted = self.zeros(ty);
        for (leaf, &row) in fitted.iter_mut().zip(&leaves).filter(|(_, row)| row.is_some()) {
            *leaf = self.fit_row(row, self.ir.ty(*leaf));
        }
        self.temporary(ty, &fitted)
    }

    /// Components that the earlier stage does not write are 0, 0, 0, 1.
    fn fit_row(&mut self, row: Value, ty: TypeId) -> Value {
        let (row, written) = (self.ir.convert(row, ty.scalar()), self.ir.ty(row).lanes());
        let component = TypeId::of_scalar(ty.scalar());
        let lane = |lane| {
            if lane < written { self.ir.lane(row, lane) } else { self.ir.number(component, f64::from(lane == 3)) }
        };
        let lanes: LeafValues = (0..ty.lanes()).map(lane).collect();
        self.ir.vector(&lanes)
    }

    fn read_element(&mut self, entry: &EntryPoint, id: ElementId) -> LeafValues {
        let input = self.interface(id, entry.elements[id].ty, Value::NONE, true);
        self.read(input)
    }

    fn row_count(&self, element: &Element) -> u32 {
        let (inner, count) = self.types.innermost(element.ty);
        inner.numeric().map_or(1, |numeric| numeric.shape.rows()).saturating_mul(count).min(u8::MAX.into())
    }

    /// Which of `outputs` has the semantic of a row of `input`, and in which of its own rows.
    fn find_row(&self, outputs: &[Element], input: &Element, row: u32) -> Option<(ElementId, u32)> {
        let name = self.symbols.text(input.semantic);
        let named =
            (0..).zip(outputs).filter(|(_, output)| self.symbols.text(output.semantic).eq_ignore_ascii_case(name));
        // An element that starts where the input does is the same variable, however its matrices are stored.
        let same =
            named.clone().filter(|(_, output)| output.index == input.index).map(|(id, output)| (id, output, Some(row)));
        let others = named.map(|(id, output)| (id, output, input.index.saturating_add(row).checked_sub(output.index)));
        same.chain(others)
            .find_map(|(id, output, row)| Some((ElementId(id), row.filter(|&row| row < self.row_count(output))?)))
    }
}
