//! Statements, and whether control can reach the end of each.

use prismc_abi::arithmetic::UnaryOp;
use prismc_abi::{Scalar, TypeId};
use prismc_base::{List, Span, TokenKind as T, kw};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::attribute::{Attribute, Attributes, Subject};
use crate::declaration::Head;
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, Name};
use crate::specifier::Modifiers;
use crate::tree::{BranchHint, Case, ExprId, ExprKind, LoopHint, Stmt, StmtId, StmtKind, Storage, VariableId};

/// What is known of control flow at the cursor.
#[derive(Clone, Copy, Default)]
pub(crate) struct Flow {
    /// Control cannot be here.
    pub is_dead: bool,
    /// A statement was skipped after an error, so nothing is known.
    pub is_damaged: bool,
    in_loop: bool,
    in_switch: bool,
    /// Whether the innermost loop or switch has a live `break`, and the innermost loop a live `continue`.
    breaks: bool,
    continues: bool,
}

/// The test of an `if` or a loop.
#[derive(Clone, Copy)]
struct Condition {
    /// In `if (int x = f())`.
    declaration: Option<StmtId>,
    value: ExprId,
}

impl Parser<'_> {
    /// Reads `{`, statements and `}` into the current block.
    pub fn braced_statements(&mut self) -> Parsed<StmtId> {
        let (start, first) = (self.token.span(), self.tables.open_statements.len());
        self.advance();
        while !matches!(self.token.kind, T::RBrace | T::Eof) {
            self.recovering(Self::statement);
        }
        let list = self.close_statements(first);
        self.expect(T::RBrace)?;
        Ok(self.new_statement(StmtKind::Block(list), start))
    }

    pub fn local_variable(&mut self, head: &Head, name: Name) -> Parsed<VariableId> {
        use Modifiers as M;
        self.allow_modifiers(
            &head.specifiers,
            M::CONST | M::STATIC | M::VOLATILE | M::GLOBALLYCOHERENT,
            "a local variable",
        );
        self.allow_attributes(&head.attributes, Subject::Local);
        let storage = if head.specifiers.has(M::STATIC) { Storage::StaticLocal } else { Storage::Local };
        let mut variable = self.new_variable(head, name, storage)?;
        if self.is_description(variable.ty) {
            bail!(self, "string", name.span, "a `{}` can be declared only in the global scope", self.show(variable.ty));
        }
        self.semantics(&mut variable.qualifiers)?;
        // The variable is in scope in its own initialiser.
        let id = self.program.variables.push(variable.clone());
        self.declare(name, Entity::Variable(id));
        let initialised = self.optional_initialiser(&mut variable).and_then(|()| self.require_length(&variable));
        if initialised.is_err() && (variable.is_const || self.types.as_array(variable.ty).is_some()) {
            variable.ty = TypeId::ERROR;
        }
        self.program.variables[id] = variable;
        self.emit(StmtKind::Declare(id), name.span);
        initialised.map(|()| id)
    }

    #[inline]
    fn new_statement(&mut self, kind: StmtKind, start: Span) -> StmtId {
        let span = self.span_from(start);
        self.program.stmts.push(Stmt { kind, span })
    }

    #[inline]
    fn emit(&mut self, kind: StmtKind, start: Span) {
        let id = self.new_statement(kind, start);
        self.tables.open_statements.push(id);
    }

    fn close_statements(&mut self, first: usize) -> List<StmtId> {
        self.program.stmt_lists.add(self.tables.open_statements.drain(first..))
    }

    fn block_of(&mut self, statements: impl IntoIterator<Item = StmtId>, start: Span) -> StmtId {
        let list = self.program.stmt_lists.add(statements);
        self.new_statement(StmtKind::Block(list), start)
    }

    /// Appends what one statement comes to, which may be nothing or several declarations.
    fn statement(&mut self) -> Parsed<()> {
        let attributes = self.attributes()?;
        let start = self.token.span();
        match self.token.symbol {
            kw::IF => return self.nested(|parser| parser.in_block(|parser| parser.if_statement(&attributes))),
            kw::FOR | kw::WHILE | kw::DO => return self.nested(|parser| parser.loop_statement(&attributes)),
            kw::SWITCH => return self.nested(|parser| parser.in_block(|parser| parser.switch(&attributes))),
            kw::RETURN => self.return_statement()?,
            kw::BREAK | kw::CONTINUE => self.jump()?,
            kw::DISCARD => {
                self.advance();
                self.emit(StmtKind::Discard, start);
            }
            kw::CASE | kw::DEFAULT => bail!(self, "switch", start, "this label is not directly inside a `switch`"),
            kw::USING => return self.using(),
            kw::C_STATIC_ASSERT => return self.static_assertion(),
            kw::STATIC_ASSERT if self.is_static_assertion() => return self.static_assertion(),
            kw::EMPTY if self.is(T::Semi) => {}
            kw::EMPTY if self.is(T::LBrace) => {
                let block = self.nested(|parser| parser.in_block(Self::braced_statements))?;
                self.tables.open_statements.push(block);
                return Ok(());
            }
            _ => {
                if self.at_local_declaration()? {
                    return self.simple_declaration(attributes);
                }
                let expr = self.expression()?;
                self.emit(StmtKind::Expr(expr), start);
            }
        }
        self.allow_attributes(&attributes, Subject::OtherStatement);
        self.expect(T::Semi)
    }

    /// Two names in a row can only be a declaration, even when the first is not a known type.
    #[inline]
    fn at_local_declaration(&mut self) -> Parsed<bool> {
        if !self.is(T::Ident) {
            return self.at_declaration();
        }
        match self.peek(1).kind {
            T::Ident => Ok(self.token.symbol != kw::SIZEOF && self.token.symbol != kw::ELSE),
            T::Lt | T::ColonColon | T::LBrace | T::Semi | T::Star | T::Amp => self.at_declaration(),
            _ => Ok(self.token.symbol == kw::GNU_DECLTYPE),
        }
    }

    /// The body of an `if` or a loop.
    fn substatement(&mut self, has_own_block: bool) -> Parsed<StmtId> {
        let (start, first) = (self.token.span(), self.tables.open_statements.len());
        match (self.token.kind, has_own_block) {
            (T::LBrace, true) => return self.in_block(Self::braced_statements),
            (T::LBrace, false) => return self.braced_statements(),
            (T::RBrace | T::Eof, _) => return Err(self.unexpected("a statement")),
            _ => self.in_block(|parser| parser.recovering(Self::statement)),
        }
        if let [only] = self.tables.open_statements[first..] {
            self.tables.open_statements.pop();
            return Ok(only);
        }
        let list = self.close_statements(first);
        Ok(self.new_statement(StmtKind::Block(list), start))
    }

    /// Runs `parse` between parentheses. After an error it skips them, so that the body is still checked.
    fn header<R>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<R>) -> Parsed<Option<R>> {
        let open = self.at;
        self.expect(T::LParen)?;
        if let Ok(result) = parse(self)
            && self.expect(T::RParen).is_ok()
        {
            return Ok(Some(result));
        }
        self.context.flow.is_damaged = true;
        let failed_at = self.at;
        self.seek(open);
        let is_closed = self.attempt(Self::skip_group).is_some();
        if !is_closed {
            self.seek(failed_at);
            return Err(Reported);
        }
        Ok(None)
    }

    fn tested_value(&mut self) -> Parsed<Condition> {
        if !self.at_local_declaration()? {
            return Ok(Condition { declaration: None, value: self.expression()? });
        }
        let head = Head { attributes: Attributes::new(), specifiers: self.specifiers()? };
        let name = self.declared_name()?;
        if !self.is(T::Eq) {
            return Err(self.unexpected("`=`"));
        }
        let id = self.local_variable(&head, name)?;
        Ok(Condition { declaration: self.tables.open_statements.pop(), value: self.variable(id, name.span)? })
    }

    fn condition(&mut self) -> Parsed<Condition> {
        let condition = self.tested_value()?;
        Ok(Condition { value: self.scalar_condition(condition.value)?, ..condition })
    }

    fn parenthesised_condition(&mut self) -> Parsed<Condition> {
        let condition = self.header(Self::condition)?;
        Ok(condition.unwrap_or_else(|| Condition {
            declaration: None,
            value: self.add(ExprKind::Error, TypeId::BOOL, Span::NONE),
        }))
    }

    fn branch_hint(&mut self, attributes: &Attributes) -> BranchHint {
        self.allow_attributes(attributes, Subject::Branch);
        let mut hints = attributes.iter().filter_map(|&(attribute, span)| match attribute {
            Attribute::Branch(hint) => Some((hint, span)),
            _ => None,
        });
        let Some((first, _)) = hints.next() else { return BranchHint::None };
        if let Some((_, span)) = hints.find(|&(hint, _)| hint != first) {
            report!(self, "attribute", span, "`branch` and `flatten` contradict each other");
        }
        first
    }

    fn if_statement(&mut self, attributes: &Attributes) -> Parsed<()> {
        let mut arms = SmallVec::<[(Condition, StmtId, BranchHint, Span); 4]>::new();
        let mut hint = self.branch_hint(attributes);
        let mut all_arms_leave = true;
        let mut otherwise = loop {
            let (start, was_dead) = (self.token.span(), self.context.flow.is_dead);
            self.advance();
            let condition = self.parenthesised_condition()?;
            let known = self.known(condition.value);
            self.context.flow.is_dead = was_dead || known == Some(0);
            arms.push((condition, self.substatement(true)?, hint, start));
            all_arms_leave &= self.context.flow.is_dead;
            self.context.flow.is_dead = was_dead || known == Some(1);
            if !self.eat_word(kw::ELSE) {
                break None;
            }
            let after_else = self.cursor();
            let attributes = self.attributes()?;
            if self.token.symbol != kw::IF {
                self.rewind(after_else);
                break Some(self.substatement(true)?);
            }
            hint = self.branch_hint(&attributes);
        };
        self.context.flow.is_dead &= all_arms_leave;
        for (Condition { declaration, value }, then, hint, start) in arms.into_iter().rev() {
            let test = self.new_statement(StmtKind::If { condition: value, then, otherwise, hint }, start);
            otherwise = Some(declaration.map_or(test, |declaration| self.block_of([declaration, test], start)));
        }
        self.tables.open_statements.extend(otherwise);
        Ok(())
    }

    fn loop_hint(&mut self, attributes: &Attributes) -> LoopHint {
        self.allow_attributes(attributes, Subject::Loop);
        let mut chosen = LoopHint::None;
        for &(attribute, span) in attributes {
            let Attribute::Loop(hint @ (LoopHint::Loop | LoopHint::Unroll(_))) = attribute else { continue };
            if chosen != LoopHint::None && (chosen == LoopHint::Loop) != (hint == LoopHint::Loop) {
                report!(self, "attribute", span, "`loop` and `unroll` contradict each other");
            }
            chosen = hint;
        }
        chosen
    }

    fn loop_statement(&mut self, attributes: &Attributes) -> Parsed<()> {
        let (keyword, hint, outer) = (self.token, self.loop_hint(attributes), self.context.flow);
        self.advance();
        self.context.flow = Flow { in_loop: true, breaks: false, continues: false, ..outer };
        let result = match keyword.symbol {
            kw::DO => self.do_loop(keyword.span(), hint),
            kw::FOR if self.options.year < 2021 => self.for_loop(keyword.span(), hint),
            kw::FOR => self.in_block(|parser| parser.for_loop(keyword.span(), hint)),
            _ => self.in_block(|parser| {
                let condition = parser.parenthesised_condition()?;
                parser.loop_body(Some(condition), None, keyword.span(), hint)
            }),
        };
        let Flow { is_dead, breaks, is_damaged, .. } = self.context.flow;
        self.context.flow = Flow { is_dead: is_dead && !breaks, is_damaged, ..outer };
        result
    }

    fn for_loop(&mut self, start: Span, hint: LoopHint) -> Parsed<()> {
        let clauses = self.header(|parser| {
            if parser.at_local_declaration()? {
                parser.context.leaks_locals = parser.options.year < 2021;
                let declared = parser.simple_declaration(Attributes::new());
                parser.context.leaks_locals = false;
                declared?;
            } else if !parser.eat(T::Semi) {
                let first = parser.expression()?;
                parser.emit(StmtKind::Expr(first), parser.span_of(first));
                parser.expect(T::Semi)?;
            }
            let condition = if parser.is(T::Semi) { None } else { Some(parser.condition()?) };
            parser.expect(T::Semi)?;
            Ok((condition, if parser.is(T::RParen) { None } else { Some(parser.expression()?) }))
        })?;
        let (condition, step) = clauses.unwrap_or_default();
        self.loop_body(condition, step, start, hint)
    }

    fn loop_body(
        &mut self,
        condition: Option<Condition>,
        step: Option<ExprId>,
        start: Span,
        hint: LoopHint,
    ) -> Parsed<()> {
        let was_dead = self.context.flow.is_dead;
        let is_endless = condition.is_none_or(|condition| self.known(condition.value) == Some(1));
        let mut body = self.substatement(self.options.year < 2021)?;
        self.context.flow.is_dead = was_dead || is_endless;
        let mut test = condition.map(|condition| condition.value);
        if let Some(Condition { declaration: Some(declaration), value }) = condition {
            let condition = self.add(ExprKind::Unary(UnaryOp::Not, value), TypeId::BOOL, start);
            let then = self.new_statement(StmtKind::Break, start);
            let exit =
                self.new_statement(StmtKind::If { condition, then, otherwise: None, hint: BranchHint::None }, start);
            (body, test) = (self.block_of([declaration, exit, body], start), None);
        }
        self.emit(StmtKind::Loop { condition: test, step, body, tests_first: true, hint }, start);
        Ok(())
    }

    fn do_loop(&mut self, start: Span, hint: LoopHint) -> Parsed<()> {
        let body = self.substatement(true)?;
        if !self.eat_word(kw::WHILE) {
            return Err(self.unexpected("`while`"));
        }
        self.expect(T::LParen)?;
        let condition = self.expression()?;
        let condition = self.scalar_condition(condition)?;
        self.expect(T::RParen)?;
        let is_endless = self.known(condition) == Some(1);
        let flow = &mut self.context.flow;
        flow.is_dead = flow.is_dead && !flow.continues || is_endless;
        self.emit(StmtKind::Loop { condition: Some(condition), step: None, body, tests_first: false, hint }, start);
        self.expect(T::Semi)
    }

    fn switch(&mut self, attributes: &Attributes) -> Parsed<()> {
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

        self.context.flow = Flow { in_switch: true, breaks: false, is_dead: true, ..outer };
        let cases = self.cases(scalar, outer.is_dead);
        let flow = self.context.flow;
        self.context.flow = Flow { in_switch: outer.in_switch, breaks: outer.breaks, ..flow };
        let cases = cases?;
        // The labels of a switch on an enum are taken to cover it.
        let is_total = !ty.is_numeric() || cases.iter().any(|case| case.label.is_none());
        self.context.flow.is_dead = outer.is_dead || flow.is_dead && !flow.breaks && is_total;
        let cases = self.program.cases.add(cases);
        self.emit(StmtKind::Switch { selector, cases, hint }, start);
        Ok(())
    }

    fn cases(&mut self, scalar: Scalar, is_dead: bool) -> Parsed<SmallVec<[Case; 8]>> {
        let is_braced = self.eat(T::LBrace);
        let at_label = |parser: &Self| matches!(parser.token.symbol, kw::CASE | kw::DEFAULT);
        let read_statements = |parser: &mut Self| {
            while !at_label(parser) && !matches!(parser.token.kind, T::RBrace | T::Eof) {
                parser.recovering(Self::statement);
                if !is_braced {
                    return true;
                }
            }
            false
        };
        let first = self.tables.open_statements.len();
        let mut is_done = read_statements(self);
        self.keep_only_declarations(first);
        let (mut cases, mut seen) = (SmallVec::new(), FxHashMap::default());
        while !is_done && at_label(self) {
            let start = self.token.span();
            let label = self.label(scalar)?;
            if let Some(earlier) = seen.insert(label, start) {
                report!(self, "switch", self.span_from(start), "this label is repeated")
                    .label(earlier, "first used here");
            }
            self.context.flow.is_dead = is_dead;
            let first = self.tables.open_statements.len();
            is_done = read_statements(self);
            cases.push(Case { label, body: self.close_statements(first) });
        }
        if is_braced {
            self.expect(T::RBrace)?;
        }
        Ok(cases)
    }

    /// What comes before a switch's first label never runs, but its variables exist.
    fn keep_only_declarations(&mut self, first: usize) {
        for id in self.tables.open_statements.split_off(first) {
            if let StmtKind::Declare(variable) = self.program.stmts[id].kind {
                let variable = &mut self.program.variables[variable];
                variable.initialiser = variable.initialiser.filter(|_| variable.is_const);
                self.tables.open_statements.push(id);
            }
        }
    }

    fn label(&mut self, scalar: Scalar) -> Parsed<Option<u64>> {
        let is_default = self.token.symbol == kw::DEFAULT;
        self.advance();
        let label = if is_default {
            None
        } else {
            let value = self.conditional()?;
            Some(prismc_abi::arithmetic::from_integer(scalar, self.integer_constant(value, "a `case` label")?))
        };
        self.expect(T::Colon).map(|()| label)
    }

    fn jump(&mut self) -> Parsed<()> {
        let (keyword, flow) = (self.token, &mut self.context.flow);
        let kind = match keyword.symbol {
            kw::BREAK if flow.in_loop || flow.in_switch => {
                flow.breaks |= !flow.is_dead;
                StmtKind::Break
            }
            kw::CONTINUE if flow.in_loop => {
                flow.continues |= !flow.is_dead;
                StmtKind::Continue
            }
            kw::BREAK => bail!(self, "jump", keyword.span(), "`break` is not inside a loop or a `switch`"),
            _ => bail!(self, "jump", keyword.span(), "`continue` is not inside a loop"),
        };
        flow.is_dead = true;
        self.advance();
        self.emit(kind, keyword.span());
        Ok(())
    }

    fn return_statement(&mut self) -> Parsed<()> {
        let start = self.token.span();
        let result = self.program.functions[self.context.function.expect("statements are in functions")].result;
        self.advance();
        let value = if self.is(T::Semi) { None } else { Some(self.expression()?) };
        let value = match value {
            None if matches!(result, TypeId::VOID | TypeId::ERROR) => None,
            None => bail!(self, "return", start, "this function must return a `{}`", self.show(result)),
            Some(value) if result == TypeId::VOID && self.type_of(value) != TypeId::VOID => {
                bail!(self, "return", self.span_of(value), "a `void` function returns no value")
            }
            Some(value) => Some(self.convert(value, result)?),
        };
        self.context.flow.is_dead = true;
        self.emit(StmtKind::Return(value), start);
        Ok(())
    }
}
