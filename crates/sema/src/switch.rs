//! `switch` and its labels.

use prismc_abi::arithmetic::from_integer;
use prismc_abi::{Scalar, TypeId};
use prismc_base::{List, Span, TokenKind as T, kw};

use crate::attribute::Attributes;
use crate::parser::{Parsed, Parser, Reported};
use crate::statement::{Condition, Flow};
use crate::tree::{Case, StmtKind};

#[derive(Clone, Copy)]
pub(crate) struct Label {
    /// `None` for `default`.
    value: Option<i128>,
    span: Span,
    /// Where its statements start on the stack of open ones.
    first: usize,
}

impl Parser<'_> {
    pub fn switch(&mut self, attributes: &Attributes) -> Parsed<()> {
        let (start, hint, outer) = (self.token.span(), self.branch_hint(attributes), self.context.flow);
        self.advance();
        let Some(Condition { declaration, value }) = self.header(Self::tested_value)? else { return Err(Reported) };
        self.tables.open_statements.extend(declaration);
        let ty = self.type_of(value);
        let Some(numeric) = self.types.underlying(ty).filter(|numeric| numeric.shape.components() == 1) else {
            bail!(self, "switch", self.span_of(value), "a `switch` selects on an integer, not `{}`", self.show(ty));
        };
        let scalar = if numeric.scalar.is_integer() { numeric.scalar.full_precision() } else { Scalar::I32 };
        let selector = self.converted(value, TypeId::of_scalar(scalar));

        let (first, first_label) = (self.tables.open_statements.len(), self.tables.open_labels.len());
        let is_switch_dead = outer.is_dead;
        self.context.flow =
            Flow { in_switch: true, takes_labels: true, breaks: false, is_dead: true, is_switch_dead, ..outer };
        let body = self.switch_body();
        let Flow { is_dead, is_damaged, breaks, continues, .. } = self.context.flow;
        // The labels of a switch on an enum are taken to cover it.
        let is_total =
            !ty.is_numeric() || self.tables.open_labels[first_label..].iter().any(|label| label.value.is_none());
        self.context.flow =
            Flow { is_dead: outer.is_dead || is_dead && !breaks && is_total, is_damaged, continues, ..outer };

        let cases = self.close_cases(first_label, scalar);
        self.keep_only_declarations(first);
        self.emit(StmtKind::Switch { selector, cases, hint }, start);
        body
    }

    pub fn label(&mut self) -> Parsed<()> {
        let keyword = self.token;
        if !self.context.flow.takes_labels {
            bail!(self, "switch", keyword.span(), "this label is not directly inside a `switch`");
        }
        self.advance();
        self.context.flow.is_dead = self.context.flow.is_switch_dead;
        let value = match keyword.symbol {
            kw::CASE => Some(self.conditional().and_then(|value| self.integer_constant(value, "a `case` label"))?),
            _ => None,
        };
        let label = Label { value, span: self.span_from(keyword.span()), first: self.tables.open_statements.len() };
        self.tables.open_labels.push(label);
        self.expect(T::Colon)
    }

    fn switch_body(&mut self) -> Parsed<()> {
        if self.is(T::LBrace) {
            return self.open_block();
        }
        while matches!(self.token.symbol, kw::CASE | kw::DEFAULT) {
            self.label()?;
        }
        self.statement()
    }

    fn close_cases(&mut self, first_label: usize, scalar: Scalar) -> List<Case> {
        let (tables, program) = (&mut self.tables, &mut self.program);
        let constant = |label: &Label| label.value.map(|value| from_integer(scalar, value));
        let labels = &mut tables.open_labels[first_label..];
        let ends = labels.iter().skip(1).map(|label| label.first).chain([tables.open_statements.len()]);
        let cases = program.cases.add(labels.iter().zip(ends).map(|(label, end)| Case {
            label: constant(label),
            body: program.stmt_lists.add(tables.open_statements[label.first..end].iter().copied()),
        }));
        tables.open_statements.truncate(labels.first().map_or(usize::MAX, |label| label.first));

        labels.sort_by_key(constant);
        let repeated = labels
            .windows(2)
            .find(|pair| constant(&pair[0]) == constant(&pair[1]))
            .map(|pair| (pair[0].span, pair[1].span));
        tables.open_labels.truncate(first_label);
        if let Some((earlier, later)) = repeated {
            report!(self, "switch", later, "this label is repeated").label(earlier, "first used here");
        }
        cases
    }

    /// What comes before the first label never runs, but its variables exist.
    fn keep_only_declarations(&mut self, first: usize) {
        let skipped: Vec<_> = self.tables.open_statements.drain(first..).collect();
        for id in skipped {
            if let StmtKind::Declare(variable) = self.program.stmts[id].kind {
                let variable = &mut self.program.variables[variable];
                variable.initialiser = variable.initialiser.filter(|_| variable.is_const);
                self.tables.open_statements.push(id);
            }
        }
    }
}
