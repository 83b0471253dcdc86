//! Parses and checks HLSL in one pass, from preprocessed tokens to the typed tree of [`tree`].
//!
//! There is no syntax tree. [`Checker::declare`] reads every declaration and skips function bodies; a body is read
//! when it is first needed, and a template again for each list of arguments. Nothing is declared at start-up.
//!
//! An error abandons its statement or declaration, and what failed to be declared is poisoned so that its uses report
//! nothing more. So the tree is complete exactly when no error has been reported.

#[macro_use]
mod parser;

mod annotation;
mod attribute;
pub mod builtin;
mod call;
mod constant;
mod convert;
mod declaration;
mod deduce;
mod deferred;
mod effect;
mod entry;
mod expression;
mod function;
mod global;
mod initialiser;
mod inline_spirv;
mod instance;
mod interface;
mod measure;
mod member;
mod object;
mod operator;
mod options;
mod overload;
mod path;
mod place;
mod predefined;
mod reach;
mod record;
mod scope;
mod specifier;
mod statement;
mod subobject;
mod switch;
mod tables;
mod template;
pub mod tree;
mod words;

use std::mem::take;

pub use effect::Compilation;
pub use options::Options;
use parser::{Context, Parser};
use prismc_abi::effect::Effect;
use prismc_abi::layout::Rule;
use prismc_abi::{Orientation, Types};
use prismc_base::{Diagnostics, Interner, Span, Symbol, Token, TokenKind};
use scope::ScopeKind;
use tables::Tables;
use tree::{FunctionId, Program};

/// Checks one translation unit at a time. It caches facts by symbol, so it must always be given the same interner.
#[derive(Default)]
pub struct Checker {
    pub types: Types,
    pub program: Program,
    tables: Tables,
}

/// A preprocessed translation unit. Every call after [`Checker::declare`] must be given the same one.
pub struct Unit<'a> {
    /// Ends with an `Eof` token.
    pub tokens: &'a [Token],
    /// Each `#pragma pack_matrix` in order, with the index of the first token that it governs.
    pub pack_matrix: &'a [(u32, Orientation)],
    pub options: &'a Options,
    pub interner: &'a mut Interner,
    pub diagnostics: &'a mut Diagnostics,
}

impl Checker {
    /// Forgets the last unit and records this one's declarations, skipping function bodies.
    pub fn declare(&mut self, unit: &mut Unit) {
        self.types.clear();
        self.program.clear();
        self.tables.reset(unit.interner.len());
        self.parse(unit, |parser| parser.translation_unit());
    }

    /// The defined function that `name` (`main`, `N::main`) denotes. Reports why there is none.
    pub fn find_entry(&mut self, unit: &mut Unit, name: &str) -> Option<FunctionId> {
        self.parse(unit, |parser| parser.find_entry_at(name, Span::NONE))
    }

    /// The defined functions that are neither methods nor templates, in order of declaration.
    pub fn global_functions(&self) -> impl Iterator<Item = FunctionId> {
        self.tables.callables.iter().filter_map(|(id, callable)| {
            (callable.body_at.is_some() && self.tables.scopes[callable.scope].kind == ScopeKind::Namespace)
                .then_some(id)
        })
    }

    /// Checks all that lowering `entry` needs, and makes its `uniform` parameters uniforms.
    pub fn check_reachable(&mut self, unit: &mut Unit, entry: FunctionId) {
        self.parse(unit, |parser| parser.check_reachable(entry));
    }

    /// The text of a unit that is nothing but string literals.
    pub fn string(&mut self, unit: &mut Unit) -> Option<Symbol> {
        self.parse(unit, |parser| {
            let text = parser.string_literal()?;
            if parser.is(TokenKind::Eof) { Ok(text) } else { Err(parser.unexpected("a string")) }
        })
        .ok()
    }

    pub fn has_techniques(&self) -> bool {
        self.tables.effect.has_techniques()
    }

    /// Reads the unit's effect syntax. Its constant buffers are laid out by `rule`.
    pub fn effect(&mut self, unit: &mut Unit, rule: Rule) -> (Effect, Vec<Compilation>) {
        self.parse(unit, |parser| parser.effect(rule))
    }

    /// Checks all that lowering one shader of a pass needs, and gives its `uniform` parameters their arguments.
    pub fn check_compilation(&mut self, unit: &mut Unit, compilation: Compilation) {
        self.parse(unit, |parser| {
            if parser.bind_compile_arguments(compilation).is_ok() {
                parser.check_reachable(compilation.function);
            }
        });
    }

    /// Checks the body of every function whose name's span is selected.
    pub fn check_bodies(&mut self, unit: &mut Unit, selected: &dyn Fn(Span) -> bool) {
        self.parse(unit, |parser| parser.check_bodies(selected));
    }

    /// The parser holds the tables by value, which saves an indirection on every use of them.
    fn parse<R>(&mut self, unit: &mut Unit, run: impl FnOnce(&mut Parser) -> R) -> R {
        let mut parser = Parser {
            tokens: unit.tokens,
            at: 0,
            token: unit.tokens[0],
            pack_matrix: unit.pack_matrix,
            options: *unit.options,
            interner: unit.interner,
            diagnostics: unit.diagnostics,
            types: take(&mut self.types),
            program: take(&mut self.program),
            tables: take(&mut self.tables),
            context: Context::default(),
            depth: 0,
            hard_errors: 0,
            last_path: None,
        };
        let result = run(&mut parser);
        (self.types, self.program, self.tables) = (parser.types, parser.program, parser.tables);
        result
    }
}
