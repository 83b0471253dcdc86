//! Regions become blocks and phis, in source order, which keeps the graph reducible.
//!
//! A block is made only when an instruction needs one. Until then the position is the branch target that leads there,
//! so an arm that only leaves costs nothing.

use std::iter::successors;

use prismc_ir::{Hint, Inst, Op, Value};
use smallvec::SmallVec;

use super::{Lanes, NO_LANES, Selector, one};
use crate::codes::llvm_type;
use crate::llvm::{Attachment, Effect, Kind, Scope, Storage, Ty, Val};

#[derive(Clone, Copy, Default)]
pub enum Position {
    Block(Val),
    /// On the way to a block that does not exist yet, which may be where all of an earlier block's invocations meet.
    Pending(Source, Option<Val>),
    /// Instructions go to the start of the function.
    Prologue,
    #[default]
    Nowhere,
}

/// A target of a branch that is not filled in yet.
#[derive(Clone, Copy)]
pub struct Source {
    block: Val,
    branch: Val,
    slot: usize,
}

#[derive(Default)]
pub struct Flow {
    /// The function itself is the first, and returning exits it.
    regions: Vec<Region>,
    edges: Vec<Edge>,
    operands: Vec<Val>,
    /// A condition that holds, though no driver may assume so.
    opaque_truth: Option<Val>,
}

#[derive(Clone, Copy)]
struct Region {
    opening: Value,
    scope: Scope,
    /// The block in which it opens, if that exists.
    before: Option<Val>,
    /// An `If`'s or a `Switch`'s branch, at the slot of the next arm; for a loop, `block` is its header.
    fork: Source,
    /// The last edge to its end, and to its continuing part.
    exits: Option<u32>,
    continues: Option<u32>,
    /// The outermost region that anything inside it goes to.
    reach: usize,
    /// The count of wave operations when its current arm began.
    waves: u32,
}

#[derive(Clone, Copy)]
struct Edge {
    source: Source,
    /// The IR's list of values, unless it is never taken.
    values: Option<Value>,
    previous: Option<u32>,
}

const NO_SOURCE: Source = Source { block: Val::NONE, branch: Val::NONE, slot: 0 };

