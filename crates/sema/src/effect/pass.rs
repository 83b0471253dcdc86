//! Techniques, passes and the shaders that they set.

use prismc_abi::Stage;
use prismc_abi::effect::{Pass, PassShader, Technique};
use prismc_base::{Span, TokenKind as T};

use super::state::Assignment;
use super::{Compilation, Site};
use crate::annotation::profile_stage;
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Entity, ScopeId, Wanted};
use crate::tree::{Role, Storage, VariableId};
use crate::words::Word;

/// The states that set a shader, each with or without `Set` before it, in pipeline order.
const SHADER_STATES: [(&str, Stage); 6] = [
    ("VertexShader", Stage::Vertex),
    ("HullShader", Stage::Hull),
    ("DomainShader", Stage::Domain),
    ("GeometryShader", Stage::Geometry),
    ("PixelShader", Stage::Pixel),
    ("ComputeShader", Stage::Compute),
];

type Shaders = Vec<(PassShader, Compilation)>;

impl Parser<'_> {
    pub(super) fn technique_or_group(
        &mut self,
        group: Option<&str>,
        techniques: &mut Vec<Technique>,
        compilations: &mut Vec<Compilation>,
    ) -> Parsed<()> {
        if !self.is(T::Ident) || !matches!(self.word(self.token.symbol), Word::Technique) {
            return Err(self.unexpected("`technique`"));
        }
        let is_group = group.is_none() && self.is_word(self.token.symbol, "fxgroup");
        let (name, span) = self.heading(techniques.len());
        let (annotations, mut passes) = (self.effect_annotations()?, Vec::new());
        self.expect(T::LBrace)?;
        while !self.eat(T::RBrace) {
            match self.eat(T::Semi) {
                true => {}
                false if is_group => self.technique_or_group(Some(&name), techniques, compilations)?,
                false => passes.push(self.effect_pass(&passes, compilations)?),
            }
        }
        if techniques.iter().any(|earlier| earlier.name == name && earlier.group.as_deref() == group) && !is_group {
            bail!(self, "redefinition", span, "there is already a technique `{name}`");
        }
        if !is_group {
            techniques.push(Technique { name, group: group.map(str::to_owned), annotations, passes });
        }
        Ok(())
    }

    /// Gives the `uniform` parameters of an entry point the arguments of its `compile`.
    pub fn bind_compile_arguments(&mut self, Compilation { function, arguments, .. }: Compilation) -> Parsed<()> {
        let (first_call, span) = (self.tables.calls.len(), self.span_at(arguments - 1));
        let arguments = self.elsewhere(ScopeId::GLOBAL, arguments, Self::call_arguments)?;
        let mut rest = arguments.iter();
        for (index, id) in (0..).zip(self.written_parameters(function).map(VariableId)) {
            let (parameter, name) = (self.program.variables[id].clone(), self.program.variables[id].name);
            if !matches!(parameter.storage, Storage::Parameter(_, Role::Uniform)) {
                continue;
            }
            let value = match (rest.next(), self.tables.default_arguments.get(&(function, index))) {
                (Some(&argument), _) => self.convert(argument, parameter.ty)?,
                (None, Some(_)) => self.default_for(function, index as usize)?,
                (None, None) => {
                    bail!(self, "arguments", span, "the `uniform` parameter `{}` needs an argument", self.text(name))
                }
            };
            self.program.variables[id].initialiser = Some(value);
        }
        if let Some(&extra) = rest.next() {
            bail!(self, "arguments", self.span_of(extra), "there is no `uniform` parameter for this argument");
        }
        self.note_startup_calls(first_call);
        Ok(())
    }

    /// Takes a keyword and the name after it, or else names the thing by its number.
    fn heading(&mut self, number: usize) -> (String, Span) {
        self.advance();
        let name = self.token;
        (if self.eat(T::Ident) { self.text(name.symbol).to_owned() } else { number.to_string() }, self.previous_span())
    }

    fn effect_pass(&mut self, earlier: &[Pass], compilations: &mut Vec<Compilation>) -> Parsed<Pass> {
        if !self.is_word(self.token.symbol, "pass") {
            return Err(self.unexpected("`pass`"));
        }
        let (name, span) = self.heading(earlier.len());
        if earlier.iter().any(|pass| pass.name == name) {
            bail!(self, "redefinition", span, "the technique already has a pass `{name}`");
        }
        let (annotations, mut states, mut shaders) = (self.effect_annotations()?, Vec::new(), Shaders::new());
        for assignment in self.assignments()? {
            let state = self.state(&assignment);
            let name = state
                .name
                .get(..3)
                .filter(|set| set.eq_ignore_ascii_case("Set"))
                .map_or(&*state.name, |_| &state.name[3..]);
            let stage = SHADER_STATES.iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1);
            let set = stage.map(|stage| self.set_shaders(stage, &assignment)).transpose()?.unwrap_or_default();
            if set.first().is_none_or(|(shader, _)| shader.element.is_some()) {
                states.push(state);
            }
            shaders.retain(|(shader, _)| Some(shader.stage) != stage);
            shaders.extend(set);
        }
        shaders.sort_by_key(|(shader, _)| SHADER_STATES.iter().position(|known| known.1 == shader.stage));
        compilations.extend(shaders.iter().map(|&(_, compilation)| compilation));
        Ok(Pass { name, annotations, states, shaders: shaders.into_iter().map(|(shader, _)| shader).collect() })
    }

    fn set_shaders(&mut self, stage: Stage, assignment: &Assignment) -> Parsed<Shaders> {
        let shaders = self.elsewhere(ScopeId::GLOBAL, assignment.value.start, |parser| {
            let shaders = parser.shader_value()?;
            if parser.at == assignment.value.end {
                Ok(shaders)
            } else {
                Err(parser.unexpected("the end of the shader"))
            }
        })?;
        // A vertex or domain shader stands in for a geometry shader that only streams out.
        let fits = |shader: &PassShader| shader.stage == stage || shader.stream_output.is_some();
        if let Some((shader, _)) = shaders.iter().find(|(shader, _)| !fits(shader)) {
            let (span, profile) = (self.span_at(assignment.value.start), &shader.profile);
            bail!(self, "effect-profile", span, "a {} shader cannot be compiled for `{profile}`", stage.name());
        }
        Ok(shaders.into_iter().filter(|(shader, _)| shader.stage == stage).collect())
    }

    /// Nothing for `NULL`, and several for an array.
    fn shader_value(&mut self) -> Parsed<Shaders> {
        self.nested(|parser| {
            if parser.is(T::LBrace) {
                return parser.shader_list();
            }
            let word = parser.word_token("a shader")?;
            match parser.text(word.symbol).to_ascii_lowercase().as_str() {
                "null" => Ok(Shaders::new()),
                "asm" => bail!(parser, "unsupported", word.span(), "shaders in assembly are not supported"),
                "bindinterfaces" => {
                    bail!(
                        parser,
                        "unsupported",
                        word.span(),
                        "`BindInterfaces` is not supported; pass the choice as a `uniform` argument"
                    )
                }
                "compile" => parser.compilation(false),
                "compileshader" => parser.compilation(true),
                "constructgswithso" => parser.streaming_shader(),
                _ => parser.named_shader(word.symbol, word.span()),
            }
        })
    }

    fn shader_list(&mut self) -> Parsed<Shaders> {
        let mut shaders = Shaders::new();
        self.advance();
        for element in 0.. {
            if self.is(T::RBrace) {
                break;
            }
            let listed = self.shader_value()?.into_iter();
            shaders.extend(
                listed.map(|(shader, compilation)| (PassShader { element: Some(element), ..shader }, compilation)),
            );
            if !self.eat(T::Comma) {
                break;
            }
        }
        self.expect(T::RBrace).map(|()| shaders)
    }

    /// The rest of `compile ps_2_0 f(...)` or `CompileShader(ps_4_0, f(...))`.
    fn compilation(&mut self, is_call: bool) -> Parsed<Shaders> {
        let mark = |parser: &mut Self, kind| if is_call { parser.expect(kind) } else { Ok(()) };
        mark(self, T::LParen)?;
        let profile = self.word_token("a profile")?;
        let Some(stage) = profile_stage(&self.text(profile.symbol).to_ascii_lowercase()) else {
            bail!(self, "effect-profile", profile.span(), "expected a profile, such as `ps_3_0`");
        };
        mark(self, T::Comma)?;
        let (start, mut entry) = (self.token.span(), String::new());
        while matches!(self.token.kind, T::Ident | T::ColonColon) {
            entry += self.token.text(self.interner);
            self.advance();
        }
        let (arguments, span) = (self.at, self.span_from(start));
        if !self.is(T::LParen) {
            return Err(self.unexpected("a function and its arguments"));
        }
        let function =
            self.elsewhere(ScopeId::GLOBAL, arguments, |parser| parser.find_entry_at(&entry, span).ok_or(Reported))?;
        self.skip_group()?;
        mark(self, T::RParen)?;
        let profile = self.text(profile.symbol).to_owned();
        Ok(vec![(
            PassShader { stage, entry, profile, element: None, stream_output: None },
            Compilation { function, stage, arguments },
        )])
    }

    /// The rest of `ConstructGSWithSO(shader, "declaration", ...)`.
    fn streaming_shader(&mut self) -> Parsed<Shaders> {
        let open = self.at;
        self.expect(T::LParen)?;
        let mut shaders = self.shader_value()?;
        self.expect(T::Comma)?;
        let declaration = self.at;
        self.seek(open);
        self.skip_group()?;
        for (shader, _) in &mut shaders {
            shader.stream_output = Some(self.spelling(declaration..self.at - 1));
        }
        Ok(shaders)
    }

    /// A shader variable, with any index after it.
    fn named_shader(&mut self, name: prismc_base::Symbol, span: Span) -> Parsed<Shaders> {
        let is_named = |site: &&Site| {
            site.variable.is_none() && site.name < self.at - 1 && self.tokens[site.name as usize].symbol == name
        };
        let Some(&site) = self.tables.effect.parameters.iter().find(is_named) else {
            bail!(self, "undeclared", span, "cannot find the shader `{}`", self.text(name));
        };
        let mut shaders = self.elsewhere(ScopeId::GLOBAL, site.name, |parser| {
            while !matches!(parser.token.kind, T::Eq | T::Semi | T::Comma | T::Eof) {
                if parser.is(T::Lt) { parser.skip_effect_annotations()? } else { parser.advance() }
            }
            if parser.eat(T::Eq) { parser.shader_value() } else { Ok(Shaders::new()) }
        })?;
        if self.is(T::LBracket)
            && let Some(index) = self.constant_subscript()?
        {
            shaders.retain_mut(|(shader, _)| shader.element.take() == Some(index));
        }
        Ok(shaders)
    }

    /// Reads `[index]`, whose value is for the host to find unless it is a literal or a constant.
    fn constant_subscript(&mut self) -> Parsed<Option<u32>> {
        let is_variable = |entity| matches!(entity, Entity::Variable(id) if self.known_variable(id).is_none());
        if self.lookup(self.peek(1).symbol, Wanted::Anything).is_some_and(is_variable) {
            return self.skip_group().map(|()| None);
        }
        let index = self.subscript()?;
        Ok(self.evaluate(index).map(|index| index as u32))
    }
}
