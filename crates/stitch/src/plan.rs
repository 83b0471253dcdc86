//! What each pass is made of: its instances in order, and for each the blocks and declarations that its flags choose.

use prismc_base::{Diagnostic, Diagnostics, Span, suggest};
use rustc_hash::FxHashMap;

use crate::Profile;
use crate::instances::{Declared, Instance};
use crate::lexer::Token;
use crate::parse::{Block, Declaration, Effect, Pass, Section, Stage, Step, Technique};
use crate::varyings::{self, Varying};

pub struct PassPlan<'a> {
    pub technique: &'a Technique<'a>,
    pub pass: &'a Pass<'a>,
    /// `<technique>_<pass>`.
    pub prefix: String,
    pub members: Vec<Member<'a>>,
}

/// An instance within one pass.
pub struct Member<'a> {
    /// Its position among all instances.
    pub number: usize,
    pub instance: &'a Instance<'a>,
    /// Those whose conditions hold.
    pub declarations: Vec<&'a Declaration<'a>>,
    /// By stage.
    pub blocks: [Option<&'a Block<'a>>; 2],
    pub varyings: Vec<Varying<'a>>,
}

impl<'a> PassPlan<'a> {
    /// Reports an error, with the pass that it arises in.
    pub fn error<'d>(
        &self,
        diagnostics: &'d mut Diagnostics,
        code: &'static str,
        span: Span,
        message: String,
    ) -> &'d mut Diagnostic {
        diagnostics.error(code, span, self.within(message))
    }

    pub fn within(&self, message: String) -> String {
        format!("{message} (technique `{}`, pass `{}`)", self.technique.name, self.pass.name)
    }

    pub fn has_stage(&self, stage: Stage) -> bool {
        stage == Stage::Pixel || self.members.iter().any(|member| member.block(stage).is_some())
    }
}

impl<'a> Member<'a> {
    pub fn block(&self, stage: Stage) -> Option<&'a Block<'a>> {
        self.blocks[stage as usize]
    }

    pub fn varyings(&self, section: Section) -> impl Iterator<Item = &Varying<'a>> + Clone {
        self.varyings.iter().filter(move |varying| varying.declaration.section == section)
    }

    pub fn varying(&self, section: Section, name: &str) -> Option<&Varying<'a>> {
        self.varyings(section).find(|varying| varying.declaration.name.is(name))
    }

    /// The parameter or texture of this name.
    pub fn uniform(&self, name: &str) -> Option<&'a Declaration<'a>> {
        self.declarations.iter().copied().find(|declared| declared.name.is(name) && is_uniform(declared))
    }
}

pub fn is_uniform(declaration: &Declaration) -> bool {
    matches!(declaration.section, Section::Parameters | Section::Textures)
}

pub fn passes<'a>(
    effect: &'a Effect<'a>,
    declared: &Declared,
    instances: &'a [Instance<'a>],
    profile: Profile,
    diagnostics: &mut Diagnostics,
) -> Vec<PassPlan<'a>> {
    let aliases = effect.fragments.iter().filter_map(|line| line.alias);
    refuse_repeats("alias", aliases.map(|alias| (alias.text, alias.span)), diagnostics);
    refuse_repeats("library", effect.libraries.iter().map(|(alias, _)| (alias.text, alias.span)), diagnostics);
    refuse_repeats(
        "technique",
        effect.techniques.iter().map(|technique| (technique.name, technique.span)),
        diagnostics,
    );
    warn_of_unknown_flags(instances, diagnostics);

    let mut planner = Planner { effect, declared, instances, profile, next_path: effect.fragments.len(), diagnostics };
    let mut plans = Vec::new();
    for technique in &effect.techniques {
        refuse_repeats("pass", technique.passes.iter().map(|pass| (pass.name, pass.span)), planner.diagnostics);
        if technique.passes.is_empty() {
            planner.diagnostics.error(
                "empty-pass",
                technique.span,
                format!("technique `{}` has no pass", technique.name),
            );
        }
        plans.extend(technique.passes.iter().map(|pass| planner.pass(technique, pass)));
    }
    plans
}

pub fn refuse_repeats<'n>(what: &str, names: impl Iterator<Item = (&'n str, Span)>, diagnostics: &mut Diagnostics) {
    let mut seen = FxHashMap::default();
    for (name, span) in names {
        if let Some(first) = seen.insert(name, span) {
            diagnostics
                .error("repeated-name", span, format!("the {what} `{name}` is repeated"))
                .label(first, "first here");
        }
    }
}

struct Planner<'a, 'p> {
    effect: &'a Effect<'a>,
    declared: &'p Declared<'p>,
    instances: &'a [Instance<'a>],
    profile: Profile,
    /// The instance that the next quoted path made.
    next_path: usize,
    diagnostics: &'p mut Diagnostics,
}

