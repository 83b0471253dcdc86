//! Counts uses, which finds dead nodes, and folds nodes into their users: `mad`, `_sat`, bit fields and outputs.

use super::{Code, Flags, Kind, Lane, Lanes, NONE, Node, Profile};
use crate::format::token::{ABSOLUTE, NEGATE};
use crate::format::{File, Opcode};

#[derive(Default)]
pub struct Fuser {
    /// For each node, how many of its uses are sums in its block.
    sums: Vec<u32>,
    /// The writes of outputs.
    stores: Vec<Store>,
    /// For each component of each fixed register: how often it is written, and the last node that did.
    written: Vec<[(u32, u32); 4]>,
}

#[derive(Clone, Copy)]
struct Store {
    node: usize,
    /// No write of this component, or of an indexed output, comes between this node and the store.
    clear_from: u32,
}

impl Fuser {
    pub fn run(&mut self, code: &mut Code, profile: Profile) {
        self.count_uses(code);
        self.stores.clear();
        self.written.clear();
        self.written.resize(code.registers.len(), [(0, 0); 4]);
        let mut indexed_store = 0;
        for at in 0..code.nodes.len() {
            let node = &code.nodes[at];
            if node.kind != Kind::Lanewise || !node.is_live() {
                continue;
            }
            match node.opcode {
                Opcode::Add | Opcode::Iadd => self.fuse_product(code, at),
                Opcode::And | Opcode::Or | Opcode::Ishl if profile.has_model_5 => fuse_bit_field(code, at),
                Opcode::Mov if node.flags.contains(Flags::SATURATE) => fuse_saturation(code, at),
                Opcode::Mov if node.home.is_fixed() => {
                    fold_negation(code, at);
                    self.note_store(code, at, &mut indexed_store);
                }
                _ => {}
            }
        }
        // Outputs are undefined after a vertex is emitted, so there a write stays in its block.
        let can_leave_block = profile.stage != prismc_abi::Stage::Geometry && indexed_store == 0;
        let same_output = |a: &Store, b: &Store| a.node + 1 == b.node && a.node_group(code) == b.node_group(code);
        let lengths: smallvec::SmallVec<[usize; 32]> = self.stores.chunk_by(same_output).map(<[_]>::len).collect();
        let mut rest = &self.stores[..];
        for length in lengths {
            let stores = rest.split_off(..length).expect("the chunks cover the stores");
            self.fold_stores(code, stores, can_leave_block);
        }
    }

    fn count_uses(&mut self, code: &mut Code) {
        self.sums.clear();
        self.sums.resize(code.nodes.len(), 0);
        for at in (0..code.nodes.len()).rev() {
            let node = &code.nodes[at];
            if !node.is_live() {
                continue;
            }
            let (link, block) = (node.link, node.block);
            match node.kind {
                Kind::Part => code.nodes[link as usize].flags |= Flags::KEEP,
                Kind::Phi => for_each_copy(code, at, |code, copy| code.nodes[copy].flags |= Flags::KEEP),
                _ => {
                    if matches!(node.opcode, Opcode::Add | Opcode::Iadd) {
                        for term in node.args[..2].iter().filter(|term| term.is_temp()) {
                            self.sums[term.index()] += u32::from(code.nodes[term.index()].block == block);
                        }
                    }
                    code.for_each_source(at, |code, source| code.nodes[source].uses += 1);
                }
            }
        }
    }

