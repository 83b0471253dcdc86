//! Loads and stores of memory that is registers: constant buffers, constant tables, local arrays, inputs and outputs.

use prismc_abi::layout::{ROW_BYTES, Rule, Strides};
use prismc_abi::{Element, ElementId, ObjectKind, Scalar, Side, Stage, SystemValue, TypeId};
use prismc_container::Offset;
use prismc_ir::{Inst, Interpolate, Op, Path, Space, Step, Value};

use super::buffer::Bytes;
use super::matrix::transposed;
use super::{Selector, each, full_mask, keep, results, single, splat};
use crate::format::token::TEST_NON_ZERO;
use crate::format::{File, Opcode};
use crate::machine::{Form, Header, Lane, Lanes, NO_LANES, NONE, Operand, Register};
use crate::varyings::special_register;

/// Where a numeric value lies.
pub(super) struct Place {
    pub memory: Memory,
    /// In bytes.
    pub offset: u32,
    pub strides: Strides,
    /// Whether a `bool` there is a number, rather than a mask.
    has_numeric_bools: bool,
    /// An index that moves within rows, which no operand can do: with its stride, and how many values it may have.
    selector: Option<(Lane, u32, usize)>,
}

#[derive(Clone, Copy)]
pub(super) enum Memory {
    /// A register that lacks its last index, and the node that is added to that.
    Rows(Register, u32),
    /// A register that has no rows.
    Special(File),
    /// A texture buffer, and what is added to the row.
    Texels(Value, Lane),
    Bytes(Bytes),
}

