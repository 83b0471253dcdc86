//! Parameters, textures and samplers. An instance has one set of them for all passes.

use super::Emitter;
use crate::Parameter;
use crate::instances::Instance;
use crate::lexer::Token;
use crate::parse::{Declaration, Section};
use crate::plan::{PassPlan, is_uniform, refuse_repeats};
use crate::types::{sampler_for, usual_spelling};

impl Emitter<'_> {
    pub(super) fn uniforms(&mut self, instances: &[Instance], plans: &[PassPlan]) {
        let in_use: Vec<Vec<&Declaration>> =
            instances.iter().enumerate().map(|(number, instance)| in_use(instance, number, plans)).collect();
        for declared in &in_use {
            refuse_repeats(
                "declaration",
                declared.iter().map(|declared| (declared.name.text, declared.name.span)),
                self.diagnostics,
            );
        }
        for section in [Section::Parameters, Section::Textures] {
            for (instance, declared) in instances.iter().zip(&in_use) {
                self.out.paragraph();
                for declaration in declared.iter().filter(|declared| declared.section == section) {
                    match section {
                        Section::Parameters => self.parameter(instance, declaration),
                        _ => self.texture(instance, declaration),
                    }
                }
            }
        }
    }

    /// Writes a type that a fragment may have written in any case.
    pub(super) fn type_name(&mut self, ty: &[Token]) {
        for (at, token) in ty.iter().enumerate() {
            self.out.blank(if at == 0 { "" } else { token.lead }).mark(token.span).push([&usual_spelling(token.text)]);
        }
    }

    pub(super) fn array_size(&mut self, declaration: &Declaration) {
        if let Some(length) = declaration.length {
            self.out.push(["["]).token(length).push(["]"]);
        }
    }

    fn parameter(&mut self, instance: &Instance, declaration: &Declaration) {
        self.head(instance, declaration, declaration.register);
        if !declaration.initialiser.is_empty() {
            self.out.push([" = "]);
            self.initialiser(instance, declaration.initialiser);
        }
        self.out.push([";\n"]);
    }

    fn texture(&mut self, instance: &Instance, declaration: &Declaration) {
        let Some(sampler) = sampler_for(declaration.ty).filter(|_| declaration.length.is_none()) else {
            self.diagnostics
                .error("texture-type", declaration.name.span, "this is not a single texture")
                .help("the types here are Texture1D, Texture2D, Texture3D and TextureCube; others go in `[params]`");
            return;
        };
        let is_sampler_register =
            declaration.register.get(2).is_some_and(|register| register.text.starts_with(['s', 'S']));
        let (own, samplers) =
            if is_sampler_register { (&[][..], declaration.register) } else { (declaration.register, &[][..]) };
        self.head(instance, declaration, own);
        self.out.push([";\n", sampler, " "]);
        self.uniform_name(instance, declaration, "_sampler");
        self.register(samplers);
        self.out.push([" = sampler_state { Texture = (", &instance.name, "_", declaration.name.text, ");"]);
        if let [_, states @ .., _] = declaration.initialiser {
            self.out.copy_spaced(states);
        }
        self.out.push([" };\n"]);
    }

    fn head(&mut self, instance: &Instance, declaration: &Declaration, register: &[Token]) {
        self.type_name(declaration.ty);
        self.out.push([" "]);
        self.uniform_name(instance, declaration, "");
        self.array_size(declaration);
        if let Some(semantic) = declaration.semantic {
            self.out.push([" : "]).token(semantic);
        }
        self.register(register);
        self.out.copy_spaced(declaration.annotations);
    }

    fn register(&mut self, register: &[Token]) {
        if let [keyword, rest @ ..] = register {
            self.out.mark(keyword.span).push([" : register"]).copy(rest);
        }
    }

    fn uniform_name(&mut self, instance: &Instance, declaration: &Declaration, suffix: &str) {
        let (written, span) = (declaration.name.text, declaration.name.span);
        let name = [&instance.name, "_", written, suffix].concat();
        self.claim(&name, span);
        self.out.mark(span).push([&name]);
        self.out.parameters.push(Parameter { name, instance: instance.name.clone(), written_name: written.to_owned() });
    }

    /// Copies an initialiser, in which the fragment's own parameters and textures get their new names.
    fn initialiser(&mut self, instance: &Instance, tokens: &[Token]) {
        let is_state_block = tokens[0].is_keyword("sampler_state");
        let mut state = "";
        for (at, token) in tokens.iter().enumerate() {
            let is_key = tokens.get(at + 1).is_some_and(|next| next.is("="));
            state = if is_key { token.text } else { state };
            let can_be_name = match is_state_block {
                true => !is_key && state.eq_ignore_ascii_case("Texture"),
                false => at == 0 || !tokens[at - 1].is("."),
            };
            let is_own = || {
                instance
                    .fragment
                    .declarations
                    .iter()
                    .any(|declared| is_uniform(declared) && declared.name.is(token.text))
            };
            self.out.blank(if at == 0 { "" } else { token.lead }).mark(token.span);
            match token.text {
                _ if token.is_word() && can_be_name && is_own() => self.out.push([&instance.name, "_", token.text]),
                text if at == 0 => self.out.push([&usual_spelling(text)]),
                text => self.out.push([text]),
            };
        }
    }
}

/// The parameters and textures of an instance: those without a condition, and those whose condition holds in some pass.
fn in_use<'a>(instance: &Instance<'a>, number: usize, plans: &[PassPlan]) -> Vec<&'a Declaration<'a>> {
    let is_chosen = |declaration: &Declaration| {
        let mut members = plans.iter().flat_map(|plan| &plan.members).filter(|member| member.number == number);
        members.any(|member| member.declarations.iter().any(|chosen| chosen.name.span == declaration.name.span))
    };
    let uniforms = instance.fragment.declarations.iter().filter(|declared| is_uniform(declared));
    uniforms.filter(|declared| declared.condition.is_none() || is_chosen(declared)).collect()
}