    /// A product that only sums use is repeated in each of them.
    fn fuse_product(&mut self, code: &mut Code, at: usize) {
        let sum = code.nodes[at];
        let is_float = sum.opcode == Opcode::Add;
        let factors = |term: Lane| {
            let product =
                code.nodes.get(term.index()).filter(|_| term.is_temp() && term.modifiers() & ABSOLUTE == 0)?;
            let is_exact = (product.flags | sum.flags).intersects(Flags::PRECISE) && is_float;
            if is_exact || product.flags.contains(Flags::SATURATE) || product.uses != self.sums[term.index()] {
                return None;
            }
            let [left, right, ..] = product.args;
            let right = match (sum.opcode, product.opcode) {
                (Opcode::Add, Opcode::Mul) | (Opcode::Iadd, Opcode::Imul) => right,
                (Opcode::Iadd, Opcode::Ishl) => Lane::bits(1u32.wrapping_shl(right.known()?)),
                _ => return None,
            };
            let negated = if is_float { left.negated() } else { left.negated_integer() };
            Some((product.uses, [if term.modifiers() == NEGATE { negated } else { left }, right]))
        };
        let [first, second, ..] = sum.args;
        let (term, [left, right], addend) = match (factors(first), factors(second)) {
            _ if first.without_modifiers() == second.without_modifiers() => return,
            (Some((uses, pair)), Some((other_uses, _))) if (uses, second.id()) < (other_uses, first.id()) => {
                (first, pair, second)
            }
            (_, Some((_, pair))) => (second, pair, first),
            (Some((_, pair)), None) => (first, pair, second),
            (None, None) => return,
        };
        self.sums[term.index()] -= 1;
        if addend.is_temp() && code.nodes[addend.index()].block == sum.block {
            self.sums[addend.index()] -= 1;
        }
        replace(code, at, if is_float { Opcode::Mad } else { Opcode::Imad }, [left, right, addend, Lane::NONE]);
    }

    fn note_store(&mut self, code: &Code, node: usize, indexed_store: &mut u32) {
        let home = code.nodes[node].home;
        let register = &code.registers[home.index()];
        if register.file == File::Indexable {
            return;
        }
        if register.row().1 {
            *indexed_store = node as u32;
            return;
        }
        let (count, last) = &mut self.written[home.index()][home.component() as usize];
        self.stores.push(Store { node, clear_from: (*last).max(*indexed_store) });
        (*count, *last) = (*count + 1, node as u32);
    }

    /// Lets what computes the lanes of one output write them itself.
    fn fold_stores(&self, code: &mut Code, stores: &[Store], can_leave_block: bool) {
        let source = |store: &Store| code.nodes[store.node].args[0];
        let can_fold = |store: &Store| {
            let Node { home, block, .. } = code.nodes[store.node];
            let is_only = can_leave_block && self.written[home.index()][home.component() as usize].0 == 1;
            source(store).plain_temp().is_some_and(|at| {
                let producer = &code.nodes[at];
                let is_near = producer.block == block && at as u32 >= store.clear_from && producer.kind != Kind::Phi;
                let is_free = producer.kind != Kind::Phi || adds_no_move(code, at);
                producer.uses == 1 && (is_only || is_near) && is_free && !producer.flags.intersects(STAYS_TEMPORARY)
            })
        };
        // Folding only some lanes of an instruction would split it, and leave the move all the same.
        let is_worthwhile = |store: &Store| {
            let producer = source(store).index();
            let group = code.nodes[producer].group;
            let mut siblings = stores
                .iter()
                .filter(|other| source(other).is_temp() && code.nodes[source(other).index()].group == group);
            siblings.clone().all(can_fold)
                && live_results(code, producer).is_none_or(|live| siblings.by_ref().count() == live)
        };
        let folded =
            stores.iter().rfold(0u32, |mask, store| mask << 1 | u32::from(can_fold(store) && is_worthwhile(store)));
        for (_, store) in stores.iter().enumerate().filter(|(lane, _)| folded >> lane & 1 != 0) {
            fold_move(code, store.node);
        }
    }
}

const STAYS_TEMPORARY: Flags = Flags::PARAMETER.union(Flags::PAIRED).union(Flags::MUTABLE);

impl Store {
    fn node_group(&self, code: &Code) -> (u32, u32) {
        (code.nodes[self.node].group, code.nodes[self.node].home.id())
    }
}

/// Calls `visit` with the copies that lead to `phi` from before it.
pub(super) fn for_each_copy(code: &mut Code, phi: usize, mut visit: impl FnMut(&mut Code, usize)) {
    let mut copy = code.nodes[phi].link;
    while copy != NONE {
        visit(code, copy as usize);
        copy = code.nodes[copy as usize].link;
    }
}

/// How many results of the whole instruction that yields `node` are used; they must all go to one register.
fn live_results(code: &Code, node: usize) -> Option<usize> {
    let head = match code.nodes[node].kind {
        Kind::Whole => node,
        Kind::Part => code.nodes[node].link as usize,
        _ => return None,
    };
    let header = code.wholes[code.nodes[head].link as usize].header;
    // An atomic's result and a status word must be temporaries.
    let is_temporary = header.flags.contains(Flags::KEEP) || header.opcode.has_feedback();
    let results = &code.nodes[head..][..header.results.into()];
    Some(if is_temporary { 0 } else { results.iter().filter(|result| result.uses > 0).count() })
}