impl Selector<'_> {
    pub(super) fn load(&mut self, inst: &Inst) -> Option<Lanes> {
        let place = self.place(inst.args[0])?;
        if !inst.ty.is_matrix() {
            return Some(self.load_vector(
                &place,
                place.offset,
                place.strides.column,
                self.live_mask(self.at),
                inst.ty,
            ));
        }
        let (rows, columns) = (self.function.live[self.at] & ((1 << inst.ty.shape().rows()) - 1), full_mask(inst.ty));
        let Strides { row, column } = place.strides;
        let (vectors, lanes) = if row < column { (columns, rows) } else { (rows, columns) };
        let grid = std::array::from_fn(|at| {
            let offset = place.offset.wrapping_add(at as u32 * row.max(column));
            if vectors >> at & 1 == 0 {
                NO_LANES
            } else {
                self.load_vector(&place, offset, row.min(column), lanes, inst.ty)
            }
        });
        self.define_grid(&if row < column { transposed(grid) } else { grid })
    }

    pub(super) fn store(&mut self, address: Value, value: Value) {
        let Some(place) = self.place(address) else { return };
        let ty = self.function.ty(value);
        let Strides { row, column } = place.strides;
        let (grid, between, within) = match self.grid(value) {
            grid if ty.is_matrix() && row < column => (transposed(grid), column, row),
            grid => (grid, row, column),
        };
        for (at, mut lanes) in grid.into_iter().enumerate().filter(|(_, lanes)| lanes[0].is_some()) {
            if ty.scalar() == Scalar::Bool && place.has_numeric_bools {
                lanes = self.convert(lanes, Scalar::Bool, Scalar::U32);
            }
            if let Some(limit) = self.factor_limit(address) {
                lanes = self.map(Opcode::Min, [lanes, [Lane::float(limit); 4]]);
            }
            let offset = place.offset.wrapping_add(at as u32 * between);
            let Some((index, stride, count)) = place.selector else {
                self.store_vector(place.memory, offset, within, lanes, ty.scalar());
                continue;
            };
            for candidate in 0..count as u32 {
                let is_chosen = self.one(Opcode::Ieq, [index, Lane::bits(candidate)]);
                self.open(Opcode::If, TEST_NON_ZERO, &[Operand::scalar(is_chosen)]);
                self.store_vector(place.memory, offset + candidate * stride, within, lanes, ty.scalar());
                self.close(Opcode::EndIf);
            }
        }
    }

    /// Drivers rely on the declared greatest tessellation factor, so the shader must keep to it.
    #[inline]
    fn factor_limit(&self, address: Value) -> Option<f32> {
        let limit = self.entry.attributes.max_tess_factor?;
        let Op::Interface(element) = self.function[self.function.root(address)].op else { return None };
        is_factor(&self.entry.elements[element]).then_some(limit)
    }

    /// Whether a load from `address` makes no instruction.
    pub(super) fn is_operand(&self, address: Value) -> bool {
        let root = &self.function[self.function.root(address)];
        match root.op {
            Op::Contents => self.object(root.args[0]).kind == ObjectKind::ConstantBuffer,
            Op::Variable(variable) => self.module.variables[variable].space == Space::Constant,
            op => matches!(op, Op::Interface(_)),
        }
    }

    pub(super) fn interpolate(&mut self, how: Interpolate, address: Value, argument: Value) -> Lanes {
        let opcode = match how {
            Interpolate::Centroid => Opcode::EvalCentroid,
            Interpolate::Sample => Opcode::EvalSampleIndex,
            Interpolate::Snapped => Opcode::EvalSnapped,
            Interpolate::Vertex => {
                self.unsupported("the attributes of single vertices");
                return NO_LANES;
            }
        };
        let Some(place) = self.place(address) else { return NO_LANES };
        let mut fetched = (NONE, NO_LANES);
        let evaluate = |selector: &mut Self, offset: u32| {
            let input = selector.word(place.memory, offset, &mut (NONE, 0));
            if fetched.0 != input.id() {
                let argument = match how {
                    Interpolate::Snapped => Some(Operand::vector(selector.components(argument))),
                    _ => argument.is_some().then(|| Operand::scalar(selector.scalar(argument))),
                };
                let operands: smallvec::SmallVec<[_; 2]> =
                    [Operand::of(Form::Fetched, input)].into_iter().chain(argument).collect();
                fetched = (input.id(), results(selector.code.whole(Header::new(opcode, 4), &operands)));
            }
            fetched.1[input.component() as usize]
        };
        self.read_lanes(&place, place.offset, place.strides.column, self.live_mask(self.at), evaluate)
    }

    fn load_vector(&mut self, place: &Place, offset: u32, stride: u32, mask: u8, ty: TypeId) -> Lanes {
        let mut row = (NONE, 0);
        let lanes = self.read_lanes(place, offset, stride, mask, |selector, offset| {
            let low = selector.word(place.memory, offset, &mut row);
            if ty.scalar() != Scalar::F64 {
                return low;
            }
            let high = selector.word(place.memory, offset.wrapping_add(4), &mut row);
            selector.pair([low, high])
        });
        match place.memory {
            Memory::Special(file) if file != File::DomainPoint => self.convert(lanes, Scalar::U32, ty.scalar()),
            _ if ty.scalar() == Scalar::Bool && place.has_numeric_bools => self.map(Opcode::Ine, [lanes, splat(0)]),
            _ => lanes,
        }
    }

    /// Calls `read` with the offset of each lane in `mask`, for each value of the place's selector.
    fn read_lanes(
        &mut self,
        place: &Place,
        offset: u32,
        stride: u32,
        mask: u8,
        mut read: impl FnMut(&mut Self, u32) -> Lane,
    ) -> Lanes {
        let mut vector = |selector: &mut Self, offset: u32| {
            selector.code.begin_group();
            each(keep([0, 1, 2, 3].map(Lane::bits), mask), |lane| {
                read(selector, offset.wrapping_add(lane.id() * stride))
            })
        };
        let Some((index, between, count)) = place.selector else { return vector(self, offset) };
        let candidates: [Lanes; 4] =
            std::array::from_fn(|at| if at < count { vector(self, offset + at as u32 * between) } else { NO_LANES });
        self.pick(index, &candidates[..count])
    }

    /// Reads 32 bits. `last` remembers a row and its register.
    #[inline]
    fn word(&mut self, memory: Memory, offset: u32, last: &mut (u32, u32)) -> Lane {
        match memory {
            Memory::Rows(register, _) if register.file == File::Indexable => {
                let source = self.component(memory, offset, last);
                self.code.read(source)
            }
            Memory::Rows(..) | Memory::Special(_) => self.component(memory, offset, last),
            Memory::Texels(handle, row) => self.texel_word(handle, row, offset),
            Memory::Bytes(bytes) => self.buffer_word(bytes, offset),
        }
    }

    #[inline]
    fn component(&mut self, memory: Memory, offset: u32, last: &mut (u32, u32)) -> Lane {
        let row = offset / ROW_BYTES;
        if last.0 != row {
            let register = match memory {
                Memory::Rows(register, relative) => register.at(row, relative),
                Memory::Special(file) => Register::new(file, &[]),
                Memory::Texels(..) | Memory::Bytes(_) => unreachable!("a buffer is no register"),
            };
            *last = (row, self.code.register(register));
        }
        Lane::fixed(last.1, offset % ROW_BYTES / 4)
    }

    fn store_vector(&mut self, memory: Memory, offset: u32, stride: u32, lanes: Lanes, scalar: Scalar) {
        let mut row = (NONE, 0);
        self.code.begin_group();
        for (at, lane) in lanes.into_iter().enumerate().filter(|(_, lane)| lane.is_some()) {
            for (half, word) in self.halves(lane).into_iter().take(scalar.bits() as usize / 32).enumerate() {
                let offset = offset.wrapping_add(at as u32 * stride + 4 * half as u32);
                if let Memory::Bytes(bytes) = memory {
                    self.store_word(bytes, offset, word);
                } else {
                    let home = self.component(memory, offset, &mut row);
                    self.code.write(home, word);
                }
            }
        }
    }

    /// `None` after an error.
    pub(super) fn place(&mut self, address: Value) -> Option<Place> {
        let path = self.function.path(address);
        let root = &self.function[path.root];
        let types = self.declarations.types;
        if let Some(slot) = (root.op == Op::Contents).then(|| self.slot(root.args[0])).flatten() {
            return self.object_place(slot, path);
        }
        let mut measure = |rule| Offset::in_buffer(self.function, &path, types, self.layouts, rule);
        match root.op {
            Op::Interface(element) => self.varying(element, root.args[0], &path),
            Op::Contents => {
                let offset = measure(Rule::D3dConstant);
                self.constant_place(root.args[0], &path, offset)
            }
            Op::Variable(variable) if self.module.variables[variable].space != Space::GroupShared => {
                let offset = measure(Rule::D3dConstant);
                let (register, first_row) = self.storage.rows(&self.module.variables, variable, types, self.layouts);
                Some(Place { has_numeric_bools: false, ..self.in_rows(register, first_row * ROW_BYTES, &path, offset) })
            }
            Op::DeviceAddress(_) => {
                self.unsupported("device addresses");
                None
            }
            _ => {
                let (bytes, offset, strides) = self.byte_address(path)?;
                let has_numeric_bools = !matches!(root.op, Op::Variable(_));
                Some(Place { memory: Memory::Bytes(bytes), offset, strides, has_numeric_bools, selector: None })
            }
        }
    }

    fn constant_place(&mut self, handle: Value, path: &Path, offset: Offset) -> Option<Place> {
        let register = self.handle(handle)?;
        let field = match path.steps.first() {
            Some(&(Step::Member(field), _)) => field,
            _ => 0,
        };
        self.resources.use_field(register.owner, field, !offset.terms.is_empty());
        let mut place = self.in_rows(register, 0, path, offset);
        if let (File::Resource, Memory::Rows(_, relative)) = (register.file, place.memory) {
            place.memory = Memory::Texels(handle, if relative == NONE { Lane::ZERO } else { Lane::temp(relative) });
        }
        Some(place)
    }

    fn varying(&mut self, id: ElementId, vertex: Value, path: &Path) -> Option<Place> {
        let element = &self.entry.elements[id];
        let offset = match is_factor(element) {
            true => Offset::measure(
                self.function,
                path,
                |_| Strides { row: ROW_BYTES, column: ROW_BYTES },
                |_, _| ROW_BYTES,
            ),
            false => Offset::in_signature(self.function, path, self.declarations.types),
        };
        if let Some(file) = special_register(element, self.entry.stage) {
            return Some(Place {
                memory: Memory::Special(file),
                ..self.in_rows(Register::new(file, &[]), 0, path, offset)
            });
        }
        let (kind, position) = self.signatures.position(id)?;
        let start = self.signatures.list(kind)[position as usize].place?;
        let is_patch_function = !std::ptr::eq(self.function, &self.entry.body);
        let file = match (element.side, self.entry.stage) {
            (Side::Input, Stage::Domain) => File::InputControlPoint,
            (Side::Patch, Stage::Domain) => File::PatchConstant,
            (Side::Input, _) if is_patch_function => File::InputControlPoint,
            (Side::Output, _) if is_patch_function => File::OutputControlPoint,
            (Side::Input, _) => File::Input,
            _ => File::Output,
        };
        let mut register = Register::new(file, &[]);
        if vertex.is_some() && file != File::Output {
            let index = self.scalar(vertex);
            register = index
                .known()
                .map_or_else(|| register.at(0, self.in_temporary(index)), |known| register.at(known, NONE));
        }
        let mut place =
            self.in_rows(register, u32::from(start.row) * ROW_BYTES + u32::from(start.column) * 4, path, offset);
        if let Memory::Rows(register, relative) = &mut place.memory
            && *relative != NONE
        {
            register.owner = position;
            if (file, self.entry.stage) == (File::Output, Stage::Pixel) {
                self.unsupported("render targets that are chosen while the shader runs");
            }
        }
        Some(place)
    }

    pub(super) fn in_rows(&mut self, register: Register, start: u32, path: &Path, offset: Offset) -> Place {
        let mut constant = offset.constant.wrapping_add(start);
        let mut row = Lane::ZERO;
        for &(index, stride) in offset.terms.iter().filter(|(_, stride)| stride % ROW_BYTES == 0) {
            let mut index = self.scalar(index);
            // Elsewhere the number in an operand must lie within the array.
            if register.file == File::ConstantBuffer
                && register.owner != NONE
                && let (rest, known) = self.split_constant(index)
                && known.saturating_mul(stride).saturating_add(constant)
                    < self.resources.description(register.owner).size
            {
                (index, constant) = (rest, constant + known * stride);
            }
            row = self.scale_and_add(index, stride / ROW_BYTES, row);
        }
        let relative = match row.known() {
            Some(known) => {
                constant = constant.wrapping_add(known.wrapping_mul(ROW_BYTES));
                NONE
            }
            None => self.in_temporary(row),
        };
        let selector = if offset.terms.is_empty() { None } else { self.selector(path, offset.strides) };
        let memory = Memory::Rows(register, relative);
        Place { memory, offset: constant, strides: offset.strides, has_numeric_bools: true, selector }
    }

    fn selector(&self, path: &Path, strides: Strides) -> Option<(Lane, u32, usize)> {
        path.steps.iter().find_map(|&(step, address)| {
            let parent = self.function[self.function[address].args[0]].ty;
            let (Step::Element(index), true) = (step, parent.is_numeric()) else { return None };
            let (stride, count) = if parent.is_matrix() {
                (strides.row, parent.shape().rows())
            } else {
                (strides.column, parent.lanes())
            };
            (index.is_inst() && stride % ROW_BYTES != 0 && count > 1)
                .then(|| (self.scalar(index), stride, count as usize))
        })
    }

    /// An integer as something plus a number.
    pub(super) fn split_constant(&self, lane: Lane) -> (Lane, u32) {
        let sum =
            self.code.definition(lane).filter(|node| node.opcode == Opcode::Iadd && node.args[0].modifiers() == 0);
        match sum.and_then(|node| Some((node.args[0], node.args[1].known()?))) {
            Some(parts) => parts,
            None => lane.known().map_or((lane, 0), |known| (Lane::ZERO, known)),
        }
    }

    pub(super) fn scale_and_add(&mut self, index: Lane, scale: u32, sum: Lane) -> Lane {
        let scaled = self.multiply(single(index), single(Lane::bits(scale)))[0];
        self.one(Opcode::Iadd, [scaled, sum])
    }
}

fn is_factor(element: &Element) -> bool {
    matches!(element.system_value, Some(SystemValue::TessFactor | SystemValue::InsideTessFactor))
}
