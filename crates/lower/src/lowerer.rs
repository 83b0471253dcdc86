//! The state of the walk, and its limits.

use prismc_abi::layout::Layouts;
use prismc_abi::{Element, ElementId, Partitioning, ResourceId, Stage, TypeId, Types};
use prismc_base::{Diagnostic, Diagnostics, Interner, Span, stack};
use prismc_ir::{self as ir, Builder, Function, Module, Value};
use prismc_sema::tree::{Program, StmtId, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::choice::Choices;
use crate::entry::{Adapter, Streams};
use crate::flow::{Flow, Jumps};
use crate::leaves::Leaves;
use crate::place::Place;
use crate::usage::Usage;
use crate::{Options, Source};

/// The most instructions, statements and copied values, together, that one entry point may take to lower.
pub const WORK_LIMIT: usize = 1 << 23;

/// How deep expressions, statements and calls may nest, together, once inlined.
pub const DEPTH_LIMIT: u32 = 16_384;

#[derive(Default)]
pub struct Scratch {
    ir: Builder,
    leaves: Leaves,
    layouts: Layouts,
    usage: Usage,
    flow: Flow,
    choices: Choices,
    decisions: Decisions,
    temporaries: Vec<Value>,
    bindings: Vec<Place>,
    shared: FxHashMap<VariableId, ir::VariableId>,
    spare_functions: Vec<Function>,
    pub texture_types: Vec<(ResourceId, TypeId)>,
}

/// What earlier walks of the entry point have learnt.
#[derive(Default)]
pub struct Decisions {
    pub in_memory: FxHashSet<VariableId>,
    /// Whether to unroll a loop, whatever its attribute says.
    pub unrolled: FxHashMap<StmtId, bool>,
    /// This walk has added a decision, so its result is thrown away.
    pub changed: bool,
    /// No further walk will follow, so this one makes do.
    pub is_final: bool,
}

pub struct Lowerer<'a> {
    pub program: &'a Program,
    pub types: &'a mut Types,
    pub symbols: &'a mut Interner,
    pub options: &'a Options,
    pub diagnostics: &'a mut Diagnostics,
    pub module: &'a mut Module,
    pub ir: &'a mut Builder,
    pub leaves: &'a mut Leaves,
    pub layouts: &'a mut Layouts,
    pub usage: &'a mut Usage,
    pub flow: &'a mut Flow,
    pub choices: &'a mut Choices,
    pub decisions: &'a mut Decisions,
    /// The leaves of values that have several. Nothing in it changes once it is written.
    pub temporaries: &'a mut Vec<Value>,
    /// Where each variable in scope is. HLSL has no recursion, so one place a variable is enough.
    pub bindings: &'a mut Vec<Place>,
    /// The module's variable for each `groupshared` one in use.
    pub shared: &'a mut FxHashMap<VariableId, ir::VariableId>,
    pub spare_functions: &'a mut Vec<Function>,
    pub texture_types: &'a mut Vec<(ResourceId, TypeId)>,
    pub upstream: &'a [Element],
    /// For inputs, numbered as the entry point declares them.
    pub adapters: FxHashMap<ElementId, Adapter>,
    pub stage: Stage,
    pub partitioning: Option<Partitioning>,
    pub streams: Streams,
    pub jumps: Jumps,
    /// The loops around the current statement that are not unrolled.
    pub rolled_loops: Vec<StmtId>,
    /// For each `static` local with a one-time initialiser, the slot that says it has run.
    pub initialised: FxHashMap<VariableId, Place>,
    pub steps: usize,
    pub depth: u32,
    /// A limit was passed; the walk only unwinds.
    pub abandoned: bool,
}

impl<'a> Lowerer<'a> {
    pub fn new(source: Source<'a>, scratch: &'a mut Scratch, module: &'a mut Module) -> Self {
        let Source { program, types, symbols, options, upstream, diagnostics } = source;
        for entry in module.entry_points.drain(..) {
            scratch.spare_functions.push(entry.body);
            scratch.spare_functions.extend(entry.patch_constants);
        }
        module.exports.clear();
        module.variables.clear();
        module.requirements.clear();
        module.specialisation_constants.clear();
        scratch.leaves.clear();
        scratch.texture_types.clear();
        scratch.layouts.clear();
        // A variable is bound before it is read, so what an earlier job left does no harm.
        if scratch.bindings.len() < program.variables.len() {
            scratch.bindings.resize(program.variables.len(), Place::VOID);
        }
        Self {
            program,
            types,
            symbols,
            options,
            diagnostics,
            module,
            ir: &mut scratch.ir,
            leaves: &mut scratch.leaves,
            layouts: &mut scratch.layouts,
            usage: &mut scratch.usage,
            flow: &mut scratch.flow,
            choices: &mut scratch.choices,
            decisions: &mut scratch.decisions,
            temporaries: &mut scratch.temporaries,
            bindings: &mut scratch.bindings,
            shared: &mut scratch.shared,
            spare_functions: &mut scratch.spare_functions,
            texture_types: &mut scratch.texture_types,
            upstream,
            adapters: FxHashMap::default(),
            stage: Stage::Compute,
            partitioning: None,
            streams: Streams::new(),
            jumps: Jumps::default(),
            rolled_loops: Vec::new(),
            initialised: FxHashMap::default(),
            steps: 0,
            depth: 0,
            abandoned: false,
        }
    }

    pub fn start_function(&mut self) {
        self.ir.reset();
        self.ir.function.is_strict = self.options.ieee_strict || self.usage.has_precise;
        self.flow.reset();
        self.choices.clear();
        self.temporaries.clear();
        self.initialised.clear();
        self.steps = 0;
    }

    pub fn finish_function(&mut self) -> Function {
        if self.flow.is_reachable {
            self.terminate();
        }
        std::mem::replace(&mut self.ir.function, self.spare_functions.pop().unwrap_or_default())
    }

    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.error(code, span, message)
    }

    pub fn work(&self) -> usize {
        self.steps + self.ir.function.insts.len() + self.temporaries.len() + self.flow.slot_count()
    }

    /// Counts `steps` of work that is about to be done, and tells whether to do it.
    #[inline]
    pub fn afford(&mut self, steps: usize) -> bool {
        self.steps += steps;
        if self.work() > WORK_LIMIT {
            self.abandon("shader-too-large", "the shader is too large once calls are inlined and loops unrolled");
        }
        !self.abandoned
    }

    /// Enters one level of nesting, unless that passes the limit. The caller leaves it by lowering `depth`.
    #[inline]
    pub fn descend(&mut self) -> bool {
        if self.depth >= DEPTH_LIMIT || stack::is_low() {
            self.too_deep();
            return false;
        }
        self.depth += 1;
        true
    }

    pub fn too_deep(&mut self) {
        self.abandon("too-deep", "calls, statements and expressions nest too deeply");
    }

    #[cold]
    fn abandon(&mut self, code: &'static str, message: &str) {
        if !std::mem::replace(&mut self.abandoned, true) {
            self.diagnostics.error(code, self.ir.span, message);
        }
    }
}
