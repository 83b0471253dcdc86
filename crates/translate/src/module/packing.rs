//! Keeps the offsets of a buffer in languages that derive them from the order of the members.
//!
//! HLSL puts `float a; float3 b;` at offsets 0 and 4, which neither GLSL nor WGSL can say. Such a vector becomes
//! scalars, a gap is filled with padding members, and an array's element that is narrower than its stride is wrapped in
//! a padded struct. A type that is loaded or stored whole is left alone.

use prismc_abi::Shape;
use prismc_compiler::Failure;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Target;
use super::{Index, Module, with_ids, word};

/// The rules by which the output language places members.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Packing {
    /// std140 in uniform blocks and std430 in storage blocks.
    Glsl,
    /// std430 everywhere.
    Wgsl,
    /// Constant buffers, in which a vector is aligned as its scalar. Storage is addressed by the byte.
    Hlsl,
}

/// A gap that is larger is no part of a real buffer.
const MAX_PADDING_BYTES: u64 = 1 << 16;

/// A member of a rewritten struct.
#[derive(Clone, Copy)]
struct Field {
    offset: u64,
    /// `None` for padding.
    ty: Option<Word>,
    /// Its position in the struct as it was, and its lane if that member is split.
    origin: Option<(u32, Option<u32>)>,
}

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    alignment: u64,
}

struct Planner<'a> {
    index: &'a Index<'a>,
    packing: Packing,
    copied: FxHashSet<Word>,
    extents: FxHashMap<Word, Option<Extent>>,
    /// The members of each struct that changes, and of the wrapper of each array that gets one.
    changes: FxHashMap<Word, Vec<Field>>,
    /// A member that begins within the one before, as the output language sizes that.
    overlap: Option<Target>,
}

/// What an access chain becomes.
struct Path {
    /// The base, then the indices.
    steps: Vec<Step>,
    split: Option<Split>,
}

#[derive(Clone, Copy)]
enum Step {
    Id(Word),
    Member(u32),
}

/// The end of a path that reaches a split vector, whose first lane is the last step.
#[derive(Clone, Copy)]
struct Split {
    storage: StorageClass,
    vector: Word,
    scalar: Word,
    lanes: u32,
    /// The index of one lane, known only at run time.
    chosen: Option<Word>,
}

impl Module {
    pub fn pack_explicitly(&mut self, packing: Packing) -> Result<(), Failure> {
        let index = Index::new(self);
        let (copied, extents, changes) = (index.value_types(), FxHashMap::default(), FxHashMap::default());
        let mut planner = Planner { index: &index, packing, copied, extents, changes, overlap: None };
        for variable in index.variables() {
            let block = index.innermost(variable.ty).0;
            let is_uniform = match variable.storage {
                StorageClass::StorageBuffer => false,
                StorageClass::Uniform | StorageClass::PushConstant => {
                    !index.has((block, None), Decoration::BufferBlock)
                }
                _ => continue,
            };
            if is_uniform || packing != Packing::Hlsl {
                planner.extent(block, (0, None), if is_uniform && packing != Packing::Wgsl { 16 } else { 1 });
            }
        }
        if let Some(member) = planner.overlap {
            let name = index.name(member).unwrap_or("a member");
            return Err(self.blame(
                format!("`{name}` lies in what this language takes for the padding of the member before it"),
                |_| false,
            ));
        }
        if planner.changes.is_empty() {
            return Ok(());
        }
        let (paths, lengths) = planner.paths();
        let changes = planner.changes;
        let uint = self.declare_first(Op::TypeInt, vec![32_u32.into(), 0_u32.into()]);
        self.rewrite_types(&changes, uint);
        let is_unfit = |inst: &Instruction| {
            let split = |operand: &Operand| paths.get(&operand.id_ref_any()?)?.split;
            inst.operands.iter().find_map(split).is_some_and(|split| match inst.class.opcode {
                Op::Load => false,
                Op::Store => split.chosen.is_some(),
                _ => true,
            })
        };
        if self.body().any(is_unfit) {
            let message = "a vector that is not aligned in its buffer cannot be indexed or passed on in this way";
            return Err(self.blame(message.to_owned(), is_unfit));
        }
        self.rewrite_code(|module, mut inst, out| {
            if let Some(&member) = inst.result_id.and_then(|id| lengths.get(&id)) {
                inst.operands[1] = member.into();
            }
            module.rewrite_access(inst, &paths, uint, out);
        });
        Ok(())
    }

