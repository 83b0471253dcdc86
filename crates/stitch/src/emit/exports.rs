//! The values that fragments publish to later ones. Each exporting instance has one static for each name.

use prismc_base::{Diagnostic, Diagnostics, suggest};
use rustc_hash::FxHashMap;

use super::{Emitter, PassCode};
use crate::code::{Form, Outline, Statement, VariableType};
use crate::lexer::{Token, spelling};
use crate::parse::Stage;
use crate::plan::{Member, PassPlan};
use crate::types::usual_spelling;

/// The export statements of one pass, in its order.
pub struct Exports<'a>(Vec<Export<'a>>);

struct Export<'a> {
    member: usize,
    stage: Stage,
    name: &'a Token<'a>,
    ty: VariableType<'a>,
}

impl<'a> Exports<'a> {
    pub fn of(plan: &PassPlan<'a>, diagnostics: &mut Diagnostics) -> Self {
        let mut exports = Vec::new();
        for (position, member) in plan.members.iter().enumerate() {
            for block in member.blocks.iter().flatten() {
                for statement in &block.outline.statements {
                    let name = &block.outline.tokens[statement.name];
                    match exported_type(member, &block.outline, statement) {
                        Some(Some(ty)) => exports.push(Export { member: position, stage: block.stage, name, ty }),
                        Some(None) => {
                            diagnostics
                                .error(
                                    "unknown-name",
                                    name.span,
                                    format!("there is no variable `{}` to export", name.text),
                                )
                                .help(format!("declare it first, or write `export(type, {}, value);`", name.text));
                        }
                        None => {}
                    }
                }
            }
        }
        Self(exports)
    }

    /// The members before `member` that export `name` in this stage, each once.
    pub fn earlier(&self, member: usize, stage: Stage, name: &str) -> Vec<usize> {
        let matching =
            self.0.iter().filter(|export| export.member < member && export.stage == stage && export.name.is(name));
        let mut members: Vec<usize> = matching.map(|export| export.member).collect();
        members.dedup();
        members
    }

    /// Adds to the error for an import without an export what the author probably meant.
    pub fn explain(&self, error: &mut Diagnostic, member: usize, stage: Stage, name: &str) {
        let find = |stage| self.0.iter().find(|export| export.stage == stage && export.name.is(name));
        if let Some(export) = find(stage) {
            let is_own = export.member == member;
            error.label(
                export.name.span,
                if is_own { "a fragment does not see its own exports" } else { "a later fragment exports it" },
            );
        } else if let Some(export) = find(stage.other()) {
            error
                .label(export.name.span, format!("the {} stage exports it", export.stage.name()))
                .help("exports stay within their stage; only interpolators cross from vertex to pixel code");
        } else if let Some(near) = suggest(name, self.0.iter().map(|export| export.name.text)) {
            error.help(format!("did you mean `{near}`?"));
        }
    }
}

impl Emitter<'_> {
    pub(super) fn export_variables(&mut self, passes: &[PassCode]) {
        let mut declared: FxHashMap<(usize, &str), &Export> = FxHashMap::default();
        self.out.paragraph();
        for (plan, export) in passes.iter().flat_map(|pass| pass.exports.0.iter().map(|export| (pass.plan, export))) {
            let member = &plan.members[export.member];
            let first = *declared.entry((member.number, export.name.text)).or_insert(export);
            if std::ptr::eq(first, export) {
                self.export_variable(member, export);
            } else if !is_same_type(first.ty, export.ty) {
                let (name, types) = (
                    export.name.text,
                    [first, export].map(|export| spelling(export.ty.base) + &spelling(export.ty.sizes)),
                );
                plan.error(
                    self.diagnostics,
                    "export-type",
                    export.name.span,
                    format!("`{name}` is exported as both `{}` and `{}`", types[0], types[1]),
                )
                .label(first.name.span, "first exported here");
            }
        }
    }

    /// HLSL starts a static at zero.
    fn export_variable(&mut self, member: &Member, export: &Export) {
        let name = [&member.instance.name, "_export_", export.name.text].concat();
        self.claim(&name, export.name.span);
        self.out.mark(export.name.span).push(["static "]);
        self.type_name(export.ty.base);
        self.out.mark(export.name.span).push([" ", &name]).copy(export.ty.sizes).push([";\n"]);
    }
}

/// `None` for a statement that is no export, and `Some(None)` for the export of a variable that does not exist.
fn exported_type<'a>(
    member: &Member<'a>,
    outline: &Outline<'a>,
    statement: &Statement,
) -> Option<Option<VariableType<'a>>> {
    match &statement.form {
        Form::ExportValue { ty, .. } => Some(Some(VariableType { base: &outline.tokens[ty.clone()], sizes: &[] })),
        Form::ExportVariable => Some(outline.type_in_scope(statement.name).or_else(|| {
            let parameter =
                member.uniform(outline.tokens[statement.name].text).filter(|declared| declared.length.is_none())?;
            Some(VariableType { base: &parameter.ty[parameter.ty.len() - 1..], sizes: &[] })
        })),
        _ => None,
    }
}

fn is_same_type(one: VariableType, other: VariableType) -> bool {
    let words = |ty: VariableType| {
        ty.base.iter().chain(ty.sizes).map(|token| usual_spelling(token.text).into_owned()).collect::<Vec<_>>()
    };
    words(one) == words(other)
}
