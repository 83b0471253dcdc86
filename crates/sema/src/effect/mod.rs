//! Effects. The declaration pass only notes where their syntax stands; it is read when a caller asks for it.

mod legacy;
mod pass;
mod state;
mod words;

use prismc_abi::effect::{Effect, Parameter};
use prismc_abi::layout::{Layouts, Rule};
use prismc_abi::{Declarations, ResourceId, Stage};
use prismc_base::{Span, Symbol, TokenKind as T};
use rustc_hash::FxHashMap;

pub(crate) use words::{CASELESS, classify};

use crate::parser::{Parsed, Parser};
use crate::scope::ScopeId;
use crate::tree::{FunctionId, Storage, VariableId};

/// One `compile` of a pass, in the order of [`Effect`]'s shaders.
#[derive(Clone, Copy, Debug)]
pub struct Compilation {
    pub function: FunctionId,
    pub stage: Stage,
    /// The token that opens its arguments.
    arguments: u32,
}

/// Where the effect syntax of a unit stands, by token.
#[derive(Default)]
pub(crate) struct Sites {
    /// Each technique or group.
    techniques: Vec<u32>,
    parameters: Vec<Site>,
    /// Whether the unit calls `tex2D` or one of its kin; found when a sampler first needs to know.
    samples_by_function: Option<bool>,
    /// The resource that stands for each untyped `texture`.
    textures: FxHashMap<Symbol, ResourceId>,
}

/// A global that the host provides, or an object that only the effect has.
#[derive(Clone, Copy)]
struct Site {
    /// The token of its name.
    name: u32,
    variable: Option<VariableId>,
    /// The token of an object's type.
    ty: u32,
}

impl Sites {
    pub fn clear(&mut self) {
        self.techniques.clear();
        self.parameters.clear();
        self.samples_by_function = None;
        if !self.textures.is_empty() {
            self.textures.clear();
        }
    }

    pub fn has_techniques(&self) -> bool {
        !self.techniques.is_empty()
    }
}