/// Gives the home of a move to the node that it reads.
fn fold_move(code: &mut Code, at: usize) {
    let Node { home, args: [source, ..], .. } = code.nodes[at];
    code.nodes[at].flags -= Flags::KEEP;
    code.nodes[source.index()].home = home;
    if code.nodes[source.index()].kind == Kind::Phi {
        for_each_copy(code, source.index(), |code, copy| code.nodes[copy].home = home);
        for_each_copy(code, source.index(), fold_copy);
    }
}

fn fold_copy(code: &mut Code, at: usize) {
    if can_fold_copy(code, at) {
        fold_move(code, at);
    }
}

fn can_fold_copy(code: &Code, at: usize) -> bool {
    let copy = &code.nodes[at];
    copy.args[0].plain_temp().is_some_and(|source| {
        let producer = &code.nodes[source];
        let is_single = producer.kind == Kind::Lanewise || live_results(code, source) == Some(1);
        is_single && producer.uses == 1 && producer.block == copy.block && !producer.flags.intersects(STAYS_TEMPORARY)
    })
}

/// Whether each edge can write an output for `phi` without a move that coalescing would have saved.
fn adds_no_move(code: &Code, phi: usize) -> bool {
    let next = |&node: &usize| Some(code.nodes[node].link).filter(|&link| link != NONE).map(|link| link as usize);
    let mut copies = std::iter::successors(next(&phi), next);
    copies.all(|copy| code.nodes[copy].args[0].plain_temp().is_none() || can_fold_copy(code, copy))
}

/// A move of `-(x * a + b)` or `-(x * a)`, with constants, lets the constants take the sign.
fn fold_negation(code: &mut Code, at: usize) {
    let source = code.nodes[at].args[0];
    let Some(node) = code.definition(source.without_modifiers()).filter(|_| source.modifiers() == NEGATE) else {
        return;
    };
    let is_scaled = matches!(node.opcode, Opcode::Mul | Opcode::Mad)
        && node.args[1..].iter().all(|arg| !arg.is_some() || arg.is_immediate());
    if is_scaled && node.uses == 1 && node.flags.is_empty() {
        let constants = code.nodes[source.index()].args[1..].iter_mut().filter(|arg| arg.is_some());
        constants.for_each(|arg| *arg = arg.negated());
        code.nodes[at].args[0] = source.without_modifiers();
    }
}

fn fuse_saturation(code: &mut Code, at: usize) {
    let Node { args: [source, ..], uses, group, block, flags, .. } = code.nodes[at];
    let Some(source) = source.plain_temp() else { return };
    let producer = code.nodes[source];
    let is_single = match producer.kind {
        Kind::Lanewise => !producer.flags.contains(Flags::MUTABLE),
        _ => matches!(producer.opcode, Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4),
    };
    if is_single && producer.uses == 1 && producer.block == block && producer.opcode.can_saturate() {
        code.nodes[at] = Node { flags: producer.flags | flags, uses, group, ..producer };
        code.nodes[source].uses = 0;
    }
}

/// The operands of the node that yields `lane`, if it has this opcode and no other user.
fn sole_use(code: &Code, lane: Lane, opcode: Opcode) -> Option<Lanes> {
    code.definition(lane).filter(|node| node.opcode == opcode && node.uses == 1).map(|node| node.args)
}

/// The width and offset of a run of set bits that is not the whole word.
fn run_of_bits(mask: u32) -> Option<(u32, u32)> {
    let (width, offset) = (mask.count_ones(), mask.trailing_zeros());
    ((1..32).contains(&width) && (mask >> offset).trailing_ones() == width).then_some((width, offset))
}

