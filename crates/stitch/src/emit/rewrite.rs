//! Copies a fragment's code token by token, giving names their stitched forms and expanding its statements.

use std::ops::Range;

use prismc_base::suggest;

use super::{Emitter, PassCode};
use crate::code::{Form, Statement, declared_type};
use crate::lexer::{Token, closing};
use crate::parse::{Block, Section, Stage};
use crate::plan::Member;

/// Imports multiply when they nest, so their depth is bounded.
const DEEPEST_STATEMENTS: usize = 8;

pub struct Rewriter<'e, 'a> {
    pub emitter: &'e mut Emitter<'a>,
    pub block: &'e Block<'e>,
    pub mentions_position: bool,
    pass: &'e PassCode<'e>,
    position: usize,
    member: &'e Member<'e>,
    /// The name of `main`'s second parameter, while in `main`.
    static_output: &'e str,
    /// The current helper's parameters of type `OUTPUT`.
    outputs: Vec<&'e str>,
    /// The names being imported, innermost last, each with the member that it now stands for.
    imports: Vec<(&'e str, usize)>,
    depth: usize,
    /// The end of the struct body that is being copied.
    struct_end: usize,
}

impl<'e, 'a> Rewriter<'e, 'a> {
    pub fn new(emitter: &'e mut Emitter<'a>, pass: &'e PassCode<'e>, position: usize, block: &'e Block<'e>) -> Self {
        let (member, outputs, imports) = (&pass.plan.members[position], Vec::new(), Vec::new());
        Self {
            emitter,
            block,
            mentions_position: false,
            pass,
            position,
            member,
            static_output: "",
            outputs,
            imports,
            depth: 0,
            struct_end: 0,
        }
    }

    pub fn enter_function(&mut self, parameters: &[Range<usize>], is_main: bool) {
        let tokens = self.block.outline.tokens;
        let is_output = |parameter: &&Range<usize>| parameter.len() >= 2 && tokens[parameter.end - 2].is("OUTPUT");
        self.outputs = parameters.iter().filter(is_output).map(|parameter| tokens[parameter.end - 1].text).collect();
        self.static_output = if is_main { self.outputs.first().copied().unwrap_or_default() } else { "" };
        if is_main && (parameters.len() != 2 || self.outputs.len() != 1) {
            let span = parameters.first().map_or(self.block.span, |first| tokens[first.start].span);
            self.emitter.diagnostics.error(
                "main-signature",
                span,
                "`main` must be `void main(INPUT input, inout OUTPUT output)`",
            );
        }
    }

    /// Takes the stitched name of something that this block declares.
    pub fn claim_own(&mut self, name: &Token) {
        let stitched = self.own_name(self.member, self.block.stage, name.text);
        // Overloads share their name.
        self.emitter.claim(&stitched, self.block.span);
    }

    /// Writes these tokens, without the spacing before the first.
    pub fn rewrite(&mut self, range: Range<usize>) {
        let outline = &self.block.outline;
        let mut at = range.start;
        while at < range.end {
            let token = &outline.tokens[at];
            self.emitter.out.blank(if at == range.start { "" } else { token.lead }).mark(token.span);
            at = match outline.statements.binary_search_by_key(&at, |statement| statement.tokens.start) {
                _ if !token.is_word() => {
                    self.emitter.out.push([token.text]);
                    at + 1
                }
                Ok(found) => self.statement(&outline.statements[found]),
                Err(_) => self.word(at),
            };
        }
    }

