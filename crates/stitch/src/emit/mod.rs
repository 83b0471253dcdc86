//! Writes the effect: header code, parameters, structs, export variables, functions and techniques.

mod entry;
mod exports;
mod functions;
mod rewrite;
mod structs;
mod uniforms;

use prismc_base::{Diagnostics, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::instances::Instance;
use crate::parse::{Effect, Stage};
use crate::plan::PassPlan;
use crate::{Profile, Stitched};
use exports::Exports;
use structs::StructNames;

struct Emitter<'a> {
    out: Stitched,
    /// Every generated global name, with what it was made for.
    names: FxHashMap<String, Span>,
    diagnostics: &'a mut Diagnostics,
}

/// One pass, with what is worked out for it before its code is written.
struct PassCode<'a> {
    plan: &'a PassPlan<'a>,
    structs: StructNames,
    exports: Exports<'a>,
}

pub fn effect<'a>(
    effect: &Effect,
    instances: &[Instance],
    plans: &'a [PassPlan<'a>],
    profile: Profile,
    diagnostics: &mut Diagnostics,
) -> Stitched {
    let mut emitter = Emitter { out: Stitched::default(), names: FxHashMap::default(), diagnostics };
    emitter.out.text.reserve(8 << 10);
    emitter.out.push(["// Stitched by prismc. Edit the fragments, not this file.\n"]);
    emitter.headers(effect, instances);
    emitter.uniforms(instances, plans);
    let passes: Vec<PassCode> = structs::name_all(plans, effect.has_use_lines)
        .zip(plans)
        .map(|(structs, plan)| PassCode { plan, structs, exports: Exports::of(plan, emitter.diagnostics) })
        .collect();
    passes.iter().for_each(|pass| emitter.structs(pass));
    emitter.export_variables(&passes);
    passes.iter().for_each(|pass| emitter.declarations(pass));
    for stage in Stage::BOTH {
        passes.iter().filter(|pass| pass.plan.has_stage(stage)).for_each(|pass| emitter.stage(pass, stage));
    }
    for technique in plans.chunk_by(|one, next| one.technique.span == next.technique.span) {
        emitter.technique(technique, profile);
    }
    emitter.out
}

impl Emitter<'_> {
    /// Takes a global name for `span`. It is false if that has it already, and an error if something else has.
    fn claim(&mut self, name: &str, span: Span) -> bool {
        let Some(&first) = self.names.get(name) else { return self.names.insert(name.to_owned(), span).is_none() };
        if first != span {
            self.diagnostics
                .error("name-collision", span, format!("two things would both be named `{name}`"))
                .label(first, "this is the other")
                .help("rename one of them");
        }
        false
    }

    fn headers(&mut self, effect: &Effect, instances: &[Instance]) {
        let mut written = FxHashSet::default();
        for header in effect.headers.iter().chain(instances.iter().flat_map(|instance| &instance.fragment.headers)) {
            let words: Vec<&str> = header.tokens.iter().map(|token| token.text).collect();
            if let Some(first) = header.tokens.first().filter(|_| written.insert(words)) {
                self.out.paragraph().blank(first.lead.trim_start()).copy(header.tokens).blank(header.trail);
            }
        }
    }

    fn technique(&mut self, passes: &[PassPlan], profile: Profile) {
        let (out, technique) = (&mut self.out, passes[0].technique);
        out.paragraph()
            .mark(technique.span)
            .push(["technique ", technique.name])
            .copy_spaced(technique.annotations)
            .push(["\n{\n"]);
        for plan in passes {
            let pass = plan.pass;
            out.mark(pass.span).push(["    pass ", pass.name]).copy_spaced(pass.annotations).push(["\n    {\n"]);
            for state in &pass.states {
                out.push(["        "]).copy(state).push([";\n"]);
            }
            for (stage, state) in Stage::BOTH.into_iter().zip(["VertexShader", "PixelShader"]) {
                if plan.has_stage(stage) {
                    let (code, profile) = (stage.code(), profile.name());
                    out.mark(pass.span).push([
                        "        ",
                        state,
                        " = compile ",
                        code,
                        "_",
                        profile,
                        " ",
                        &plan.prefix,
                        "_",
                        code,
                        "();\n",
                    ]);
                }
            }
            out.push(["    }\n"]);
        }
        out.push(["}\n"]);
    }
}
