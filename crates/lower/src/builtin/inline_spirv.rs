//! Inline SPIR-V: instructions, what they require, and variables whose storage the source chooses.

use prismc_abi::Scalar;
use prismc_abi::TypeId;
use prismc_abi::inline_spirv::{Annotation, AnnotationId};
use prismc_base::{Id, Span, Symbol};
use prismc_ir::{self as ir, Op, Space, Value};
use prismc_sema::tree::{ExprId, FunctionId, Storage, VariableId};
use smallvec::SmallVec;

use crate::leaves::leaf_type;
use crate::lowerer::Lowerer;
use crate::place::{Location, Place};

impl Lowerer<'_> {
    /// Notes that the entry point needs the capabilities, extensions and modes among these annotations.
    #[inline]
    pub fn require(&mut self, annotations: Option<AnnotationId>) {
        if let Some(annotations) = annotations {
            self.add_requirement(annotations);
        }
    }

    /// Binds a variable that inline SPIR-V keeps in memory, and tells whether this is one.
    #[cold]
    pub fn bind_spirv(&mut self, id: VariableId, value: Option<Place>) -> bool {
        let variable = &self.program.variables[id];
        let (name, span, ty, annotations) = (variable.name, variable.span, variable.ty, variable.qualifiers.spirv);
        let is_parameter = matches!(variable.storage, Storage::Parameter(..));
        self.require(annotations);
        let place = match annotations.filter(|_| !is_parameter && self.types.spirv.is_placed(annotations)) {
            Some(annotations) => {
                let declare =
                    || ir::Variable { name, span, ty, space: Space::Vulkan(annotations), contents: Vec::new() };
                let placed = *self.shared.entry(id).or_insert_with(|| self.module.variables.push(declare()));
                self.memory(Op::Variable(placed), ty, &[], false)
            }
            // Nothing is known of these types, so their values cannot be merged where control meets.
            None if self.leaves.split(self.types, ty).has_spirv && (value.is_none() || self.usage.is_written(id)) => {
                self.new_variable(name, span, ty, Space::Local)
            }
            None => return false,
        };
        if let Some(value) = value.filter(|_| is_parameter || variable.initialiser.is_some()) {
            self.assign(place, value);
        }
        let is_local = !self.types.spirv.is_placed(annotations);
        self.bindings[id.index()] = Place { owner: is_local.then_some(id), ..place };
        true
    }

    pub(super) fn instruction(
        &mut self,
        id: FunctionId,
        arguments: &[ExprId],
        written: u16,
        ty: TypeId,
        span: Span,
    ) -> Place {
        let function = &self.program.functions[id];
        let annotations = function.result_qualifiers.spirv.expect("an instruction is annotated");
        let (mut operands, mut copies) = (SmallVec::<[Value; 8]>::new(), SmallVec::<[(Place, Place); 2]>::new());
        let (mut literals, mut wholes) = (0u32, 0u32);
        let parameters = function.parameters().skip(function.parameters.len() - arguments.len());
        for (at, (parameter, &argument)) in parameters.zip(arguments).enumerate() {
            let own = self.program.variables[parameter].qualifiers.spirv;
            let (place, is_written) = (self.place(argument), written >> at & 1 != 0);
            self.ir.span = span;
            self.require(own);
            operands.push(if is_written || self.types.spirv.has(own, &Annotation::Reference) {
                self.referent(place).unwrap_or_else(|| {
                    let (copy, address) = self.stage_copy(place, Space::Local);
                    copies.extend(is_written.then_some((place, copy)));
                    address
                })
            } else if leaf_type(self.types, place.ty).is_some() {
                self.read_leaf(place)
            } else {
                wholes |= 1 << at;
                self.stage_copy(place, Space::Local).1
            });
            if self.types.spirv.has(own, &Annotation::Literal) {
                literals |= 1 << at;
                self.require_constant(operands[at], self.program.exprs[argument].span, "a literal operand");
            }
        }
        self.add_requirement(annotations);
        let leaf = if ty == TypeId::VOID { Some(ty) } else { leaf_type(self.types, ty) };
        let whole = leaf.is_none().then(|| self.new_variable(Symbol::EMPTY, span, ty, Space::Local));
        let masks = self.ir.bits(TypeId::of_scalar(Scalar::U64), u64::from(wholes) << u32::BITS | u64::from(literals));
        let args =
            [self.ir.function.add_list(operands), masks, whole.and_then(|it| self.address(it)).unwrap_or(Value::NONE)];
        let value = self.ir.op(Op::Spirv(annotations), leaf.unwrap_or(TypeId::VOID), &args);
        for (place, copy) in copies {
            self.assign(place, copy);
        }
        match whole {
            Some(whole) => self.copy(whole),
            None if ty == TypeId::VOID => Place::VOID,
            None => Place::leaf(ty, value),
        }
    }

    #[cold]
    fn add_requirement(&mut self, annotations: AnnotationId) {
        let requirement = (self.module.entry_points.len() as u32, annotations);
        if self.module.requirements.last() != Some(&requirement) && self.afford(1) {
            self.module.requirements.push(requirement);
        }
        if !self.options.targets_spirv {
            let declared = self.types.spirv.span(annotations);
            self.error("vulkan-only", self.ir.span, "inline SPIR-V cannot be compiled for Direct3D")
                .label(declared, "declared here")
                .help("guard it with `#ifdef __spirv__`");
        }
    }

    /// The address of a place, or of the input that it was read from.
    fn referent(&mut self, place: Place) -> Option<Value> {
        let (Location::Leaf(value), true) = (place.at, place.part == crate::place::Part::Whole) else {
            return self.address(place);
        };
        let inst = self.ir.function.inst(value)?;
        let is_input = inst.op == Op::Load && inst.flags.contains(ir::Flags::READ_ONLY);
        is_input.then_some(inst.args[0])
    }
}