    /// Returns the position after what it has written.
    fn word(&mut self, at: usize) -> usize {
        let (tokens, stage) = (self.block.outline.tokens, self.block.stage);
        let (name, next) = (tokens[at].text, tokens.get(at + 1).map_or("", |next| next.text));
        let is_member = at > 0 && tokens[at - 1].is(".") || at < self.struct_end && declared_type(tokens, at).is_some();
        if name == "struct" {
            let open = (at..tokens.len()).take(6).find(|&open| tokens[open].is("{"));
            self.struct_end = open.and_then(|open| closing(tokens, open)).unwrap_or(self.struct_end);
        }
        match name {
            _ if is_member => self.push([name]),
            _ if self.outputs.contains(&name) => return self.output(at),
            "INPUT" => self.push([self.pass.structs.of(self.position, stage.input_section())]),
            "OUTPUT" => self.push([&self.pass.structs.outputs[stage as usize]]),
            "gPosition" | "gColor" | "gDepth" if self.member.uniform(name).is_none() => self.fixed_output(name),
            _ if next == "(" => self.call(&tokens[at]),
            _ => self.variable(name),
        }
        at + 1
    }

    fn variable(&mut self, name: &str) {
        let instance = &self.member.instance.name;
        if let Some(&(_, exporter)) = self.imports.iter().rfind(|import| import.0 == name) {
            self.export_name(exporter, name);
        } else if let Some(uniform) = self.member.uniform(name) {
            self.push([instance, "_", name, if uniform.section == Section::Textures { "_sampler" } else { "" }]);
        } else if self.block.outline.globals().any(|global| global == name) {
            self.push([&self.own_name(self.member, self.block.stage, name)]);
        } else {
            self.push([name]);
        }
    }

    /// A call binds to the caller's own helper, or else to the only other fragment that has one of that name.
    fn call(&mut self, name: &Token) {
        let (plan, stage) = (self.pass.plan, self.block.stage);
        let defining = |member: &'e Member<'e>| {
            let defines = |stage: &Stage| {
                member.block(*stage).is_some_and(|block| block.outline.functions().any(|function| name.is(function)))
            };
            [stage, stage.other()].into_iter().find(defines).map(|stage| (member, stage))
        };
        let mut others = plan.members.iter().filter_map(defining);
        let own = defining(self.member);
        let Some((member, stage)) = own.or_else(|| others.next()) else { return self.push([name.text]) };
        if let Some((other, _)) = others.next().filter(|_| own.is_none()) {
            let message =
                format!("both `{}` and `{}` define `{}`", member.instance.name, other.instance.name, name.text);
            plan.error(self.emitter.diagnostics, "ambiguous-helper", name.span, message);
        }
        self.push([&self.own_name(member, stage, name.text)]);
    }

    fn own_name(&self, member: &Member, stage: Stage, name: &str) -> String {
        let (joint, name) = if name == "main" { ("", "") } else { ("_", name) };
        [&self.pass.plan.prefix, "_", &member.instance.name, "_", stage.code(), joint, name].concat()
    }

    /// `output`, or `output.field`, where a field of the fragment's own takes precedence.
    fn output(&mut self, at: usize) -> usize {
        let (tokens, stage) = (self.block.outline.tokens, self.block.stage);
        if tokens[at].is(self.static_output) {
            self.output_of(stage);
        } else {
            self.push([tokens[at].text]);
        }
        match tokens.get(at + 1..at + 3) {
            Some([dot, field]) if dot.is(".") && self.member.varying(stage.output_section(), field.text).is_some() => {
                self.push([".", &self.member.instance.name]);
            }
            Some([dot, field]) if dot.is(".") => self.mentions_position |= field.is("position"),
            _ => {}
        }
        at + 1
    }

    fn fixed_output(&mut self, name: &str) {
        let (stage, field) = match name {
            "gPosition" => (Stage::Vertex, ".position"),
            "gColor" => (Stage::Pixel, ".color"),
            _ => (Stage::Pixel, ".depth"),
        };
        self.mentions_position |= stage == Stage::Vertex;
        self.output_of(stage);
        self.push([field]);
    }

    fn output_of(&mut self, stage: Stage) {
        self.push([&self.pass.plan.prefix, "_", stage.code(), "_output"]);
    }

    fn export_name(&mut self, member: usize, name: &str) {
        self.push([&self.pass.plan.members[member].instance.name, "_export_", name]);
    }

