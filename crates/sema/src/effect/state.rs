//! Annotations and states.

use std::ops::Range;

use prismc_abi::effect::{Annotation, State, Value};
use prismc_abi::{TypeId, arithmetic};
use prismc_base::TokenKind as T;

use crate::parser::{Parsed, Parser};
use crate::tree::{ExprId, ExprKind};

/// A larger default is left out of reflection, as finding each component takes a search.
const MAX_DEFAULT_COMPONENTS: u32 = 1 << 12;

/// A state whose value is still tokens.
pub(super) struct Assignment {
    pub name: u32,
    pub index: Option<u32>,
    pub value: Range<u32>,
}

impl Parser<'_> {
    /// Reads `< type name = value; ... >` if it is there.
    pub(super) fn effect_annotations(&mut self) -> Parsed<Vec<Annotation>> {
        let (mut annotations, is_there) = (Vec::new(), self.eat(T::Lt));
        while is_there && !self.eat_closing_angle() {
            let written = if self.is_word(self.token.symbol, "string") && self.eat(T::Ident) {
                TypeId::STRING
            } else {
                self.specifiers()?.ty
            };
            let name = self.word_token("the annotation's name")?;
            let ty = self.dimensions(written)?;
            self.expect(T::Eq)?;
            let value = match written {
                TypeId::ERROR => return Err(crate::parser::Reported),
                TypeId::STRING if self.is(T::LBrace) => {
                    let start = self.at;
                    self.skip_group()?;
                    Some(Value::Text(self.spelling(start..self.at)))
                }
                TypeId::STRING => self.string_literal().map(|text| Some(Value::Text(self.text(text).to_owned())))?,
                _ => self.initialiser(ty).map(|value| self.effect_value(value))?,
            };
            let Some(value) = value else {
                bail!(self, "not-constant", name.span(), "an annotation must be a constant")
            };
            annotations.push(Annotation { name: self.text(name.symbol).to_owned(), ty: self.show(ty), value });
            self.expect(T::Semi)?;
        }
        Ok(annotations)
    }

    pub(super) fn effect_value(&self, value: ExprId) -> Option<Value> {
        if let ExprKind::String(text) = self.program.exprs[value].kind {
            return Some(Value::Text(self.text(text).to_owned()));
        }
        self.constant_numbers(value).map(Value::Numbers)
    }

    /// The components of a constant, in initialiser order.
    pub(crate) fn constant_numbers(&self, value: ExprId) -> Option<Vec<f64>> {
        let count = Some(self.measure(self.type_of(value)).leaves).filter(|&count| count <= MAX_DEFAULT_COMPONENTS)?;
        let number = |leaf| {
            self.evaluate_as(value, leaf, prismc_abi::Scalar::F64)
                .map(|bits| arithmetic::to_float(prismc_abi::Scalar::F64, bits))
        };
        (0..count).map(number).collect()
    }

    /// Reads `{ state; ... }`, or a list of such blocks for an array, whose states are then named `[n].State`.
    pub(super) fn state_block(&mut self) -> Parsed<Vec<State>> {
        if self.peek(1).kind == T::LBrace || self.is_word(self.peek(1).symbol, "sampler_state") {
            return self.nested(Self::state_list);
        }
        Ok(self.assignments()?.iter().map(|assignment| self.state(assignment)).collect())
    }

    fn state_list(&mut self) -> Parsed<Vec<State>> {
        let (mut states, mut element) = (Vec::new(), 0);
        while (element == 0 && self.eat(T::LBrace) || self.eat(T::Comma)) && !self.is(T::RBrace) {
            self.eat(T::Ident);
            let named = |state: State| State { name: format!("[{element}].{}", state.name), ..state };
            states.extend(self.state_block()?.into_iter().map(named));
            element += 1;
        }
        self.expect(T::RBrace).map(|()| states)
    }

    pub(super) fn assignments(&mut self) -> Parsed<Vec<Assignment>> {
        let mut assignments = Vec::new();
        self.expect(T::LBrace)?;
        while !self.eat(T::RBrace) {
            if !self.eat(T::Semi) {
                assignments.push(self.state_assignment()?);
            }
        }
        Ok(assignments)
    }

    pub(super) fn state(&self, Assignment { name, index, value }: &Assignment) -> State {
        State { name: self.spelling(*name..name + 1), index: *index, value: self.spelling(value.clone()) }
    }

    /// The text of some tokens, with a space only where one is needed or customary.
    pub(super) fn spelling(&self, range: Range<u32>) -> String {
        let (mut text, mut previous) = (String::new(), T::LParen);
        for token in &self.tokens[range.start as usize..range.end as usize] {
            let is_word = |kind| matches!(kind, T::Ident | T::Number | T::String);
            if previous == T::Comma || is_word(previous) && is_word(token.kind) {
                text.push(' ');
            }
            text += token.text(self.interner);
            previous = token.kind;
        }
        text
    }

    fn state_assignment(&mut self) -> Parsed<Assignment> {
        let name = self.at;
        self.word_token("a state")?;
        let index = match self.is(T::LBracket) {
            true => Some(self.subscript().and_then(|index| self.bounded_constant(index, "the index of a state"))?),
            false => None,
        };
        if !self.is(T::LParen) {
            self.expect(T::Eq)?;
        }
        let (start, mut first_end) = (self.at, None);
        while !matches!(self.token.kind, T::Semi | T::RBrace | T::Eof) {
            match self.token.kind {
                T::LParen | T::LBrace | T::LBracket => self.skip_group()?,
                _ => self.advance(),
            }
            first_end.get_or_insert(self.at);
        }
        let end = self.at;
        if start == end {
            return Err(self.unexpected("the state's value"));
        }
        let is_bracketed = match self.tokens[start as usize].kind {
            T::LParen => first_end == Some(end),
            kind => kind == T::Lt && self.tokens[end as usize - 1].kind == T::Gt,
        };
        Ok(Assignment { name, index, value: if is_bracketed { start + 1..end - 1 } else { start..end } })
    }
}