/// A mask of the bits of `lane` that may be set.
fn possible_bits(code: &Code, lane: Lane, depth: u32) -> u32 {
    let Some(node) = code.definition(lane).filter(|_| depth > 0) else { return lane.known().unwrap_or(u32::MAX) };
    let bits = |arg: usize| possible_bits(code, node.args[arg], depth - 1);
    let field = |width: u32, offset: u32| (!u32::MAX.wrapping_shl(width)).wrapping_shl(offset);
    match (node.opcode, node.args[0].known(), node.args[1].known()) {
        (Opcode::And, ..) => bits(0) & bits(1),
        (Opcode::Or | Opcode::Xor, ..) => bits(0) | bits(1),
        (Opcode::Ishl, _, Some(count)) => bits(0).wrapping_shl(count),
        (Opcode::Ushr, _, Some(count)) => bits(0).wrapping_shr(count),
        (Opcode::Ubfe, Some(width), _) => field(width, 0),
        (Opcode::Bfi, Some(width), Some(offset)) => field(width, offset) | bits(3),
        (Opcode::F32ToF16, ..) => 0xffff,
        _ => u32::MAX,
    }
}

fn fuse_bit_field(code: &mut Code, at: usize) {
    let Node { opcode, args: [left, right, ..], .. } = code.nodes[at];
    let fused = match opcode {
        Opcode::And => masked_shift(code, left, right),
        Opcode::Ishl => shifted_mask(code, left, right),
        _ => insertion(code, left, right).or_else(|| insertion(code, right, left)),
    };
    if let Some((opcode, args)) = fused {
        replace(code, at, opcode, args);
    }
}

/// `(x >> offset) & low bits`, or `(x << offset) & bits from there`.
fn masked_shift(code: &Code, value: Lane, mask: Lane) -> Option<(Opcode, Lanes)> {
    let (width, low) = run_of_bits(mask.known()?)?;
    if let Some([source, offset, ..]) = sole_use(code, value, Opcode::Ishl) {
        return (offset.known()? == low).then_some((Opcode::Bfi, [Lane::bits(width), offset, source, Lane::ZERO]));
    }
    let unsigned = sole_use(code, value, Opcode::Ushr);
    let signed =
        || sole_use(code, value, Opcode::Ishr).filter(|args| args[1].known().is_some_and(|by| by <= 32 - width));
    let [source, offset, ..] = unsigned.or_else(signed).filter(|_| low == 0)?;
    Some((Opcode::Ubfe, [Lane::bits(width), offset, source, Lane::NONE]))
}

/// `(x & low bits) << offset`.
fn shifted_mask(code: &Code, value: Lane, offset: Lane) -> Option<(Opcode, Lanes)> {
    let [source, mask, ..] = sole_use(code, value, Opcode::And)?;
    let (width, _) = run_of_bits(mask.known()?).filter(|&(_, low)| low == 0)?;
    Some((Opcode::Bfi, [Lane::bits(width), offset, source, Lane::ZERO]))
}

/// `field | base`, where the two have no bits in common.
fn insertion(code: &Code, field: Lane, base: Lane) -> Option<(Opcode, Lanes)> {
    const DEPTH: u32 = 4;
    let node = code.definition(field).filter(|node| node.uses == 1)?;
    let taken = possible_bits(code, base, DEPTH);
    let [first, second, third, fourth] = node.args;
    let (width, offset, source) = match node.opcode {
        Opcode::Bfi if fourth == Lane::ZERO => (first.known()?, second.known()?, third),
        Opcode::And => run_of_bits(second.known()?).filter(|&(_, low)| low == 0).map(|(width, _)| (width, 0, first))?,
        Opcode::Ishl if taken & possible_bits(code, field, DEPTH) == 0 => {
            let factor = Lane::bits(1u32.wrapping_shl(second.known()?));
            return Some((Opcode::Imad, [first, factor, base, Lane::NONE]));
        }
        _ => return None,
    };
    let is_apart = taken & (!u32::MAX.wrapping_shl(width)).wrapping_shl(offset) == 0;
    is_apart.then_some((Opcode::Bfi, [Lane::bits(width), Lane::bits(offset), source, base]))
}

/// Gives a node a new operation. A lanewise source that so loses its last use dies; its own sources do not.
fn replace(code: &mut Code, at: usize, opcode: Opcode, args: Lanes) {
    let old = std::mem::replace(&mut code.nodes[at].args, args);
    code.nodes[at].opcode = opcode;
    for lane in args {
        code.for_each_dependency(lane, &mut |code, source| code.nodes[source].uses += 1);
    }
    for lane in old {
        code.for_each_dependency(lane, &mut |code, source| {
            code.nodes[source].uses -= 1;
            if code.nodes[source].uses == 0 {
                code.for_each_source(source, |code, inner| code.nodes[inner].uses -= 1);
            }
        });
    }
}
