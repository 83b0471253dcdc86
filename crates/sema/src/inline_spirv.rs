//! Inline SPIR-V: the `vk::ext_*` attributes, the types that the source defines, and calls of instructions.

use prismc_abi::inline_spirv::{self, Annotation, AnnotationId, Operand, SpirvType};
use prismc_abi::{Scalar, Shape, Type, TypeId};
use prismc_base::{Span, Symbol, TokenKind as T};

use crate::attribute::{Attribute, Call};
use crate::builtin::Intrinsic;
use crate::expression::Operands;
use crate::parser::{Parsed, Parser};
use crate::template::Argument;
use crate::tree::{ExprId, ExprKind, FunctionId, Passing, StmtKind, Variable, VariableId};

/// The most parameters of an instruction: each has a bit that says whether it is written.
const MOST_OPERANDS: usize = u16::BITS as usize;
const LARGEST_TYPE: u32 = 1 << 16;

impl Parser<'_> {
    /// `earlier` is what the declaration has so far.
    pub fn spirv_attribute(
        &mut self,
        name: &[u8],
        call: &Call,
        earlier: Option<AnnotationId>,
    ) -> Parsed<Option<Attribute>> {
        let annotation = match name {
            b"ext_capability" => Annotation::Capability(self.integer(call)?),
            b"ext_extension" => Annotation::Extension(self.string(call)?),
            b"spvexecutionmode" => Annotation::Mode(self.integer(call)?, Vec::new()),
            b"ext_storage_class" => Annotation::StorageClass(self.integer(call)?),
            b"ext_builtin_input" => Annotation::BuiltIn { number: self.integer(call)?, is_output: false },
            b"ext_builtin_output" => Annotation::BuiltIn { number: self.integer(call)?, is_output: true },
            b"ext_literal" => self.integers::<0>(call, 0).map(|_| Annotation::Literal)?,
            b"ext_reference" => self.integers::<0>(call, 0).map(|_| Annotation::Reference)?,
            b"ext_type_def" => {
                let [number, opcode] = self.integers(call, 2)?;
                Annotation::TypeDefinition { number, opcode: self.opcode(opcode, call.span)? }
            }
            b"ext_instruction" => {
                let (opcode, set) = self.numbered_operands(&call.arguments, Operand::Literal, call.span)?;
                match set[..] {
                    [Operand::Text(set)] if !self.text(set).is_empty() => Annotation::Instruction(opcode, Some(set)),
                    [] | [Operand::Text(_)] => Annotation::Instruction(self.opcode(opcode, call.span)?, None),
                    _ => bail!(self, "attribute", call.span, "an opcode may be followed only by the name of its set"),
                }
            }
            b"ext_decorate" | b"ext_decorate_string" | b"ext_decorate_id" => {
                let form = if name.ends_with(b"_id") { Operand::Constant } else { Operand::Literal };
                let (number, operands) = self.numbered_operands(&call.arguments, form, call.span)?;
                Annotation::Decoration(number, operands)
            }
            _ => return Ok(None),
        };
        Ok(Some(Attribute::Spirv(self.types.spirv.annotate(annotation, call.span, earlier))))
    }

    /// On another target, what would silently change meaning is kept, so that using it is an error.
    pub fn foreign_spirv_attribute(&mut self, name: &[u8], span: Span) -> Option<Attribute> {
        let annotation = match name {
            b"ext_instruction" => Annotation::Instruction(0, None),
            b"ext_builtin_input" | b"ext_builtin_output" | b"ext_storage_class" => Annotation::StorageClass(0),
            _ => return None,
        };
        Some(Attribute::Spirv(self.types.spirv.annotate(annotation, span, None)))
    }

    /// A type in the namespace `vk`. The cursor is after its name.
    pub fn spirv_type(&mut self, name: Symbol, span: Span) -> Parsed<Option<TypeId>> {
        const NAMES: [&str; 6] =
            ["SpirvType", "SpirvOpaqueType", "integral_constant", "Literal", "ext_type", "ext_result_id"];
        let Some(name) = NAMES.into_iter().find(|&known| known == self.text(name)) else { return Ok(None) };
        if !self.is(T::Lt) {
            bail!(self, "template-arguments", span, "`{name}` needs template arguments");
        }
        let arguments = self.template_arguments()?;
        let span = self.span_from(span);
        let Some(ty) = self.spirv_type_of(name, &arguments) else {
            bail!(self, "template-arguments", span, "these are not the template arguments of a `vk::{name}`")
        };
        Ok(Some(ty))
    }

    /// `vk::ext_execution_mode` or `vk::ext_execution_mode_id`.
    pub fn execution_mode(&mut self, takes_ids: bool, arguments: &[ExprId], span: Span) -> Parsed<ExprId> {
        let form = if takes_ids { Operand::Constant } else { Operand::Literal };
        let (mode, operands) = self.numbered_operands(arguments, form, span)?;
        let mode = self.types.spirv.annotate(Annotation::Mode(mode, operands), span, None);
        Ok(self.requirement(mode, span))
    }

    /// Makes the capabilities and extensions before a statement count when it is reached.
    pub fn statement_requirements(&mut self, attributes: &[(Attribute, Span)]) {
        if let Some((annotations, span)) = last_annotation(attributes) {
            let requirement = self.requirement(annotations, span);
            self.emit(StmtKind::Expr(requirement), span);
        }
    }

    /// The call of a function that stands for an instruction or defines a type; `None` for any other.
    pub fn spirv_call(&mut self, id: FunctionId, arguments: &[ExprId], span: Span) -> Parsed<Option<ExprId>> {
        let annotations = self.program.functions[id].result_qualifiers.spirv;
        let is_meaning =
            |it: &&Annotation| matches!(it, Annotation::Instruction(..) | Annotation::TypeDefinition { .. });
        let Some(meaning) = self.types.spirv.of(annotations).find(is_meaning).cloned() else { return Ok(None) };
        let (operands, written) = self.instruction_operands(id, arguments, span)?;
        if let (Annotation::TypeDefinition { number, opcode }, Some(annotations)) = (meaning, annotations) {
            self.define_spirv_type((number, opcode), id, &operands, span)?;
            return Ok(Some(self.requirement(annotations, span)));
        }
        let (arguments, result) = (self.program.expr_lists.add(operands), self.program.functions[id].result.plain());
        if result != TypeId::VOID {
            self.complete(result, span)?;
        }
        Ok(Some(self.add(
            ExprKind::Intrinsic { intrinsic: Intrinsic::Instruction(id), arguments, written },
            result,
            span,
        )))
    }

    /// Checks a global's annotations, and tells whether inline SPIR-V decides where it lives.
    pub fn place_spirv_global(
        &mut self,
        variable: &mut Variable,
        attributes: &[(Attribute, Span)],
        is_static: bool,
    ) -> Parsed<bool> {
        let (last, span) = (variable.qualifiers.spirv, variable.span);
        if last.is_some() && !self.options.spirv {
            warn!(self, "vulkan-only", span, "Direct3D ignores inline SPIR-V, so this is an ordinary variable");
            variable.qualifiers.spirv = None;
            return Ok(false);
        }
        let built_ins = self.types.spirv.of(last).filter_map(|annotation| match *annotation {
            Annotation::BuiltIn { is_output, .. } => Some(is_output),
            _ => None,
        });
        match built_ins.collect::<Vec<_>>()[..] {
            [] => {}
            [_, _, ..] => bail!(self, "attribute", span, "a variable can be only one built-in"),
            _ if !is_static => bail!(self, "attribute", span, "a built-in variable must be `static`"),
            [false] if !variable.is_const => bail!(self, "attribute", span, "a built-in input must be `const`"),
            [false] if variable.initialiser.is_some() => {
                bail!(self, "attribute", span, "a built-in input cannot have an initialiser")
            }
            _ => {}
        }
        let is_opaque = matches!(self.types.get(self.types.innermost(variable.ty).0), Type::Spirv(at) if self.types.spirv.extent(at).is_none());
        if is_opaque && !is_static && !self.types.spirv.is_placed(last) {
            let mut added = vec![Annotation::StorageClass(inline_spirv::UNIFORM_CONSTANT)];
            for (attribute, _) in attributes {
                if let Attribute::Binding(at) = attribute {
                    let numbers =
                        [(inline_spirv::BINDING, at.binding), (inline_spirv::DESCRIPTOR_SET, at.set.unwrap_or(0))];
                    added.extend(numbers.map(|(decoration, number)| {
                        Annotation::Decoration(decoration, vec![Operand::Literal(Scalar::U32, number.into())])
                    }));
                }
            }
            variable.qualifiers.spirv = added
                .into_iter()
                .fold(last, |last, annotation| Some(self.types.spirv.annotate(annotation, span, last)));
        }
        Ok(self.types.spirv.is_placed(variable.qualifiers.spirv))
    }

    fn requirement(&mut self, annotations: AnnotationId, span: Span) -> ExprId {
        let (intrinsic, arguments) = (Intrinsic::Require(annotations), self.program.expr_lists.add([]));
        self.add(ExprKind::Intrinsic { intrinsic, arguments, written: 0 }, TypeId::VOID, span)
    }

    fn opcode(&mut self, opcode: u32, span: Span) -> Parsed<u32> {
        if opcode > u16::MAX.into() {
            bail!(self, "attribute", span, "an opcode has only 16 bits");
        }
        Ok(opcode)
    }

    fn numbered_operands(
        &mut self,
        arguments: &[ExprId],
        form: fn(Scalar, u64) -> Operand,
        span: Span,
    ) -> Parsed<(u32, Vec<Operand>)> {
        let Some((&number, rest)) = arguments.split_first() else {
            bail!(self, "attribute", span, "this needs a number from the SPIR-V specification")
        };
        let number = self.bounded_constant(number, "a number from the SPIR-V specification")?;
        Ok((number, rest.iter().map(|&operand| self.spirv_operand(operand, form)).collect::<Parsed<_>>()?))
    }

    fn spirv_operand(&mut self, operand: ExprId, form: fn(Scalar, u64) -> Operand) -> Parsed<Operand> {
        if let ExprKind::String(text) = self.program.exprs[operand].kind {
            return Ok(Operand::Text(text));
        }
        let numeric = self.types.underlying(self.type_of(operand)).filter(|numeric| numeric.shape == Shape::Scalar);
        let Some((numeric, bits)) = numeric.zip(self.evaluate(operand)) else {
            bail!(self, "not-constant", self.span_of(operand), "this operand must be a scalar constant")
        };
        let scalar = numeric.scalar.full_precision();
        let bits = match numeric.scalar.is_literal() {
            true => prismc_abi::arithmetic::convert(numeric.scalar, scalar, bits),
            false => bits,
        };
        Ok(form(scalar, bits))
    }

    fn instruction_operands(&mut self, id: FunctionId, arguments: &[ExprId], span: Span) -> Parsed<(Operands, u16)> {
        if self.written_parameters(id).len() > MOST_OPERANDS {
            return Err(self.over_limit(span, "operands of one instruction", MOST_OPERANDS as u32));
        }
        let (mut operands, mut written) = (Operands::new(), 0);
        for (index, parameter) in self.written_parameters(id).map(VariableId).enumerate() {
            let Variable { ty, qualifiers, .. } = self.program.variables[parameter];
            self.complete(ty, span)?;
            let argument = arguments.get(index).copied().map_or_else(|| self.default_for(id, index), Ok)?;
            let is_reference = self.types.spirv.has(qualifiers.spirv, &Annotation::Reference);
            if is_reference && !self.same_type(self.type_of(argument), ty) {
                bail!(self, "type-mismatch", self.span_of(argument), "a reference needs exactly a `{}`", self.show(ty));
            }
            if is_reference
                && matches!(self.program.exprs[argument].kind, ExprKind::Constant(_) | ExprKind::Construct(_))
            {
                bail!(self, "inline-spirv", self.span_of(argument), "a reference needs a variable, not a value");
            }
            let is_written =
                self.passing(parameter) != Passing::In || is_reference && self.read_only(argument).is_none();
            written |= u16::from(is_written) << index;
            operands.push(if is_written { self.output_argument(argument, ty)? } else { self.convert(argument, ty)? });
        }
        Ok((operands, written))
    }

    fn define_spirv_type(
        &mut self,
        (number, opcode): (u32, u32),
        id: FunctionId,
        arguments: &[ExprId],
        span: Span,
    ) -> Parsed<()> {
        let mut operands = Vec::new();
        for (parameter, &argument) in self.written_parameters(id).map(VariableId).zip(arguments) {
            let Variable { ty, qualifiers, .. } = self.program.variables[parameter];
            let is_literal = self.types.spirv.has(qualifiers.spirv, &Annotation::Literal);
            operands.push(match self.types.get(ty) {
                Type::Spirv(at) if matches!(self.types.spirv.get(at), SpirvType::Numbered(_)) => {
                    bail!(self, "inline-spirv", self.span_of(argument), "this type must be defined before it is used")
                }
                Type::Spirv(_) => Operand::Type(ty),
                _ => self.spirv_operand(argument, if is_literal { Operand::Literal } else { Operand::Constant })?,
            });
        }
        if !self.types.spirv.define(number, SpirvType::Defined { opcode, size: 0, alignment: 1, operands }) {
            bail!(self, "inline-spirv", span, "`vk::ext_type<{number}>` already has another definition");
        }
        Ok(())
    }

    fn spirv_type_of(&mut self, name: &str, arguments: &[Argument]) -> Option<TypeId> {
        let number = |at: usize| match *arguments.get(at)? {
            Argument::Value { value, .. } => u32::try_from(value).ok(),
            _ => None,
        };
        let ty = match (name, arguments) {
            // Every value is an id already.
            ("ext_result_id", &[Argument::Type { ty, .. }]) => return Some(ty),
            ("ext_type", [_]) => SpirvType::Numbered(number(0)?),
            ("integral_constant", &[Argument::Type { ty, .. }, Argument::Value { value, .. }]) => {
                let scalar = self.types.underlying(ty).filter(|it| it.shape == Shape::Scalar)?.scalar.full_precision();
                let bits = prismc_abi::arithmetic::convert(Scalar::I64, scalar, value as u64);
                SpirvType::Operand(Operand::Constant(scalar, bits))
            }
            ("Literal", [constant]) => match self.type_operand(constant)? {
                Operand::Constant(scalar, bits) => SpirvType::Operand(Operand::Literal(scalar, bits)),
                _ => return None,
            },
            ("SpirvType" | "SpirvOpaqueType", _) => {
                let (size, alignment, first) =
                    if name == "SpirvType" { (number(1)?, number(2)?, 3) } else { (0, 1, 1) };
                let opcode = number(0).filter(|&opcode| opcode <= u16::MAX.into())?;
                let operands = arguments[first..].iter().map(|it| self.type_operand(it)).collect::<Option<_>>()?;
                let is_valid = alignment.is_power_of_two() && size.max(alignment) <= LARGEST_TYPE;
                is_valid.then_some(SpirvType::Defined { opcode, size, alignment, operands })?
            }
            _ => return None,
        };
        let position = self.types.spirv.intern(ty);
        Some(self.types.intern(Type::Spirv(position)))
    }

    fn type_operand(&self, argument: &Argument) -> Option<Operand> {
        let &Argument::Type { ty, .. } = argument else { return None };
        match self.types.get(ty) {
            Type::Spirv(at) => match *self.types.spirv.get(at) {
                SpirvType::Operand(operand) => Some(operand),
                _ => Some(Operand::Type(ty)),
            },
            _ => Some(Operand::Type(ty)),
        }
    }
}

/// The last `vk::ext_*` attribute, which leads to the others.
pub(crate) fn last_annotation(attributes: &[(Attribute, Span)]) -> Option<(AnnotationId, Span)> {
    attributes.iter().rev().find_map(|&(attribute, span)| match attribute {
        Attribute::Spirv(id) => Some((id, span)),
        _ => None,
    })
}