impl Parser<'_> {
    /// Notes a uniform or a resource whose name is the token `name`.
    #[inline]
    pub fn note_parameter(&mut self, name: u32, variable: VariableId) {
        if self.options.legacy {
            self.tables.effect.parameters.push(Site { name, variable: Some(variable), ty: name });
        }
    }

    /// Skips `{ Filter = ...; }` or `= sampler_state { ... }` after a global, and returns where its braces start.
    #[inline]
    pub fn skip_state_block(&mut self) -> Parsed<Option<u32>> {
        if self.is(T::Eq) && self.peek(2).kind == T::LBrace && self.is_word(self.peek(1).symbol, "sampler_state") {
            self.seek(self.at + 2);
        }
        // An array's list of blocks.
        if self.is(T::Eq)
            && self.peek(1).kind == T::LBrace
            && self.peek(3).kind == T::LBrace
            && self.is_word(self.peek(2).symbol, "sampler_state")
        {
            self.advance();
        }
        if !self.is(T::LBrace) {
            return Ok(None);
        }
        let at = self.at;
        self.ignore_effect(self.token.span(), "state blocks are");
        self.skip_group().map(|()| Some(at))
    }

    pub fn skip_technique(&mut self) -> Parsed<()> {
        self.tables.effect.techniques.push(self.at);
        self.ignore_effect(self.token.span(), "techniques are");
        self.advance();
        self.eat(T::Ident);
        if self.is(T::Lt) {
            self.skip_effect_annotations()?;
        }
        if self.is(T::LBrace) { self.skip_group() } else { Err(self.unexpected("`{`")) }
    }

    /// Skips the rest of the declaration of effect objects, whose type has just been read.
    pub fn skip_effect_objects(&mut self, span: Span) -> Parsed<()> {
        self.ignore_effect(span, "objects are");
        let (ty, mut is_at_name) = (self.at - 1, true);
        loop {
            if std::mem::take(&mut is_at_name) && self.is(T::Ident) && self.context.function.is_none() {
                self.tables.effect.parameters.push(Site { name: self.at, variable: None, ty });
            }
            match self.token.kind {
                T::Lt => self.skip_effect_annotations()?,
                T::LBrace | T::LParen | T::LBracket => self.skip_group()?,
                T::Semi | T::RBrace | T::Eof => return self.expect(T::Semi),
                kind => {
                    is_at_name = kind == T::Comma;
                    self.advance();
                }
            }
        }
    }

    /// `< type name = value; ... >`
    pub fn skip_effect_annotations(&mut self) -> Parsed<()> {
        let start = self.token.span();
        self.advance();
        while !self.eat_closing_angle() {
            while !self.eat(T::Semi) {
                if self.is(T::Eof) {
                    bail!(self, "syntax", start, "this `<` is never closed");
                }
                self.advance();
            }
        }
        self.ignore_effect(start, "annotations are");
        Ok(())
    }

    /// Reads all that was skipped. Constant buffers are laid out by `rule`.
    pub fn effect(&mut self, rule: Rule) -> (Effect, Vec<Compilation>) {
        let (mut effect, mut compilations, mut layouts) = (Effect::default(), Vec::new(), Layouts::default());
        layouts.reset(Declarations { types: &self.types, symbols: self.interner, resources: &self.program.resources });
        for site in self.tables.effect.parameters.clone() {
            let parameter =
                self.elsewhere(ScopeId::GLOBAL, site.name, |parser| parser.parameter_at(site, &mut layouts, rule));
            effect.parameters.extend(parameter.ok());
        }
        for at in self.tables.effect.techniques.clone() {
            let techniques = &mut effect.techniques;
            let _reported = self.elsewhere(ScopeId::GLOBAL, at, |parser| {
                parser.technique_or_group(None, techniques, &mut compilations)
            });
        }
        (effect, compilations)
    }

    /// Effect keywords ignore case.
    fn is_word(&self, word: Symbol, keyword: &str) -> bool {
        self.text(word).eq_ignore_ascii_case(keyword)
    }

    fn ignore_effect(&mut self, span: Span, what: &str) {
        if !self.options.fxc && !self.options.legacy {
            warn!(self, "effect-syntax", span, "effect {what} ignored");
        }
    }

    /// Reads on from the parameter's name.
    fn parameter_at(&mut self, site: Site, layouts: &mut Layouts, rule: Rule) -> Parsed<Parameter> {
        let mut parameter = Parameter { name: self.text(self.token.symbol).to_owned(), ..Parameter::default() };
        self.advance();
        let sizes = self.at;
        while self.is(T::LBracket) {
            self.skip_group()?;
        }
        parameter.ty = self.spelling(site.ty..site.ty + 1) + &self.spelling(sizes..self.at);
        while self.eat(T::Colon) {
            let word = self.word_token("a semantic")?;
            match self.is(T::LParen) {
                true => self.skip_group()?,
                false => parameter.semantic = Some(self.text(word.symbol).to_owned()),
            }
        }
        parameter.annotations = self.effect_annotations()?;
        if let Some(block) = self.skip_state_block()? {
            self.seek(block);
            parameter.states = self.state_block()?;
        }
        if let Some(variable) = site.variable {
            self.describe_variable(variable, &mut parameter, layouts, rule);
        }
        Ok(parameter)
    }

    fn describe_variable(&mut self, mut id: VariableId, parameter: &mut Parameter, layouts: &mut Layouts, rule: Rule) {
        // A uniform that may be assigned is a static, declared just after the uniform that it copies.
        if self.program.variables[id].storage == Storage::Static && !self.program.variables[id].is_const {
            id.0 -= 1;
        }
        let variable = self.program.variables[id].clone();
        parameter.ty = self.show(variable.ty);
        match variable.storage {
            Storage::Uniform { block, field } => {
                let buffer = &self.program.resources[block];
                let contents = self.contents_type(buffer.ty).expect("a block is a buffer of a struct");
                let offset = layouts.offsets(&self.types, contents, rule)[field as usize];
                parameter.place = Some((self.text(buffer.name).to_owned(), offset));
                parameter.default = variable.initialiser.and_then(|value| self.effect_value(value));
            }
            Storage::Resource(resource) => {
                let texture = self.program.resources[resource].texture;
                parameter.texture = texture.map(|texture| self.text(self.program.resources[texture].name).to_owned());
            }
            _ => {}
        }
    }
}
