//! Initialisers and constructors, whose operands are flattened.

use prismc_abi::{ObjectKind, Shape, TypeId};
use prismc_base::{Span, TokenKind as T};

use crate::expression::Operands;
use crate::measure::Holds;
use crate::parser::{Parsed, Parser, Reported};
use crate::tree::{ExprId, ExprKind, Variable};

impl Parser<'_> {
    /// Reads `= value` if it is there. An array without a length takes the value's.
    #[inline]
    pub fn optional_initialiser(&mut self, variable: &mut Variable) -> Parsed<()> {
        if !self.eat(T::Eq) {
            return Ok(());
        }
        let mut value = self.initialiser(variable.ty)?;
        if !variable.ty.is_numeric() && matches!(self.types.as_array(variable.ty), Some((_, 0))) {
            variable.ty = self.type_of(value);
        }
        // A scalar constant is kept as its value, so that its uses fold at once.
        let is_scalar = self.types.underlying(variable.ty).is_some_and(|numeric| numeric.shape == Shape::Scalar);
        if variable.is_const
            && is_scalar
            && self.program.exprs[value].kind.as_constant().is_none()
            && let Some(bits) = self.evaluate(value)
        {
            value = self.constant(bits, variable.ty.plain(), self.span_of(value));
        }
        variable.initialiser = Some(value);
        Ok(())
    }

    /// An expression or a list in braces.
    #[inline]
    pub fn initialiser(&mut self, ty: TypeId) -> Parsed<ExprId> {
        if !self.is(T::LBrace) {
            let value = self.assignment()?;
            return self.convert(value, ty);
        }
        let (start, mut operands) = (self.token.span(), Operands::new());
        self.initialiser_list(&mut operands)?;
        self.construct(ty, operands, self.span_from(start))
    }

    fn initialiser_list(&mut self, operands: &mut Operands) -> Parsed<()> {
        self.advance();
        while !self.is(T::RBrace) {
            if self.is(T::LBrace) {
                self.nested(|parser| parser.initialiser_list(operands))?;
            } else {
                operands.push(self.assignment()?);
            }
            if !self.eat(T::Comma) {
                break;
            }
        }
        self.expect(T::RBrace)
    }

    /// `type(arguments)`, from the parenthesis.
    pub fn constructor(&mut self, ty: TypeId, start: Span) -> Parsed<ExprId> {
        let operands = self.call_arguments()?;
        let span = self.span_from(start);
        let is_list = ty.is_numeric() && ty.shape() != Shape::Scalar;
        match operands[..] {
            _ if ty == TypeId::ERROR => Err(Reported),
            [] if self.context.function.is_some()
                && self.types.object(ty).is_some_and(|it| it.kind == ObjectKind::RayQuery) =>
            {
                let id = self.hidden_local(ty, span);
                self.variable(id, span)
            }
            [] => bail!(self, "constructor", span, "a constructor needs arguments"),
            [only] if !is_list || self.type_of(only).numeric().is_some_and(|it| it.shape == ty.shape()) => {
                self.cast(only, ty, span)
            }
            _ if ty.is_numeric() => self.construct(ty, operands, span),
            _ => {
                report!(self, "constructor", span, "`{}` has no constructor", self.show(ty))
                    .help("initialise it with `= { ... }`");
                Err(Reported)
            }
        }
    }

    fn construct(&mut self, mut ty: TypeId, mut operands: Operands, span: Span) -> Parsed<ExprId> {
        if ty == TypeId::ERROR {
            return Err(Reported);
        }
        self.complete(ty, span)?;
        let (element, _) = self.types.innermost(ty);
        let is_plain = self.measure(element).holds.is_empty();
        let mut position = 0u32;
        for operand in &mut operands {
            let source = self.type_of(*operand);
            if element.is_numeric() && source.is_numeric() {
                if source.scalar().is_literal() {
                    *operand = self.converted(*operand, source.with_scalar(element.scalar()));
                }
                position = position.saturating_add(source.shape().components());
            } else {
                *operand = self.flattened_operand(*operand, element, position, is_plain)?;
                position = position.saturating_add(self.measure(self.type_of(*operand)).leaves);
            }
        }
        if let Some((element, 0)) = self.types.as_array(ty) {
            ty = self.types.array(element, position.div_ceil(self.measure(element).leaves.max(1)).max(1));
            self.check_size(self.measure(ty), span)?;
        }
        let wanted = self.measure(ty).leaves;
        if position != wanted {
            let amount = if position < wanted { "few" } else { "many" };
            let shown = self.show(ty);
            bail!(self, "component-count", span, "too {amount} components: `{shown}` has {wanted}, not {position}");
        }
        let operands = self.program.expr_lists.add(operands);
        Ok(self.add(ExprKind::Construct(operands), ty.plain(), span))
    }

    /// Checks an operand against the leaves that it fills, from `position` on, in a run of `element`s.
    fn flattened_operand(
        &mut self,
        mut operand: ExprId,
        element: TypeId,
        position: u32,
        is_plain: bool,
    ) -> Parsed<ExprId> {
        let period = self.measure(element).leaves.max(1);
        let leaf = |parser: &Self, offset: u32| parser.leaf_type(element, position.wrapping_add(offset) % period);
        let (first, mut source) = (leaf(self, 0), self.type_of(operand));
        if self.record(source).is_some_and(|record| record.is_descriptor) {
            return self.convert(operand, first);
        }
        if self.contents_type(first).is_none() {
            operand = self.contents(operand);
            source = self.type_of(operand);
        }
        let measure = self.measure(source);
        if source == TypeId::VOID || measure.holds.contains(Holds::UNBOUNDED) {
            return Err(self.mismatch(self.span_of(operand), source, first));
        }
        if !is_plain || !measure.holds.is_empty() {
            let mut pairs =
                self.compared_leaves(source).map(|offset| (self.leaf_type(source, offset), leaf(self, offset)));
            if let Some((from, to)) = pairs.find(|&(from, to)| !self.leaf_converts(from, to)) {
                return Err(self.mismatch(self.span_of(operand), from, to));
            }
        }
        if source.is_numeric() && source.scalar().is_literal() {
            let is_uniform = (1..measure.leaves).all(|offset| leaf(self, offset) == first);
            let target = self.types.underlying(first).filter(|_| is_uniform);
            let scalar = target.map_or(source.scalar().at_run_time(), |numeric| numeric.scalar);
            operand = self.converted(operand, source.with_scalar(scalar));
        }
        Ok(operand)
    }
}