    /// Returns the position after what it has written.
    fn statement(&mut self, statement: &Statement) -> usize {
        let name = &self.block.outline.tokens[statement.name];
        if self.depth == DEEPEST_STATEMENTS {
            self.emitter.diagnostics.error(
                "too-deep",
                name.span,
                format!("imports and exports nest at most {DEEPEST_STATEMENTS} deep"),
            );
            return statement.tokens.end;
        }
        self.depth += 1;
        self.emitter.out.mark(name.span);
        let mut end = statement.tokens.end;
        match statement.form.clone() {
            Form::ExportValue { value, .. } => self.export(name, value),
            Form::ExportVariable => self.export(name, statement.name..statement.name + 1),
            Form::Output { value } => self.write_output(name, value),
            Form::ImportLatest { ty, default } => self.import_latest(statement.name, ty, default),
            Form::ImportEach { statement: body } => end = self.import_each(name, statement.tokens.clone(), body),
        }
        self.depth -= 1;
        end
    }

    fn export(&mut self, name: &Token, value: Range<usize>) {
        self.export_name(self.position, name.text);
        self.push([" = "]);
        self.rewrite(value);
    }

    fn write_output(&mut self, name: &Token, value: Range<usize>) {
        let (stage, section) = (self.block.stage, self.block.stage.output_section());
        if self.member.varying(section, name.text).is_none() {
            let (what, list) = [("interpolator", "interpolators"), ("pixel output", "pixeloutputs")][stage as usize];
            let near = suggest(name.text, self.member.varyings(section).map(|varying| varying.declaration.name.text));
            self.pass
                .plan
                .error(
                    self.emitter.diagnostics,
                    "unknown-output",
                    name.span,
                    format!("the fragment has no {what} `{}`", name.text),
                )
                .help(near.map_or(format!("declare it under `[{list}]`"), |near| format!("did you mean `{near}`?")));
        }
        self.output_of(stage);
        self.push([".", &self.member.instance.name, ".", name.text, " = "]);
        self.rewrite(value);
    }

    fn import_latest(&mut self, name_at: usize, ty: Range<usize>, default: Range<usize>) {
        let name = &self.block.outline.tokens[name_at];
        self.rewrite(ty.start..name_at + 1);
        self.push([" = "]);
        match self.exporters(name, default.is_empty()).last() {
            Some(&latest) => self.export_name(latest, name.text),
            None => self.rewrite(default),
        }
    }

    fn import_each(&mut self, name: &'e Token<'e>, whole: Range<usize>, body: Range<usize>) -> usize {
        let tokens = self.block.outline.tokens;
        let needs_braces = matches!(tokens[whole.start - 1].text, ")" | "else" | "do");
        self.push([if needs_braces { "{ " } else { "" }]);
        for (count, exporter) in self.exporters(name, true).into_iter().enumerate() {
            self.push([if count == 0 { "" } else { "; " }]);
            self.imports.push((name.text, exporter));
            self.rewrite(body.clone());
            self.imports.pop();
        }
        self.push([if needs_braces { "; }" } else { "" }]);
        // The `;` after the braces would part an `else` from its `if`.
        whole.end + usize::from(needs_braces && tokens.get(whole.end).is_some_and(|next| next.is(";")))
    }

    fn exporters(&mut self, name: &Token, is_required: bool) -> Vec<usize> {
        let (PassCode { plan, exports, .. }, stage) = (self.pass, self.block.stage);
        let members = exports.earlier(self.position, stage, name.text);
        if members.is_empty() && is_required {
            let message = format!("no earlier fragment exports `{}` in the {} stage", name.text, stage.name());
            exports.explain(
                plan.error(self.emitter.diagnostics, "missing-export", name.span, message),
                self.position,
                stage,
                name.text,
            );
        }
        members
    }

    fn push<const N: usize>(&mut self, parts: [&str; N]) {
        self.emitter.out.push(parts);
    }
}
