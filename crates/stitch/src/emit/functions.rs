//! The items of each chosen block: declarations and prototypes first, so that any fragment can call any helper.

use std::ops::Range;

use super::rewrite::Rewriter;
use super::{Emitter, PassCode};
use crate::code::{Item, ItemKind};
use crate::lexer::{Kind, Token, find_outside_brackets};
use crate::parse::Stage;

impl Emitter<'_> {
    pub(super) fn declarations(&mut self, pass: &PassCode) {
        for stage in Stage::BOTH.into_iter().filter(|&stage| pass.plan.has_stage(stage)) {
            let name = [&pass.plan.prefix, "_", stage.code(), "_output"].concat();
            self.claim(&name, pass.plan.pass.span);
            self.out.mark(pass.plan.pass.span).push([
                "static ",
                &pass.structs.outputs[stage as usize],
                " ",
                &name,
                ";\n",
            ]);
        }
        for (position, member) in pass.plan.members.iter().enumerate() {
            for block in member.blocks.iter().flatten().filter(|block| block.outline.items.len() > 1) {
                let mut rewriter = Rewriter::new(self, pass, position, block);
                block.outline.items.iter().for_each(|item| rewriter.declare(item));
            }
        }
    }

    pub(super) fn stage(&mut self, pass: &PassCode, stage: Stage) {
        let mut writes_position = false;
        for (position, member) in pass.plan.members.iter().enumerate() {
            if let Some(block) = member.block(stage) {
                let mut rewriter = Rewriter::new(self, pass, position, block);
                block.outline.items.iter().for_each(|item| rewriter.define(item));
                writes_position |= rewriter.mentions_position;
            }
        }
        if stage == Stage::Vertex {
            self.warn_of_unwritten(pass.plan, writes_position);
        }
        self.entry(pass, stage);
    }
}

impl Rewriter<'_, '_> {
    fn declare(&mut self, item: &Item) {
        let tokens = self.block.outline.tokens;
        match item.kind {
            ItemKind::Function { name, .. } if tokens[name].is("main") => return,
            ItemKind::Function { name, parameters_end } => {
                self.claim_own(&tokens[name]);
                self.rewrite(item.tokens.start..parameters_end + 1);
                self.emitter.out.push([";"]);
            }
            ItemKind::Declaration { name } => {
                name.filter(|&name| !tokens[name + 1].is("("))
                    .into_iter()
                    .for_each(|name| self.claim_own(&tokens[name]));
                self.rewrite(item.tokens.clone());
            }
            ItemKind::Directive => self.rewrite(item.tokens.clone()),
        }
        self.emitter.out.push(["\n"]);
    }

    fn define(&mut self, item: &Item) {
        let tokens = self.block.outline.tokens;
        match item.kind {
            ItemKind::Function { name, parameters_end } => {
                let parameters = self.parameters(name + 2, parameters_end);
                let is_main = tokens[name].is("main");
                self.enter_function(&parameters, is_main);
                if is_main {
                    self.claim_own(&tokens[name]);
                }
                self.emitter.out.paragraph().blank(tokens[item.tokens.start].lead.trim_start());
                self.rewrite(item.tokens.start..name + 2);
                // `main` writes to the pass's static output, and defaults are in the prototype.
                for (position, parameter) in
                    parameters.into_iter().enumerate().take(if is_main { 1 } else { usize::MAX })
                {
                    let default = parameter.clone().find(|&at| tokens[at].is("="));
                    self.emitter.out.push([if position == 0 { "" } else { ", " }]);
                    self.rewrite(parameter.start..default.unwrap_or(parameter.end));
                }
                self.rewrite(parameters_end..item.tokens.end);
            }
            // Conditionals and macros must hold for the bodies as they did for the declarations.
            ItemKind::Directive if !tokens.get(item.tokens.start + 1).is_some_and(|word| word.is("include")) => {
                self.rewrite(item.tokens.clone());
            }
            _ => return,
        }
        self.emitter.out.push(["\n"]);
    }

    fn parameters(&self, mut start: usize, end: usize) -> Vec<Range<usize>> {
        let (tokens, mut parameters) = (self.block.outline.tokens, Vec::new());
        let mut from = start;
        while from < end {
            let at = from + find_outside_brackets(&tokens[from..], |token: &Token| token.is(",")).unwrap_or(end - from);
            from = at + 1;
            // The commas of `matrix<float, 3, 3>` stand before numbers.
            if at == end || tokens[at + 1].kind != Kind::Number {
                parameters.push(start..at);
                start = from;
            }
        }
        parameters
    }
}