    fn rewrite_types(&mut self, changes: &FxHashMap<Word, Vec<Field>>, uint: Word) {
        let mut notes = FxHashMap::<_, Vec<_>>::default();
        for list in [&mut self.code.debug_names, &mut self.code.annotations] {
            let is_moved = |note: &mut Instruction| {
                matches!(note.operands.get(1), Some(Operand::LiteralBit32(_)))
                    && word(note, 0).is_some_and(|ty| changes.contains_key(&ty))
            };
            for note in list.extract_if(.., is_moved) {
                notes.entry((word(&note, 0), word(&note, 1))).or_default().push(note);
            }
        }
        for mut inst in std::mem::take(&mut self.code.types_global_values) {
            if let Some((&old, fields)) = inst.result_id.and_then(|id| changes.get_key_value(&id)) {
                let ty = if inst.class.opcode == Op::TypeStruct { old } else { self.new_id() };
                for (position, &field) in (0..).zip(fields) {
                    let kept = notes.get(&(Some(old), field.origin.map(|origin| origin.0)));
                    self.describe_field(ty, position, field, kept.map_or(&[], Vec::as_slice));
                }
                let padded = with_ids(Op::TypeStruct, None, Some(ty), fields.iter().map(|it| it.ty.unwrap_or(uint)));
                if ty == old {
                    inst = padded;
                } else {
                    self.rename(ty, format!("padded_{ty}"));
                    self.code.types_global_values.push(padded);
                    inst.operands[0] = Operand::IdRef(ty);
                }
            }
            self.code.types_global_values.push(inst);
        }
    }

    /// `kept` are the name and the decorations of the member that it comes from.
    fn describe_field(&mut self, ty: Word, position: u32, field: Field, kept: &[Instruction]) {
        let note = |op, rest: &[Operand]| {
            Instruction::new(op, None, None, [&[Operand::IdRef(ty), position.into()], rest].concat())
        };
        let old_name = kept.iter().find_map(|old| super::text(old, 2)).unwrap_or("value");
        let name = match field {
            Field { ty: None, offset, .. } => format!("padding_{offset}"),
            Field { origin: Some((_, Some(lane))), .. } => {
                format!("{old_name}_{}", ['x', 'y', 'z', 'w'][lane as usize])
            }
            _ => old_name.to_owned(),
        };
        self.code.debug_names.push(note(Op::MemberName, &[name.into()]));
        let offset = [Decoration::Offset.into(), (field.offset as u32).into()];
        let others = kept.iter().filter(|old| old.class.opcode == Op::MemberDecorate && old.operands[2] != offset[0]);
        let decorations = others.map(|old| &old.operands[2..]).chain([&offset[..]]);
        self.code.annotations.extend(decorations.map(|decoration| note(Op::MemberDecorate, decoration)));
    }

