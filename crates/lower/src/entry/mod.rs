//! Entry points: their parameters become stage inputs and outputs around an ordinary inlined call.

mod attributes;
mod export;
mod legacy;
mod parameters;
mod semantics;
mod signature;
mod vulkan;

use prismc_abi::{ElementId, Stage, TypeId};
use prismc_base::IdVec;
use prismc_ir::{EntryPoint, Function, Op, Value};
use prismc_sema::tree::FunctionId;
use smallvec::SmallVec;

pub use legacy::Adapter;
pub use signature::element_count;

use crate::lowerer::{DEPTH_LIMIT, Decisions, Lowerer};
use crate::place::Place;
use crate::usage::{Survey, WalkState};
use signature::Signature;

/// The last walk that may still change a decision. Each of them settles all that it can see.
const MOST_WALKS: u32 = 12;

/// The first element and the vertex type of each geometry stream.
pub type Streams = SmallVec<[(ElementId, TypeId); 4]>;

impl Lowerer<'_> {
    pub fn entry_point(&mut self, id: FunctionId, stage: Stage) {
        let (function, errors) = (&self.program.functions[id], self.diagnostics.error_count());
        self.stage = stage;
        let mut entry = EntryPoint {
            name: function.name,
            span: function.span,
            stage,
            attributes: function.attributes.as_deref().cloned().unwrap_or_default(),
            input_primitive: None,
            input_control_points: 0,
            mesh_limits: [0; 2],
            elements: IdVec::default(),
            parameters: Vec::new(),
            body: Function::default(),
            patch_constants: None,
        };
        self.partitioning = entry.attributes.partitioning.filter(|_| stage == Stage::Hull);
        self.check_attributes(&entry, function.patch_constants.is_some());
        self.adapters.clear();
        let mut signature = self.signature(&mut entry, id, None);
        let patch_function = function.patch_constants.filter(|_| stage == Stage::Hull);
        let patch_signature = patch_function.map(|patch| self.signature(&mut entry, patch, Some(&signature)));
        self.promote_position(&mut entry);
        self.check_interface(&entry);
        if stage == Stage::Pixel && !self.upstream.is_empty() {
            self.link_inputs(&mut entry, &mut signature, self.upstream);
        }
        self.survey(id);
        if self.diagnostics.error_count() == errors {
            self.walk_until_settled(|this| {
                entry.parameters.clear();
                entry.body = this.walk(&mut entry, &signature);
                entry.patch_constants = patch_signature.as_ref().map(|patch| this.walk(&mut entry, patch));
            });
            self.module.entry_points.push(entry);
        }
    }

    /// Writes a vertex to the outputs of a stream and emits it.
    pub fn append_vertex(&mut self, stream: u8, vertex: Place) {
        let (first, ty) = self.streams[stream as usize];
        self.write_outputs(first, ty, vertex);
        self.ir.effect(Op::Emit(stream), &[]);
    }

    fn survey(&mut self, entry: FunctionId) {
        let mut survey = Survey {
            usage: self.usage,
            leaves: self.leaves,
            program: self.program,
            types: self.types,
            depth_left: DEPTH_LIMIT,
            too_deep: None,
            state: WalkState::default(),
        };
        survey.entry_point(entry);
        if let Some(span) = survey.too_deep {
            self.ir.span = span;
            self.too_deep();
        }
    }

    fn walk_until_settled(&mut self, mut walk: impl FnMut(&mut Self)) {
        let (messages, variables) = (self.diagnostics.len(), self.module.variables.len());
        *self.decisions = Decisions::default();
        for count in 1.. {
            (self.decisions.changed, self.decisions.is_final) = (false, count > MOST_WALKS);
            self.abandoned = false;
            self.shared.clear();
            walk(self);
            if !self.decisions.changed {
                break;
            }
            self.diagnostics.truncate(messages);
            self.module.variables.items.truncate(variables);
        }
    }

    fn walk(&mut self, entry: &mut EntryPoint, signature: &Signature) -> Function {
        let span = self.program.functions[signature.function].span;
        self.start_function();
        self.initialise_globals();
        self.ir.span = span;
        self.bind_parameters(entry, signature);
        let result = self.run(signature.function);
        self.ir.span = span;
        if self.flow.is_reachable {
            self.write_results(signature, result);
        }
        self.finish_function()
    }

    /// Stores a value to the output elements that start at `first`. Their type has the orientation that counts.
    fn write_outputs(&mut self, first: ElementId, ty: TypeId, value: Place) {
        let value = self.convert(value, ty);
        if self.types.underlying(self.types.innermost(value.ty).0).is_some() {
            let (output, leaves) = (self.interface(first, ty, Value::NONE, false), self.read(value));
            // FXC leaves such an output alone, and programs count on a render target staying as it was.
            if !leaves.iter().all(|&leaf| self.ir.is_unset(leaf)) {
                self.store(output, &leaves);
            }
            return;
        }
        let mut next = first;
        for position in 0..self.part_count(value.ty) {
            let part = self.part(value, position);
            self.write_outputs(next, part.ty, part);
            next.0 += element_count(self.types, part.ty);
        }
    }
}
