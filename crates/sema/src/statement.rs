//! Statements, and whether control can reach the end of each.

use prismc_abi::TypeId;
use prismc_abi::arithmetic::UnaryOp;
use prismc_base::{List, Span, TokenKind as T, kw};
use smallvec::SmallVec;

use crate::attribute::{Attribute, Attributes, Subject};
use crate::declaration::Head;
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, Name};
use crate::specifier::Modifiers;
use crate::tree::{BranchHint, ExprId, ExprKind, LoopHint, Stmt, StmtId, StmtKind, Storage, Variable, VariableId};

/// What is known of control flow at the cursor.
#[derive(Clone, Copy, Default)]
pub(crate) struct Flow {
    /// Control cannot be here.
    pub is_dead: bool,
    /// A statement was skipped after an error, so nothing is known.
    pub is_damaged: bool,
    pub in_loop: bool,
    pub in_switch: bool,
    /// Only plain blocks lie between here and the innermost switch.
    pub takes_labels: bool,
    /// Whether the innermost loop or switch has a live `break`, and the innermost loop a live `continue`.
    pub breaks: bool,
    pub continues: bool,
    /// Whether the innermost switch cannot be reached.
    pub is_switch_dead: bool,
}

/// The test of an `if` or a loop.
#[derive(Clone, Copy)]
pub(crate) struct Condition {
    /// In `if (int x = f())`.
    pub declaration: Option<StmtId>,
    pub value: ExprId,
}

impl Parser<'_> {
    /// Reads `{`, statements and `}` into the current block.
    pub fn braced_statements(&mut self) -> Parsed<StmtId> {
        let (start, first) = (self.token.span(), self.tables.open_statements.len());
        self.open_block()?;
        let list = self.close_statements(first);
        Ok(self.new_statement(StmtKind::Block(list), start))
    }

    /// Reads `{`, statements and `}`, and leaves the statements open.
    pub fn open_block(&mut self) -> Parsed<()> {
        self.advance();
        while !matches!(self.token.kind, T::RBrace | T::Eof) {
            self.recovering(Self::statement);
        }
        self.expect(T::RBrace)
    }

    /// A block with a `case` label in it is spliced into its switch.
    fn inner_block(&mut self) -> Parsed<()> {
        let (start, first, labels) =
            (self.token.span(), self.tables.open_statements.len(), self.tables.open_labels.len());
        self.open_block()?;
        if self.tables.open_labels.len() == labels {
            let list = self.close_statements(first);
            self.emit(StmtKind::Block(list), start);
        }
        Ok(())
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

    /// Declares a variable with no name before the current statement.
    pub fn hidden_local(&mut self, ty: TypeId, span: Span) -> VariableId {
        let id = self.program.variables.push(Variable::new(kw::EMPTY, span, ty, Storage::Local));
        self.emit(StmtKind::Declare(id), span);
        id
    }

    #[inline]
    fn new_statement(&mut self, kind: StmtKind, start: Span) -> StmtId {
        let span = self.span_from(start);
        self.program.stmts.push(Stmt { kind, span })
    }

    #[inline]
    pub fn emit(&mut self, kind: StmtKind, start: Span) {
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
    pub fn statement(&mut self) -> Parsed<()> {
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
            kw::CASE | kw::DEFAULT => return self.label(),
            kw::USING => return self.using(),
            kw::C_STATIC_ASSERT => return self.static_assertion(),
            kw::STATIC_ASSERT if self.is_static_assertion() => return self.static_assertion(),
            kw::EMPTY if self.is(T::Semi) => {}
            kw::EMPTY if self.is(T::LBrace) => return self.nested(|parser| parser.in_block(Self::inner_block)),
            _ => {
                if self.at_local_declaration()? {
                    return self.simple_declaration(attributes);
                }
                let expr = self.expression()?;
                self.emit(StmtKind::Expr(expr), start);
            }
        }
        self.allow_attributes(&attributes, Subject::OtherStatement);
        self.statement_requirements(&attributes);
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
        let takes_labels = std::mem::take(&mut self.context.flow.takes_labels);
        let body = self.labelless_substatement(has_own_block);
        self.context.flow.takes_labels = takes_labels;
        body
    }

    fn labelless_substatement(&mut self, has_own_block: bool) -> Parsed<StmtId> {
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
    pub fn header<R>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<R>) -> Parsed<Option<R>> {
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

    pub fn tested_value(&mut self) -> Parsed<Condition> {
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

    pub fn branch_hint(&mut self, attributes: &Attributes) -> BranchHint {
        self.allow_attributes(attributes, Subject::Branch);
        let mut hints = attributes.iter().filter_map(|&(attribute, span)| match attribute {
            Attribute::Branch(hint) if hint != BranchHint::None => Some((hint, span)),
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