    fn rewrite_access(
        &mut self,
        inst: Instruction,
        paths: &FxHashMap<Word, Path>,
        uint: Word,
        out: &mut Vec<Instruction>,
    ) {
        let (ty, id) = (inst.result_type, inst.result_id);
        if let Some(path) = id.and_then(|id| paths.get(&id)) {
            // A split vector has no address: each access makes those of its lanes.
            if path.split.is_none() {
                out.push(with_ids(Op::AccessChain, ty, id, self.ids_of(path, 0, uint)));
            }
            return;
        }
        let path = inst.operands.first().and_then(|pointer| paths.get(&pointer.id_ref_any()?));
        let Some((path, split)) = path.and_then(|path| Some((path, path.split?))) else { return out.push(inst) };
        let addresses = (0..split.lanes).map(|lane| self.ids_of(path, lane, uint)).collect();
        let Some(chosen) = split.chosen else {
            return self.access_lanes(&inst, (split.storage, split.scalar), addresses, out);
        };
        let whole = self.new_id();
        let load = with_ids(Op::Load, Some(split.vector), Some(whole), None);
        self.access_lanes(&load, (split.storage, split.scalar), addresses, out);
        out.push(with_ids(Op::VectorExtractDynamic, ty, id, [whole, chosen]));
    }

    /// The operands of an access chain, with `lane` added to the last step.
    fn ids_of(&mut self, path: &Path, lane: u32, uint: Word) -> Vec<Word> {
        let id = |(at, step): (usize, &Step)| match *step {
            Step::Id(id) => id,
            Step::Member(member) => {
                let member = if at + 1 == path.steps.len() { member + lane } else { member };
                self.declare(Op::Constant, Some(uint), vec![member.into()])
            }
        };
        path.steps.iter().enumerate().map(id).collect()
    }
}

