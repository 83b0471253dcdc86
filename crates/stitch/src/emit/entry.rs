//! The entry point of a stage, which runs each fragment in turn.

use super::structs::has_copies;
use super::{Emitter, PassCode};
use crate::code::Form;
use crate::parse::{Block, Section, Stage};
use crate::plan::{Member, PassPlan};
use crate::varyings::Varying;

impl Emitter<'_> {
    pub(super) fn entry(&mut self, pass: &PassCode, stage: Stage) {
        let PassCode { plan, structs, .. } = pass;
        let (input, output) = (&structs.inputs[stage as usize], &structs.outputs[stage as usize]);
        let name = [&plan.prefix, "_", stage.code()].concat();
        self.claim(&name, plan.pass.span);
        self.out.paragraph().mark(plan.pass.span).push([output, " ", &name, "(", input, " input)\n{\n"]);
        self.out.push(["    ", &name, "_output = (", output, ")0;\n"]);
        for (position, member) in plan.members.iter().enumerate() {
            let instance = &member.instance.name;
            self.out.mark(member.instance.span);
            let mut source = "input.";
            if stage == Stage::Vertex && has_copies(member) {
                self.gather_inputs(plan, member, structs.of(position, Section::Vertex));
                source = "";
            }
            if member.block(stage).is_some() {
                self.out.push(["    ", &plan.prefix, "_", instance, "_", stage.code(), "(", source, instance, ");\n"]);
            } else if stage == Stage::Vertex {
                for field in passed_through(member).map(|varying| varying.declaration.name) {
                    self.out.mark(field.span).push(["    ", &name, "_output.", instance, ".", field.text]);
                    self.out.push([" = ", source, instance, ".", field.text, ";\n"]);
                }
            }
        }
        self.out.mark(plan.pass.span).push(["    return ", &name, "_output;\n}\n"]);
    }

    pub(super) fn warn_of_unwritten(&mut self, plan: &PassPlan, writes_position: bool) {
        if !writes_position {
            let message = plan.within("no fragment writes the position".to_owned());
            self.diagnostics
                .warning("unwritten-position", plan.pass.span, message)
                .help("assign `output.position` or `gPosition`");
        }
        for member in &plan.members {
            for name in member.varyings(Section::Interpolators).map(|varying| varying.declaration.name) {
                let is_written = match member.block(Stage::Vertex) {
                    Some(block) => writes(block, name.text),
                    None => member.varying(Section::Vertex, name.text).is_some(),
                };
                if !is_written
                    && member.block(Stage::Pixel).is_some_and(|block| selections(block, name.text).next().is_some())
                {
                    let message = plan.within(format!("the interpolator `{}` is read but never written", name.text));
                    self.diagnostics.warning("unwritten-interpolator", name.span, message);
                }
            }
        }
    }

    /// Fills a local with a fragment's vertex inputs, some of which other fragments declare too.
    fn gather_inputs(&mut self, plan: &PassPlan, member: &Member, ty: &str) {
        let instance = &member.instance.name;
        self.out.push(["    ", ty, " ", instance, ";\n"]);
        for varying in member.varyings(Section::Vertex) {
            let name = varying.declaration.name;
            self.out.mark(name.span).push(["    ", instance, ".", name.text, " = "]);
            let (holder, read) = varying
                .copy_of
                .map_or((member, varying), |(holder, at)| (&plan.members[holder], &plan.members[holder].varyings[at]));
            if read.ty.columns != varying.ty.columns {
                self.out.push(["("]);
                self.type_name(&varying.declaration.ty[varying.declaration.ty.len() - 1..]);
                self.array_size(varying.declaration);
                self.out.push([")"]);
            }
            self.out.push(["input.", &holder.instance.name, ".", read.declaration.name.text, ";\n"]);
        }
    }
}

/// The vertex inputs that a fragment without vertex code copies to its interpolators.
fn passed_through<'m>(member: &'m Member) -> impl Iterator<Item = &'m Varying<'m>> {
    member
        .varyings(Section::Vertex)
        .filter(|input| member.varying(Section::Interpolators, input.declaration.name.text).is_some())
}

/// The names before each `.field` in a block.
fn selections<'b>(block: &'b Block, field: &'b str) -> impl Iterator<Item = &'b str> {
    block
        .outline
        .tokens
        .windows(3)
        .filter(move |words| words[1].is(".") && words[2].is(field))
        .map(|words| words[0].text)
}

fn writes(block: &Block, field: &str) -> bool {
    let tokens = block.outline.tokens;
    let is_output = |name: &str| tokens.windows(2).any(|words| words[0].is("OUTPUT") && words[1].is(name));
    let mut statements = block.outline.statements.iter();
    statements.any(|statement| matches!(statement.form, Form::Output { .. }) && tokens[statement.name].is(field))
        || selections(block, field).any(is_output)
}