impl Selector<'_> {
    pub(super) fn begin(&mut self) {
        self.begin_function();
        self.state.position = Position::Block(self.label(None));
        self.tables.flow.regions.clear();
        self.tables.flow.edges.clear();
        self.tables.flow.opaque_truth = None;
        self.open(Value::NONE, NO_SOURCE);
        self.prepare_helper_flag();
    }

    pub(super) fn end(&mut self) {
        let exits = self.tables.flow.regions[0].exits;
        self.join(exits, None, None);
        if exits.is_some() {
            self.close_block(Kind::Return, self.state.result.map(|(_, undefined)| undefined).as_slice());
        }
        self.llvm.end_function();
        self.check_mesh_paths();
    }

    #[inline]
    pub(super) fn emit(&mut self, effect: Effect, kind: Kind, ty: Ty, bits: u64, operands: &[Val]) -> Val {
        match self.state.position {
            Position::Block(_) => {}
            Position::Prologue => {
                let value = self.llvm.push(kind, ty, bits, operands);
                return self.llvm.hoist(value);
            }
            _ => _ = self.block(),
        }
        self.llvm.emit(effect, kind, ty, bits, operands)
    }

    /// Puts what `make` emits, which may use only constants and other such values, at the start of the function.
    pub(super) fn in_prologue<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let position = std::mem::replace(&mut self.state.position, Position::Prologue);
        let made = make(self);
        self.state.position = position;
        made
    }

    /// Runs what `make` emits only if `condition` holds.
    pub(super) fn when(&mut self, condition: Val, make: impl FnOnce(&mut Self)) {
        let (fork, scope) = (self.fork(condition), self.llvm.scope());
        self.state.position = Position::Pending(fork, None);
        make(self);
        self.llvm.leave(scope);
        let (taken, label) = (self.close_block(Kind::Branch, &[Val::NONE]), self.label(Some(fork.block)));
        self.llvm.set_operand(taken.branch, 0, label);
        self.llvm.set_operand(fork.branch, 1, label);
        self.state.position = Position::Block(label);
    }

    /// Ends the block after an operation that does not return.
    pub(super) fn stop(&mut self) {
        self.close_block(Kind::Unreachable, &[]);
        self.reach(0);
    }

    pub(super) fn marker(&mut self, inst: &Inst) -> Lanes {
        match inst.op {
            Op::If(hint) => return self.open_if(hint, inst.args[0]),
            Op::Switch(hint) => return self.open_switch(hint, inst.args[0]),
            Op::Loop(_) => return self.open_loop(),
            Op::Block => return self.open(self.current(), NO_SOURCE),
            _ => {}
        }
        let waves = self.state.waves;
        let innermost = self.tables.flow.regions.last_mut().expect("a region is open");
        innermost.waves = waves;
        let region = *innermost;
        self.llvm.leave(region.scope);
        match inst.op {
            Op::Else => self.state.position = Position::Pending(Source { slot: 1, ..region.fork }, None),
            Op::Case => self.case(inst.args[0]),
            Op::Continuing => self.join(region.continues, Some(self.current()), None),
            _ => self.close(region),
        }
        NO_LANES
    }

    pub(super) fn terminator(&mut self, inst: &Inst) -> Lanes {
        let [opening, values, ..] = inst.args;
        match inst.op {
            Op::Repeat => self.repeat(opening, values),
            Op::Return | Op::Unreachable => self.jump(0, false, Some(Value::NONE)),
            _ => {
                let depth = self.tables.values[opening.index()][0].index();
                self.keep_waves_in_loops(depth + usize::from(inst.op == Op::Continue));
                self.jump(depth, inst.op == Op::Continue, Some(values));
            }
        }
        NO_LANES
    }

    /// The value of an opening is its region's depth.
    fn open(&mut self, opening: Value, fork: Source) -> Lanes {
        let before = match self.state.position {
            Position::Block(label) => Some(label),
            _ => Some(fork.block).filter(|&block| block != Val::NONE),
        };
        let (depth, scope, waves) = (self.tables.flow.regions.len(), self.llvm.scope(), self.state.waves);
        let region = Region { opening, scope, before, fork, exits: None, continues: None, reach: depth, waves };
        self.tables.flow.regions.push(region);
        one(Val(depth as u32))
    }

    fn close(&mut self, region: Region) {
        self.tables.flow.regions.pop();
        let is_contained = region.reach >= self.tables.flow.regions.len();
        if is_contained && region.exits.is_none() && matches!(self.ir[region.opening].op, Op::Loop(_)) {
            self.sink.error("endless-loop", self.ir.spans[region.opening.index()], "this loop never ends");
        }
        self.reach(region.reach);
        self.join(region.exits, Some(self.current()), region.before.filter(|_| is_contained));
    }

    fn open_if(&mut self, hint: Hint, condition: Value) -> Lanes {
        let condition = self.scalar(condition);
        if let Some(end) = self.end_of_lone_discard().filter(|_| hint != Hint::Keep) {
            self.discard(Some(condition));
            self.state.at = end.index();
            return NO_LANES;
        }
        let fork = self.fork(condition);
        self.hint(fork.branch, hint);
        self.state.position = Position::Pending(fork, None);
        self.open(self.current(), fork)
    }

    /// The end of the current `If`, if all it does is discard.
    fn end_of_lone_discard(&self) -> Option<Value> {
        let (ir, opening) = (self.ir, self.current());
        let end = ir.end_of(opening);
        let mut inside = (opening.index() + 1..end.index()).filter(|&at| ir.live[at] != 0).map(|at| &ir.insts[at]);
        let mut next_is =
            |op| inside.next().is_some_and(|inst| inst.op == op && (op != Op::Exit || inst.args[0] == opening));
        let is_lone = [Op::Discard, Op::Exit, Op::Else, Op::Exit].into_iter().all(&mut next_is);
        (is_lone && ir.results(end).all(|result| ir.live[result.index()] == 0)).then_some(end)
    }

    fn open_switch(&mut self, hint: Hint, selector: Value) -> Lanes {
        let mut operands: SmallVec<[Val; 32]> = SmallVec::from_slice(&[self.scalar(selector), Val::NONE]);
        let (ir, first) = (self.ir, self.ir.next_marker(self.current()));
        let markers = successors(Some(first), |&marker| Some(ir.next_marker(marker)));
        for case in markers.take_while(|&marker| ir[marker].op == Op::Case).filter(|&case| ir[case].args[0].is_some()) {
            operands.extend([self.scalar(ir[case].args[0]), Val::NONE]);
        }
        let fork = Source { slot: 3, ..self.close_block(Kind::Switch, &operands) };
        self.hint(fork.branch, hint);
        self.open(self.current(), fork)
    }

    /// Cases that follow one another share a block.
    fn case(&mut self, label: Value) {
        let block = if let Position::Block(block) = self.state.position { block } else { self.label(None) };
        let fork = &mut self.tables.flow.regions.last_mut().expect("a switch is open").fork;
        self.llvm.set_operand(fork.branch, if label.is_some() { fork.slot } else { 1 }, block);
        fork.slot += 2 * usize::from(label.is_some());
        self.state.position = Position::Block(block);
    }

    fn open_loop(&mut self) -> Lanes {
        let (ir, opening) = (self.ir, self.current());
        let parameters = ir.results(opening).filter(|parameter| ir.live[parameter.index()] != 0);
        if ir.repeat_of(opening).is_none() {
            parameters.for_each(|it| self.tables.values[it.index()] = self.lanes(ir[it].args[0]));
            return self.open(opening, NO_SOURCE);
        }
        let entry = self.depart();
        let header = self.label(None);
        self.llvm.set_operand(entry.branch, entry.slot, header);
        self.llvm.forget_reads();
        for parameter in parameters {
            let (first, ty) = (self.lanes(ir[parameter].args[0]), ir[parameter].ty);
            self.tables.values[parameter.index()] = self.each_lane(ty, ir.live[parameter.index()], |this, lane| {
                let operands = [first[lane], entry.block, first[lane], entry.block];
                this.llvm.root(Kind::Phi, llvm_type(ty.scalar()), 0, &operands)
            });
        }
        let depth = self.open(opening, Source { block: header, ..NO_SOURCE });
        let is_straight = self.llvm.operands(entry.branch).len() == 1;
        self.tables.flow.regions[depth[0].index()].before = is_straight.then_some(entry.block);
        self.state.position = Position::Block(header);
        depth
    }

    /// vkd3d assigns a block's phis one by one, before the branch that leads there. So the way back has a block of
    /// its own, and a phi that takes an earlier one's value takes a copy.
    fn repeat(&mut self, opening: Value, values: Value) {
        let (ir, header) = (self.ir, self.tables.flow.regions.last().expect("a loop is open").fork.block);
        let carried = ir.results(opening).zip(ir.list(values));
        for (parameter, &next) in carried.filter(|(parameter, _)| ir.live[parameter.index()] != 0) {
            let (live, phis, next) =
                (ir.live[parameter.index()], self.tables.values[parameter.index()], self.lanes(next));
            for lane in (0..ir[parameter].ty.lanes() as usize).filter(|lane| live >> lane & 1 != 0) {
                let (phi, mut next) = (phis[lane], self.llvm.resolved(next[lane]));
                if next == phi {
                    self.llvm.make_alias(phi);
                    continue;
                } else if (header..phi).contains(&next) && self.llvm[next].kind == Kind::Phi {
                    let truth = self.llvm.bool(true);
                    next = self.emit(Effect::Pure, Kind::Select, self.llvm[phi].ty, 0, &[next, next, truth]);
                }
                let latch = self.block();
                self.llvm.set_operand(phi, 2, next);
                self.llvm.set_operand(phi, 3, latch);
                self.llvm.keep(next);
            }
        }
        let latch = self.depart();
        self.llvm.set_operand(latch.branch, latch.slot, header);
        if ir[opening].op == Op::Loop(Hint::Keep) {
            self.llvm.attach(latch.branch, Attachment::KeepLoop);
        }
    }

    /// An arm that always leaves its loop is outside it as a graph, where lanes from different trips could meet for
    /// its wave operations. Like DXC, give the arm a way back that is never taken.
    fn keep_waves_in_loops(&mut self, outermost: usize) {
        for depth in (outermost..self.tables.flow.regions.len() - 1).rev() {
            let [around, arm] = [depth, depth + 1].map(|depth| self.tables.flow.regions[depth]);
            let is_loop = depth > 0 && matches!(self.ir[around.opening].op, Op::Loop(_));
            if is_loop && arm.waves != self.state.waves && self.ir.repeat_of(around.opening).is_some() {
                let truth = self.opaque_truth();
                let fork = self.fork(truth);
                self.state.position = Position::Pending(Source { slot: 1, ..fork }, None);
                self.jump(depth, true, None);
                self.state.position = Position::Pending(fork, None);
            }
        }
    }

    fn opaque_truth(&mut self) -> Val {
        let truth = self.tables.flow.opaque_truth.unwrap_or_else(|| {
            let (zeros, zero) = (self.llvm.data(Ty::I32, [0]), self.llvm.i32(0));
            let name = self.unique_name("dx.break.cond");
            let table = self.llvm.variable(name, self.llvm[zeros].ty, Storage::Table, Some(zeros));
            self.in_prologue(|this| {
                let pointer = this.address(table, &[zero], Ty::I32);
                let loaded = this.emit(Effect::Unique, Kind::Load, Ty::I32, 0, &[pointer]);
                this.equals(loaded, 0)
            })
        });
        *self.tables.flow.opaque_truth.insert(truth)
    }

    fn jump(&mut self, depth: usize, continues: bool, values: Option<Value>) {
        let region = self.tables.flow.regions[depth];
        let previous = if continues { region.continues } else { region.exits };
        match self.state.position {
            Position::Nowhere => return,
            // A phi tells its edges apart by their blocks.
            Position::Pending(source, _) if self.edges(previous).take(2).any(|it| it.source.block == source.block) => {
                self.block();
            }
            _ => {}
        }
        let source = self.depart();
        let Flow { regions, edges, .. } = &mut self.tables.flow;
        *(if continues { &mut regions[depth].continues } else { &mut regions[depth].exits }) = Some(edges.len() as u32);
        edges.push(Edge { source, values, previous });
        self.reach(depth);
    }

    fn reach(&mut self, depth: usize) {
        let innermost = self.tables.flow.regions.last_mut().expect("the function is open");
        innermost.reach = innermost.reach.min(depth);
    }

    fn edges(&self, last: Option<u32>) -> impl Iterator<Item = Edge> {
        let edge = |at: Option<u32>| at.map(|at| self.tables.flow.edges[at as usize]);
        successors(edge(last), move |later| edge(later.previous))
    }

    /// Goes to where the edges meet, and gives the results after `marker` their values.
    fn join(&mut self, last: Option<u32>, marker: Option<Value>, rejoins: Option<Val>) {
        let edges: SmallVec<[Edge; 8]> = self.edges(last).collect();
        self.state.position = match edges[..] {
            [] => Position::Nowhere,
            [Edge { source, .. }] if self.is_just_left(source) => {
                self.llvm.remove(source.branch);
                Position::Block(source.block)
            }
            [Edge { source, .. }] if self.llvm.operands(source.branch).len() > 1 => Position::Pending(source, rejoins),
            _ => {
                let label = self.label(rejoins);
                edges.iter().for_each(|edge| self.llvm.set_operand(edge.source.branch, edge.source.slot, label));
                Position::Block(label)
            }
        };
        let ir = self.ir;
        for (column, result) in marker.into_iter().flat_map(|marker| ir.results(marker)).enumerate() {
            let (ty, live) = (ir[result].ty, ir.live[result.index()]);
            if live != 0 {
                let merge = |this: &mut Self, lane| this.merge(&edges, column, lane, llvm_type(ty.scalar()));
                self.tables.values[result.index()] = self.each_lane(ty, live, merge);
            }
        }
    }

    /// Whether `source` is a plain branch out of the last block made, which can then simply go on.
    fn is_just_left(&self, source: Source) -> bool {
        let is_later_block = |node: &crate::llvm::Node| node.kind == Kind::Label;
        self.llvm.operands(source.branch).len() == 1
            && !self.llvm.nodes[source.branch.index()..].iter().any(is_later_block)
    }

    fn merge(&mut self, edges: &[Edge], column: usize, lane: usize, ty: Ty) -> Val {
        let mut operands = std::mem::take(&mut self.tables.flow.operands);
        operands.clear();
        for edge in edges.iter().rev() {
            let value = edge.values.and_then(|values| self.optional_lanes(self.ir.list(values)[column]));
            operands.extend([value.map_or_else(|| self.llvm.undefined(ty), |lanes| lanes[lane]), edge.source.block]);
        }
        let merged = match operands.first() {
            Some(&first) if operands.iter().step_by(2).any(|&value| value != first) => {
                self.llvm.push(Kind::Phi, ty, 0, &operands)
            }
            Some(&first) if self.llvm[first].kind != Kind::Undefined => first,
            _ => self.llvm.constant(ty, 0),
        };
        self.tables.flow.operands = operands;
        merged
    }

    fn hint(&mut self, branch: Val, hint: Hint) {
        match hint {
            Hint::None => {}
            Hint::Keep => self.llvm.attach(branch, Attachment::Branch),
            Hint::Remove => self.llvm.attach(branch, Attachment::Flatten),
        }
    }

    fn label(&mut self, rejoins: Option<Val>) -> Val {
        let earliest = |label: Val| Some(self.llvm[label].bits).filter(|&bits| bits != 0).unwrap_or(label.0 as u64 + 1);
        self.llvm.root(Kind::Label, Ty::VOID, rejoins.map_or(0, earliest), &[])
    }

    /// The current block, which is made now if need be.
    fn block(&mut self) -> Val {
        let label = match self.state.position {
            Position::Block(label) => return label,
            Position::Pending(source, rejoins) => {
                let label = self.label(rejoins);
                self.llvm.set_operand(source.branch, source.slot, label);
                label
            }
            Position::Nowhere | Position::Prologue => self.label(None),
        };
        self.state.position = Position::Block(label);
        label
    }

    /// Leaves the current position by a branch whose target is still open.
    fn depart(&mut self) -> Source {
        let Position::Pending(source, _) = self.state.position else {
            return self.close_block(Kind::Branch, &[Val::NONE]);
        };
        self.state.position = Position::Nowhere;
        source
    }

    fn fork(&mut self, condition: Val) -> Source {
        self.close_block(Kind::Branch, &[Val::NONE, Val::NONE, condition])
    }

    pub(super) fn close_block(&mut self, kind: Kind, operands: &[Val]) -> Source {
        let block = self.block();
        self.state.position = Position::Nowhere;
        Source { block, branch: self.llvm.root(kind, Ty::VOID, 0, operands), slot: 0 }
    }
}
