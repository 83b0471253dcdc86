//! Inlining: passing arguments, running a body and copying results back.

use prismc_base::Id;
use prismc_ir::{Op, Space};
use prismc_sema::tree::{ExprId, ExprKind, FunctionId, Passing, Program, Storage, VariableId};
use smallvec::SmallVec;

use crate::flow::Jumps;
use crate::lowerer::Lowerer;
use crate::place::{Location, Part, Place};
use crate::usage::passing;

struct Argument {
    parameter: VariableId,
    passing: Passing,
    /// The frozen value of an `in` argument that is not lent; otherwise where the argument is.
    place: Place,
    /// What an `inout` argument held when its turn came, if it is to be copied.
    value: Option<Place>,
    is_reference: bool,
}

impl Lowerer<'_> {
    pub fn call(&mut self, function: FunctionId, arguments: &[ExprId]) -> Place {
        let (program, span) = (self.program, self.ir.span);
        let callee = &program.functions[function];
        // No parameter is bound until all arguments are known, as one of them may call the same function.
        let mut passed = SmallVec::<[Argument; 6]>::new();
        for (position, (parameter, &argument)) in callee.parameters().zip(arguments).enumerate() {
            let passing = passing(program, self.types, parameter);
            let is_frozen = passing == Passing::In && !self.can_lend(function, parameter, &arguments[position..]);
            let place = if is_frozen { self.eval(argument) } else { self.place(argument) };
            passed.push(Argument { parameter, passing, place, value: None, is_reference: !is_frozen });
        }
        self.ir.span = span;
        for position in 0..passed.len() {
            passed[position].is_reference = self.is_passed_by_reference(function, &passed, position);
            passed[position].value = self.copy_in(&passed[position]);
        }
        for argument in &passed {
            if argument.passing == Passing::Reference {
                self.check_unchanged_this(argument.parameter);
            }
            match argument.is_reference {
                true => self.bindings[argument.parameter.index()] = argument.place,
                false => self.bind(argument.parameter, argument.value),
            }
        }
        let result = self.run(function);
        self.ir.span = span;
        self.copy_out(&passed);
        result
    }

    /// Lowers the body of a function whose parameters are bound, and returns its frozen result.
    pub fn run(&mut self, id: FunctionId) -> Place {
        let function = &self.program.functions[id];
        self.require(function.result_qualifiers.spirv);
        let returns_early = self.usage.function(id).returns_early;
        let leaves = if returns_early { self.leaves.count(self.types, function.result) } else { 0 };
        if !self.afford(1 + leaves as usize) {
            return self.stand_in(function.result);
        }
        let mut result = Place::VOID;
        if returns_early {
            let zeros = self.zeros(function.result);
            result = self.slots(function.result, &zeros);
        }
        let caller = self.jumps;
        self.block(returns_early, |this, on_return| {
            this.jumps = Jumps { on_return, result, ..Jumps::default() };
            this.stmt(function.body.expect("reachable functions are checked and defined"));
        });
        let result = std::mem::replace(&mut self.jumps, caller).result;
        if result.ty.plain() != function.result.plain() && self.leaves.count(self.types, result.ty) == 0 {
            // Control fell off the end, or never got there.
            return self.stand_in(function.result);
        }
        let result = self.freeze(result);
        if self.usage.has_precise {
            let leaves = if function.result_qualifiers.precise { self.read(result) } else { SmallVec::new() };
            leaves.iter().for_each(|&leaf| self.ir.mark_precise(leaf));
        }
        result
    }

    /// Whether the first of `arguments` is a local array in memory that cannot change before the call ends, and so
    /// need not be copied to its `in` parameter.
    fn can_lend(&self, function: FunctionId, parameter: VariableId, arguments: &[ExprId]) -> bool {
        let program = self.program;
        let is_local = |variable: VariableId| {
            matches!(program.variables[variable].storage, Storage::Local | Storage::Parameter(..))
        };
        let is_in_local_memory = |variable: VariableId| {
            let place = self.bindings[variable.index()];
            matches!(place.at, Location::Memory(_)) && place.owner.is_some_and(is_local) && !self.is_frozen(place)
        };
        self.types.as_array(program.variables[parameter].ty).is_some()
            && matches!(named(program, arguments[0]), Some(ExprKind::Variable(root)) if is_local(root) && is_in_local_memory(root))
            && !self.usage.is_written(parameter)
            && !self.usage.has_precise
            && program.functions[function].parameters().all(|other| passing(program, self.types, other) == Passing::In)
            && arguments.iter().all(|&argument| named(program, argument).is_some())
    }

    /// Parameters are copied in and out, but a reference does the same for less wherever nothing could tell.
    /// It is also the only way to reach `this`, or shared memory that the callee changes in place.
    fn is_passed_by_reference(&mut self, function: FunctionId, passed: &[Argument], position: usize) -> bool {
        let Argument { parameter, passing, place, .. } = passed[position];
        let declared = &self.program.variables[parameter];
        let is_plain = place.part == Part::Whole && place.ty.plain() == declared.ty.plain();
        let is_addressable = matches!(
            place.at,
            Location::Slots { choice: None, .. }
                | Location::Memory(_)
                | Location::Vertices(_)
                | Location::Interface(..)
        );
        match passing {
            Passing::In => passed[position].is_reference,
            Passing::Reference if !self.usage.is_written(parameter) => is_plain,
            _ if !is_addressable || self.is_frozen(place.whole()) => false,
            Passing::Reference => is_plain,
            Passing::Out | Passing::InOut => match place.owner {
                Some(owner) => {
                    let aliases = |other: &&Argument| other.passing != Passing::In && other.place.owner == Some(owner);
                    let is_local =
                        matches!(self.program.variables[owner].storage, Storage::Local | Storage::Parameter(..));
                    is_plain && is_local && !declared.qualifiers.precise && passed.iter().filter(aliases).count() == 1
                }
                None if place.ty.plain() != declared.ty.plain() || matches!(place.at, Location::Slots { .. }) => false,
                None => {
                    self.leaves.split(self.types, place.ty).has_array
                        || self.usage.function(function).has_writing_intrinsic
                        || self.is_payload_or_output(place)
                }
            },
        }
    }

    /// A payload must be up to date when the callee ends the invocation, and a mesh output cannot be read.
    fn is_payload_or_output(&self, place: Place) -> bool {
        let Location::Memory(address) = place.at else { return true };
        match self.ir.function[self.ir.function.root(address)].op {
            Op::Variable(variable) => self.module.variables[variable].space != Space::GroupShared,
            op => matches!(op, Op::Interface(_)),
        }
    }

    fn copy_in(&mut self, argument: &Argument) -> Option<Place> {
        let ty = self.program.variables[argument.parameter].ty;
        match argument.passing {
            _ if argument.is_reference => None,
            Passing::In => Some(argument.place),
            // What the callee leaves unwritten keeps its value where that costs nothing.
            Passing::Out if !matches!(argument.place.at, Location::Slots { choice: None, .. }) => None,
            Passing::Out if argument.place.ty.plain() != ty.plain() => None,
            _ => {
                let value = self.freeze(argument.place);
                Some(self.convert(value, ty))
            }
        }
    }

    fn copy_out(&mut self, passed: &[Argument]) {
        if !self.flow.is_reachable {
            return;
        }
        for &Argument { parameter, passing, place, is_reference, .. } in passed {
            let is_copied = match passing {
                Passing::In => false,
                Passing::Out | Passing::InOut => true,
                Passing::Reference => self.usage.is_written(parameter) && !self.is_frozen(place.whole()),
            };
            if is_copied && !is_reference {
                let value = self.freeze(self.bindings[parameter.index()]);
                self.assign(place, value);
            }
        }
    }
}

/// The variable or constant that an expression is, or is a field of.
fn named(program: &Program, mut expr: ExprId) -> Option<ExprKind> {
    while let ExprKind::Field(whole, _) = program.exprs[expr].kind {
        expr = whole;
    }
    Some(program.exprs[expr].kind).filter(|kind| matches!(kind, ExprKind::Variable(_) | ExprKind::Constant(_)))
}
