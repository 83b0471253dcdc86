//! A function's symbol, its parameters and its result. Only ray-tracing shaders and exports have the last two.

use prismc_abi::{Shape, TypeId};
use prismc_ir::{Parameter, Value, VariableId};
use smallvec::SmallVec;

use super::{Lanes, Selector, one};
use crate::codes::llvm_type;
use crate::llvm::{AddressSpace, Effect, Kind, Ty, Type, Val};
use crate::routine::{Role, is_value};

impl Selector<'_> {
    /// A struct or an array is returned through a pointer that comes first.
    pub(super) fn begin_function(&mut self) {
        let (module, declarations) = (self.input.module, self.declarations());
        let (mut parameters, mut result) = (self.routine.parameters(module).unwrap_or_default(), Ty::VOID);
        match self.routine.result() {
            Some(it) if is_value(declarations, module.variables[it.variable].ty) => {
                result = self.value_type(module.variables[it.variable].ty);
                self.state.result = Some((it.variable, self.llvm.undefined(result)));
            }
            hidden => parameters.insert_many(0, hidden),
        }
        let types: SmallVec<[Ty; 4]> = parameters.iter().map(|parameter| self.parameter_type(parameter)).collect();
        let name = match (self.routine.mangled_name(module, declarations), self.routine.role) {
            (Some(name), _) => self.llvm.text(&[&name]),
            (_, Role::PatchConstants(..)) => self.llvm.text(&[declarations.symbols.text(self.routine.name), ".patch"]),
            _ => self.llvm.text(&[declarations.symbols.text(self.routine.name)]),
        };
        if self.model.is_library && !self.tables.symbols.insert(self.llvm[name].to_owned()) {
            self.error("redefinition", "another function of this library has the same name, apart from namespaces");
        }
        let has_helpers = self.routine.entry().is_some_and(|entry| entry.attributes.wave_ops_include_helper_lanes);
        let ty = self.llvm.function_type(result, types);
        let function = self.llvm.begin_function(name, ty, has_helpers, self.ir.insts.len());
        // Its arguments are the nodes that follow it.
        let arguments = parameters.iter().map(|parameter| parameter.variable).zip((function.0 + 1..).map(Val));
        self.tables.variables.begin_function(arguments);
    }

    /// The lanes of a parameter that is no pointer.
    pub(super) fn argument(&mut self, argument: Val, ty: TypeId, live: u8) -> Lanes {
        let Type::Vector(scalar, _) = self.llvm.type_of(self.llvm[argument].ty) else { return one(argument) };
        self.each_lane(ty, live, |this, lane| {
            let lane = this.llvm.i32(lane as u32);
            this.emit(Effect::Pure, Kind::ExtractLane, scalar, 0, &[argument, lane])
        })
    }

    /// Takes `value` to be returned, if `id` is a result that is no pointer. The IR writes that once, at the end.
    pub(super) fn set_result(&mut self, id: VariableId, value: Value) -> bool {
        let Some((_, mut result)) = self.state.result.filter(|&(variable, _)| variable == id) else { return false };
        let (lanes, ty) = (self.lanes(value), self.llvm[result].ty);
        if let Type::Vector(_, count) = self.llvm.type_of(ty) {
            for (lane, scalar) in (0..count).zip(lanes) {
                let lane = self.llvm.i32(lane);
                result = self.emit(Effect::Pure, Kind::InsertLane, ty, 0, &[result, scalar, lane]);
            }
        } else {
            result = lanes[0];
        }
        self.close_block(Kind::Return, &[result]);
        true
    }

    fn parameter_type(&mut self, parameter: &Parameter) -> Ty {
        let ty = self.input.module.variables[parameter.variable].ty;
        let value = is_value(self.declarations(), ty).then(|| self.value_type(ty));
        value.filter(|_| !parameter.is_output).unwrap_or_else(|| {
            let pointee = self.memory_type(ty);
            self.llvm.pointer_type(pointee, AddressSpace::Default)
        })
    }

    fn value_type(&mut self, ty: TypeId) -> Ty {
        let numeric = self.declarations().types.underlying(ty).expect("a value is numeric");
        let scalar = llvm_type(numeric.scalar);
        match numeric.shape {
            Shape::Scalar => scalar,
            Shape::Vector(lanes) => self.llvm.vector_type(scalar, lanes.into()),
            Shape::Matrix(..) => {
                self.error("unsupported-export", "an exported function takes or returns a matrix only within a struct");
                // The body is not selected, since it would take this scalar for a matrix.
                self.state.at = self.ir.insts.len();
                scalar
            }
        }
    }
}
