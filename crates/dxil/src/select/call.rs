//! Calls of DXIL operations: their declarations, and whether the model and the stage have them.

use prismc_abi::Stage;
use rustc_hash::FxHashMap;

use super::{Fact, Lanes, NO_LANES, Selector};
use crate::features::Features;
use crate::llvm::{AddressSpace, Attachment, Effect, Kind, Ty, Type, Val};
use crate::operation::{ALL, Dx, Needs, Returns};

#[derive(Default)]
pub struct Calls {
    /// Those that the open function has used, and so has been checked for.
    checked: FxHashMap<(Dx, Ty), Callee>,
    declared: Vec<(&'static str, Ty, Val)>,
    structs: Vec<(&'static str, Ty, Ty)>,
}

#[derive(Clone, Copy)]
struct Callee {
    function: Val,
    opcode: Val,
    result: Ty,
}

/// The callee and opcode, and the arguments of `sampleCmpGrad`.
const MOST_OPERANDS: usize = 19;

impl Calls {
    pub fn clear(&mut self) {
        self.declared.clear();
        self.structs.clear();
    }

    pub fn begin_function(&mut self) {
        self.checked.clear();
    }
}

impl Selector<'_> {
    /// `overload` is `void` for an operation that has none.
    #[inline]
    pub(super) fn call(&mut self, op: Dx, overload: Ty, arguments: &[Val]) -> Val {
        self.call_as(op.operation().purity.effect(), op, overload, arguments)
    }

    /// A call without a value.
    pub(super) fn perform(&mut self, op: Dx, overload: Ty, arguments: &[Val]) -> Lanes {
        self.call(op, overload, arguments);
        NO_LANES
    }

    /// A call whose overload is the type of its first argument.
    #[inline]
    pub(super) fn apply(&mut self, op: Dx, arguments: &[Val]) -> Val {
        self.call(op, self.llvm[arguments[0]].ty, arguments)
    }

    pub(super) fn call_as(&mut self, effect: Effect, op: Dx, overload: Ty, arguments: &[Val]) -> Val {
        let callee = match self.tables.calls.checked.get(&(op, overload)) {
            Some(&callee) => callee,
            None => self.first_use(op, overload, arguments),
        };
        let mut operands = [callee.function; MOST_OPERANDS];
        operands[1] = callee.opcode;
        operands[2..][..arguments.len()].copy_from_slice(arguments);
        let value = self.emit(effect, Kind::Call, callee.result, 0, &operands[..2 + arguments.len()]);
        let Needs { features, model, stages, .. } = op.operation().needs;
        if !features.is_empty() || model != 0 || stages != ALL {
            self.tables.facts.push(Fact { value, features, model, stages });
        }
        // The validator refuses a precise call with a minimum-precision operand.
        if self.state.is_precise && overload.is_float() && callee.result != Ty::VOID {
            let is_hint = |&argument: &Val| matches!(self.llvm[argument].ty, Ty::F16 | Ty::I16);
            if self.llvm.has_16bit_types || !arguments.iter().any(is_hint) {
                self.llvm.attach(value, Attachment::Precise);
            }
        }
        value
    }

    /// A field of what a call returned.
    #[inline]
    pub(super) fn field(&mut self, aggregate: Val, field: usize) -> Val {
        let ty = self.llvm.parts(self.llvm[aggregate].ty)[field];
        self.emit(Effect::Pure, Kind::Extract, ty, field as u64, &[aggregate])
    }

    /// Checks that something is available, and notes what `value` needs if it proves live.
    pub(super) fn needs(&mut self, value: Val, needs: Needs) {
        self.check(needs);
        self.tables.facts.push(Fact { value, features: needs.features, model: needs.model, stages: needs.stages });
    }

    pub(super) fn uses(&mut self, value: Val, features: Features) {
        self.tables.facts.push(Fact { value, features, model: 0, stages: ALL });
    }

    pub(super) fn check(&mut self, needs: Needs) {
        if let Some(stage) = self.stage().filter(|&stage| needs.stages >> stage as u16 & 1 == 0) {
            let message = format!("{} is not available in a {} shader", needs.what, stage.name());
            return self.error("wrong-stage", message);
        }
        self.model.require(needs.model, needs.what, self.span(), self.sink);
        if needs.features.contains(Features::DERIVATIVES) && self.stage().is_some_and(Stage::has_thread_groups) {
            self.check_quads();
        }
    }

    /// A struct of DXIL's own, which is named after `overload` unless that is `void`.
    pub(super) fn dx_struct(&mut self, name: &'static str, overload: Ty, fields: &[Ty]) -> Ty {
        let structs = &self.tables.calls.structs;
        if let Some(&(.., ty)) = structs.iter().find(|known| (known.1, known.0) == (overload, name)) {
            return ty;
        }
        let is_wide_row = fields.len() == 8;
        let text = self.llvm.text(&["dx.types.", name, suffix(overload), if is_wide_row { ".8" } else { "" }]);
        let ty = self.llvm.struct_type(Some(text), fields);
        self.tables.calls.structs.push((name, overload, ty));
        ty
    }

    pub(super) fn handle_type(&mut self) -> Ty {
        let pointer = self.llvm.pointer_type(Ty::I8, AddressSpace::Default);
        self.dx_struct("Handle", Ty::VOID, &[pointer])
    }

    fn check_quads(&mut self) {
        self.model.require(6, "a derivative outside a pixel shader", self.span(), self.sink);
        let forms_quads = match self.entry().attributes.threads.unwrap_or_default() {
            [x, 1, 1] => x % 4 == 0,
            [x, y, _] => x % 2 == 0 && y % 2 == 0,
        };
        if !forms_quads {
            let message = "derivatives need `numthreads` to be a row of a multiple of 4, or even in both x and y";
            self.error("wrong-stage", message);
        }
    }

    /// A declaration takes its parameters from the first call.
    #[inline(never)]
    fn first_use(&mut self, op: Dx, overload: Ty, arguments: &[Val]) -> Callee {
        let operation = op.operation();
        self.check(operation.needs);
        let result = self.result_type(operation.returns, overload);
        let is_same = |known: &&(&str, Ty, Val)| (known.1, known.0) == (overload, operation.class);
        let function = self.tables.calls.declared.iter().find(is_same).map(|known| known.2).unwrap_or_else(|| {
            let name = match self.llvm.type_of(overload) {
                Type::Struct(Some(name), _) => self.llvm.prefixed(&["dx.op.", operation.class, "."], name),
                _ => self.llvm.text(&["dx.op.", operation.class, suffix(overload)]),
            };
            let mut parameters = [Ty::I32; MOST_OPERANDS];
            parameters[1..].iter_mut().zip(arguments).for_each(|(ty, &argument)| *ty = self.llvm[argument].ty);
            let ty = self.llvm.function_type(result, parameters[..=arguments.len()].iter().copied());
            let function = self.llvm.declare(name, ty, operation.purity.behaviour());
            self.tables.calls.declared.push((operation.class, overload, function));
            function
        });
        let callee = Callee { function, opcode: self.llvm.i32(op as u32), result };
        self.tables.calls.checked.insert((op, overload), callee);
        callee
    }

    fn result_type(&mut self, returns: Returns, overload: Ty) -> Ty {
        match returns {
            Returns::Void => Ty::VOID,
            Returns::Overload => overload,
            Returns::Bool => Ty::I1,
            Returns::I32 => Ty::I32,
            Returns::F32 => Ty::F32,
            Returns::Pointer => self.llvm.pointer_type(overload, AddressSpace::Default),
            Returns::Handle => self.handle_type(),
            Returns::Texel => self.dx_struct("ResRet", overload, &[overload, overload, overload, overload, Ty::I32]),
            Returns::Row => {
                let lanes = match overload {
                    Ty::I64 | Ty::F64 => 2,
                    Ty::I16 | Ty::F16 => 8,
                    _ => 4,
                };
                self.dx_struct("CBufRet", overload, &[overload; 8][..lanes])
            }
            Returns::Four if overload == Ty::I16 => self.dx_struct("fouri16", Ty::VOID, &[Ty::I16; 4]),
            Returns::Four | Returns::FourI32 => self.dx_struct("fouri32", Ty::VOID, &[Ty::I32; 4]),
            Returns::Dimensions => self.dx_struct("Dimensions", Ty::VOID, &[Ty::I32; 4]),
            Returns::SamplePosition => self.dx_struct("SamplePos", Ty::VOID, &[Ty::F32; 2]),
            Returns::SplitDouble => self.dx_struct("splitdouble", Ty::VOID, &[Ty::I32; 2]),
        }
    }
}

fn suffix(overload: Ty) -> &'static str {
    match overload {
        Ty::I1 => ".i1",
        Ty::I16 => ".i16",
        Ty::I32 => ".i32",
        Ty::I64 => ".i64",
        Ty::F16 => ".f16",
        Ty::F32 => ".f32",
        Ty::F64 => ".f64",
        _ => "",
    }
}