impl Planner<'_> {
    /// What the output language makes of a type once it is changed. `least` is the least alignment of an aggregate.
    fn extent(&mut self, ty: Word, member: Target, least: u64) -> Option<Extent> {
        let index = self.index;
        if let Some(numeric) = index.numeric(ty) {
            let bytes = u64::from(numeric.scalar.bits() / 8);
            let Shape::Matrix(rows, columns) = numeric.shape else {
                let lanes = u64::from(numeric.shape.components());
                let alignment = if self.packing == Packing::Hlsl { bytes } else { bytes * lanes.next_power_of_two() };
                return Some(Extent { size: bytes * lanes, alignment });
            };
            let (lanes, vectors) =
                if index.has(member, Decoration::RowMajor) { (columns, rows) } else { (rows, columns) };
            let alignment = least.max(bytes * u64::from(lanes.next_power_of_two()));
            return Some(Extent { size: alignment * u64::from(vectors), alignment });
        }
        if let Some((element, length)) = index.array(ty) {
            let stride = u64::from(index.number((ty, None), Decoration::ArrayStride)?);
            let Extent { size, alignment } = self.extent(element, member, least)?;
            let alignment = alignment.max(least);
            // A matrix takes its layout from the member, and would lose it in a wrapper.
            if size.next_multiple_of(alignment) < stride && !index.has(member, Decoration::MatrixStride) {
                let mut fields = vec![Field { offset: 0, ty: Some(element), origin: None }];
                pad(&mut fields, size, stride)?;
                self.change(ty, fields);
            }
            return Some(Extent { size: stride * u64::from(length), alignment });
        }
        if !self.extents.contains_key(&ty) {
            let extent = self.struct_extent(ty, least);
            self.extents.insert(ty, extent);
        }
        self.extents[&ty]
    }

    fn struct_extent(&mut self, ty: Word, least: u64) -> Option<Extent> {
        let index = self.index;
        let offset = |(at, member)| Some((u64::from(index.number((ty, Some(at)), Decoration::Offset)?), at, member));
        let mut members: Vec<_> = index.members(ty).map(offset).collect::<Option<_>>()?;
        members.sort_unstable();
        let (mut fields, mut end, mut widest) = (Vec::new(), 0_u64, least);
        for (offset, at, member) in members {
            let Extent { size, mut alignment } = self.extent(member, (ty, Some(at)), least)?;
            let split = index.declared_by(Op::TypeVector, member).filter(|_| !offset.is_multiple_of(alignment));
            let lanes = split.and_then(|vector| word(vector, 1)).unwrap_or(1);
            if split.is_some() {
                alignment = size / u64::from(lanes);
            }
            if offset < end {
                self.overlap = Some((ty, Some(at)));
            } else if end.next_multiple_of(alignment) < offset {
                pad(&mut fields, end, offset)?;
            }
            fields.extend((0..lanes).map(|lane| Field {
                offset: offset + u64::from(lane) * alignment,
                ty: split.map_or(Some(member), |vector| word(vector, 0)),
                origin: Some((at, split.map(|_| lane))),
            }));
            (end, widest) = (offset.checked_add(size).filter(|&end| end <= u32::MAX.into())?, widest.max(alignment));
        }
        if (0..).zip(&fields).any(|(at, field)| field.origin != Some((at, None))) {
            self.change(ty, fields);
        }
        Some(Extent { size: end.next_multiple_of(widest), alignment: widest })
    }

    fn change(&mut self, ty: Word, fields: Vec<Field>) {
        if !self.copied.contains(&ty) {
            self.changes.insert(ty, fields);
        }
    }

    /// The new form of each access chain, and the new member of each `OpArrayLength`, by result.
    fn paths(&self) -> (FxHashMap<Word, Path>, FxHashMap<Word, u32>) {
        let pointees = self.index.pointees();
        let (mut paths, mut lengths) = (FxHashMap::default(), FxHashMap::default());
        for inst in self.index.module.body() {
            let Some(&(storage, ty)) = word(inst, 0).and_then(|base| pointees.get(&base)) else { continue };
            match inst.class.opcode {
                Op::AccessChain | Op::InBoundsAccessChain => {
                    paths.extend(inst.result_id.zip(self.path(inst, storage, ty)))
                }
                Op::ArrayLength => {
                    lengths.extend(inst.result_id.zip(word(inst, 1).map(|member| self.moved(ty, member).0)));
                }
                _ => {}
            }
        }
        (paths, lengths)
    }

    fn path(&self, chain: &Instruction, storage: StorageClass, mut ty: Word) -> Option<Path> {
        let mut ids = chain.operands.iter().filter_map(Operand::id_ref_any);
        let mut steps = vec![Step::Id(ids.next()?)];
        while let Some(id) = ids.next() {
            let declaration = self.index.get(ty)?;
            if declaration.class.opcode != Op::TypeStruct {
                steps.push(Step::Id(id));
                steps.extend(self.changes.get(&ty).map(|_| Step::Member(0)));
                ty = word(declaration, 0)?;
                continue;
            }
            let member = self.index.constant(id)?;
            let (position, is_split) = self.moved(ty, member);
            ty = word(declaration, member as usize)?;
            if !is_split {
                steps.push(Step::Member(position));
                continue;
            }
            let (vector, chosen) = (self.index.get(ty)?, ids.next());
            let fixed = chosen.and_then(|lane| word(self.index.declared_by(Op::Constant, lane)?, 0));
            steps.push(Step::Member(position + fixed.unwrap_or(0)));
            let split = Split { storage, vector: ty, scalar: word(vector, 0)?, lanes: word(vector, 1)?, chosen };
            return Some(Path { steps, split: fixed.is_none().then_some(split) });
        }
        Some(Path { steps, split: None })
    }

    /// A member's new position, and whether it is split.
    fn moved(&self, ty: Word, member: u32) -> (u32, bool) {
        let fields = (0..).zip(self.changes.get(&ty).into_iter().flatten());
        let mut origins = fields.filter_map(|(position, field)| Some((position, field.origin?)));
        origins.find(|(_, origin)| origin.0 == member).map_or((member, false), |(at, origin)| (at, origin.1.is_some()))
    }
}

fn pad(fields: &mut Vec<Field>, start: u64, end: u64) -> Option<()> {
    let offsets = (start.next_multiple_of(4)..end & !3).step_by(4);
    (end - start <= MAX_PADDING_BYTES)
        .then(|| fields.extend(offsets.map(|offset| Field { offset, ty: None, origin: None })))
}