impl<'a> Planner<'a, '_> {
    fn pass(&mut self, technique: &'a Technique<'a>, pass: &'a Pass<'a>) -> PassPlan<'a> {
        let mut plan =
            PassPlan { technique, pass, prefix: format!("{}_{}", technique.name, pass.name), members: Vec::new() };
        if pass.steps.is_empty() {
            plan.error(self.diagnostics, "empty-pass", pass.span, "the pass has no fragments".to_owned());
        }
        let mut numbers = Vec::new();
        for step in &pass.steps {
            let Some((number, span)) = self.instance_of(&plan, step) else { continue };
            if numbers.contains(&number) {
                let message = format!("the instance `{}` is in the pass twice", self.instances[number].name);
                plan.error(self.diagnostics, "repeated-instance", span, message)
                    .help("declare the file once more to get a second instance");
            } else {
                numbers.push(number);
            }
        }
        let flags: Vec<&str> =
            numbers.iter().flat_map(|&number| &self.instances[number].fragment.defines).copied().collect();
        plan.members = numbers.into_iter().map(|number| self.member(&plan, number, &flags)).collect();
        varyings::assign(&mut plan, self.effect, self.profile, self.diagnostics);
        plan
    }

    fn instance_of(&mut self, plan: &PassPlan, step: &Step) -> Option<(usize, Span)> {
        match step {
            Step::Path(line) => {
                self.next_path += 1;
                Some((self.next_path - 1, line.span))
            }
            Step::Alias(name) => {
                let aliases = self.effect.fragments.iter().map(|line| line.alias.map_or("", |alias| alias.text));
                let found = aliases.clone().position(|alias| name.is(alias));
                found.map(|number| (number, name.span)).or_else(|| self.unknown(plan, "alias", name, aliases))
            }
            Step::Use(name) => self.used(plan, name).map(|number| (number, name.span)),
        }
    }

    /// The instance whose fragment has this name, or else whose file has this stem.
    fn used(&mut self, plan: &PassPlan, name: &Token) -> Option<usize> {
        let (instances, lines) = (self.instances, &self.declared.lines);
        let declared_name = |number: usize| instances[number].fragment.name.text;
        let stem = |number: usize| {
            let file = lines[number].0.path.rsplit(['/', '\\', ':']).next().unwrap_or_default();
            file.rsplit_once('.').map_or(file, |(stem, _)| stem)
        };
        let loaded = 0..self.effect.fragments.len();
        let mut found: Vec<usize> = loaded.clone().filter(|&number| name.is(declared_name(number))).collect();
        if found.len() != 1 {
            let by_stem: Vec<usize> = loaded.clone().filter(|&number| name.is(stem(number))).collect();
            found = if found.is_empty() || by_stem.len() == 1 { by_stem } else { found };
        }
        match found[..] {
            [] => self.unknown(plan, "fragment", name, loaded.map(declared_name)),
            [only] => Some(only),
            _ => {
                let error = plan.error(
                    self.diagnostics,
                    "ambiguous-fragment",
                    name.span,
                    format!("`{}` names several fragments", name.text),
                );
                found.iter().for_each(|&number| _ = error.label(instances[number].span, "it could be this one"));
                None
            }
        }
    }

    fn unknown<'n, T>(
        &mut self,
        plan: &PassPlan,
        what: &str,
        name: &Token,
        known: impl Iterator<Item = &'n str>,
    ) -> Option<T> {
        let error =
            plan.error(self.diagnostics, "unknown-fragment", name.span, format!("unknown {what} `{}`", name.text));
        if let Some(near) = suggest(name.text, known) {
            error.help(format!("did you mean `{near}`?"));
        }
        None
    }

    fn member(&mut self, plan: &PassPlan, number: usize, flags: &[&str]) -> Member<'a> {
        let instance = &self.instances[number];
        let fragment = instance.fragment;
        let declarations: Vec<_> =
            fragment.declarations.iter().filter(|declared| fragment.holds(declared.condition, flags)).collect();
        for section in [Section::Vertex, Section::Interpolators, Section::PixelOutputs] {
            let names = declarations.iter().filter(|declared| declared.section == section);
            refuse_repeats(
                "declaration",
                names.map(|declared| (declared.name.text, declared.name.span)),
                self.diagnostics,
            );
        }
        let blocks = Stage::BOTH.map(|stage| {
            self.choose(
                plan,
                fragment.blocks.iter().filter(|block| block.stage == stage && fragment.holds(block.condition, flags)),
            )
        });
        Member { number, instance, declarations, blocks, varyings: Vec::new() }
    }

    /// The block with the highest profile that fits, and then the one with a condition.
    fn choose(
        &mut self,
        plan: &PassPlan,
        blocks: impl Iterator<Item = &'a Block<'a>> + Clone,
    ) -> Option<&'a Block<'a>> {
        let (first, target) = (blocks.clone().next()?, self.profile);
        let rank = |block: &Block| (block.profile, block.condition.is_some());
        let fitting = blocks.filter(|block| block.profile <= Some(target));
        let Some(best) = fitting.clone().max_by_key(|block| rank(block)) else {
            let message = format!("no {} block of this fragment fits profile {}", first.stage.name(), target.name());
            plan.error(self.diagnostics, "no-block-fits", first.span, message);
            return None;
        };
        if let Some(rival) = fitting.clone().find(|block| rank(block) == rank(best) && block.span != best.span) {
            plan.error(
                self.diagnostics,
                "ambiguous-block",
                best.span,
                format!("two {} blocks apply equally", best.stage.name()),
            )
            .label(rival.span, "this is the other");
        }
        Some(best)
    }
}

fn warn_of_unknown_flags(instances: &[Instance], diagnostics: &mut Diagnostics) {
    let defined = || instances.iter().flat_map(|instance| &instance.fragment.defines).copied();
    // The library's flags are not misspelt; they belong to fragments that this effect does without.
    for condition in
        instances.iter().filter(|instance| !instance.is_built_in).flat_map(|instance| &instance.fragment.conditions)
    {
        condition.for_each_flag(&mut |flag| {
            if !defined().any(|name| flag.is(name)) {
                let warning = diagnostics.warning(
                    "unknown-flag",
                    flag.span,
                    format!("no fragment of the effect defines `{}`", flag.text),
                );
                if let Some(near) = suggest(flag.text, defined()) {
                    warning.help(format!("did you mean `{near}`?"));
                }
            }
        });
    }
}
