//! Decides what is done with each file of the tree.

use globset::{GlobMatcher, GlobSet};
use prismc_base::suggest;
use prismc_compiler::engine::Profile;
use prismc_compiler::{Diagnostic, Entry, MemoryFiles, Severity};
use prismc_driver::error;
use prismc_formats::{Format, Options, STAGES, is_effect, is_shader, language_of};
use prismc_reflect::Export;

use super::cook;
use super::manifest::{self, Checked, List, Manifest, Text, placed, slashed};
use super::naming::{PLACEHOLDERS, Template};
use super::shader::Compile;
use super::variants::{Variants, by_stem};
use crate::layers::Layers;
use crate::plan::{Action, MAX_STEPS, Task};

const STRUCTS: [(&str, (Export, &str)); 4] = [
    ("c", (Export::C, ".structs.h")),
    ("cpp", (Export::Cpp, ".structs.hpp")),
    ("rust", (Export::Rust, ".structs.rs")),
    ("csharp", (Export::CSharp, ".structs.cs")),
];
/// The endings of files that exist only to be included.
const HEADERS: [&str; 6] = [".hlsli", ".glsli", ".fxh", ".fragment", ".shadermodule", ".shadermodule.meta"];

/// What all shaders start from.
pub(super) struct Defaults<'a> {
    pub manifest: &'a Manifest,
    pub compile: Compile,
    pub backends: Vec<Format>,
    /// Whether the command line chose them, so that a table's own can only narrow them.
    pub are_backends_requested: bool,
    /// Set if the engine loads files with fixed endings.
    pub variants: Option<&'a Profile>,
}

/// A `[[shader]]` table, or what is done without one.
pub(super) struct Rule<'a> {
    manifest: &'a Manifest,
    patterns: Vec<(GlobMatcher, &'a Text)>,
    permutations: Vec<String>,
    /// For each backend, the action for a shader, an effect and, if there are such, a stem's variants.
    actions: Vec<(Format, Vec<Action>)>,
}

#[derive(Clone, Copy)]
enum Kind {
    Shader,
    Effect,
    Stem,
}

impl<'a> Defaults<'a> {
    /// `manifest` holds the table.
    pub fn rule(&self, manifest: &'a Manifest, table: Option<&'a manifest::Shader>) -> Checked<Rule<'a>> {
        let mut compile = Compile { is_guessed: table.is_none(), ..self.compile.clone() };
        let mut rule = Rule { manifest, patterns: Vec::new(), permutations: vec![String::new()], actions: Vec::new() };
        let mut backends = self.backends.clone();
        if let Some(table) = table {
            let pattern = |pattern| Ok((manifest.glob(pattern)?.compile_matcher(), pattern));
            rule.patterns = table.source.0.iter().map(pattern).collect::<Checked<_>>()?;
            rule.permutations = manifest.permutations(table)?;
            manifest.describe(table, &mut compile)?;
            let own = manifest.backends(&table.backends)?;
            match (own.is_empty(), self.are_backends_requested) {
                (true, _) => {}
                (false, true) => backends.retain(|backend| own.contains(backend)),
                (false, false) => backends = own,
            }
        }
        let tables =
            [Some((self.manifest, &self.manifest.root.options)), table.map(|table| (manifest, &table.options))];
        let configure = |format, sample| {
            let mut compile = compile.clone();
            (compile.options.format, compile.options.compiler.language) = (format, language_of(sample));
            tables
                .iter()
                .flatten()
                .try_for_each(|(manifest, table)| manifest.configure(table, &mut compile))
                .map(|()| compile)
        };
        for format in backends {
            let shader = configure(format, "")?;
            let api = self.variants.and(format.api());
            let stem = api.map(|api| Action::run(Variants(shader.clone(), api)));
            let actions = [Action::run(shader), Action::run(configure(format, "effect.fx")?)];
            rule.actions.push((format, actions.into_iter().chain(stem).collect()));
        }
        Ok(rule)
    }

    /// `groups` has the rules of each manifest. Of the first group in which any matches a file, all that match apply.
    pub fn tasks(
        &self,
        layers: &Layers,
        groups: &[Vec<Rule<'_>>],
        copied: &GlobSet,
        cooked: &cook::Rules,
    ) -> Checked<Vec<Task>> {
        let (plain, no_files) = (self.rule(self.manifest, None)?, MemoryFiles::new());
        let stems = self.variants.map(|profile| by_stem(layers, profile)).unwrap_or_default();
        let (mut tasks, mut steps) = (Vec::new(), 0);
        for (path, &layer) in &layers.files {
            let matching = |rules: &'_ Vec<Rule<'_>>| rules.iter().any(|rule| rule.matches(path));
            let mut rules: Vec<_> = groups
                .iter()
                .filter(|rules| matching(rules))
                .take(1)
                .flatten()
                .filter(|rule| rule.matches(path))
                .collect();
            let stem = self.variants.and_then(|profile| stems.get(prismc_variants::stem_of(profile, path)?));
            let is_copied = copied.is_match(path);
            let kind = match stem {
                _ if is_copied => None,
                Some(files) if files[0].0 == path => Some(Kind::Stem),
                Some(_) => continue,
                None if rules.is_empty() && is_header(path) => continue,
                None if is_effect(path) => Some(Kind::Effect),
                None => (!rules.is_empty() || is_shader(path, &no_files)).then_some(Kind::Shader),
            };
            let Some(kind) = kind else {
                let cook = if is_copied { None } else { cooked.task(path, layer) };
                tasks.push(cook.unwrap_or_else(|| Task::new(path, layer, "", Action::Copy)));
                continue;
            };
            if rules.is_empty() {
                rules.push(&plain);
            }
            for (number, rule) in (1..).zip(&rules) {
                for (format, action) in
                    rule.actions.iter().filter_map(|(format, all)| Some((format, all.get(kind as usize)?)))
                {
                    steps += rule.permutations.len();
                    if steps > MAX_STEPS {
                        return Err(error(
                            "too-many-steps",
                            format!("the build has more than {MAX_STEPS} permutations"),
                        )
                        .into());
                    }
                    let variant =
                        format.backend().to_owned() + &if number > 1 { format!(" #{number}") } else { String::new() };
                    let (source, action, permutations) = (path.clone(), action.clone(), rule.permutations.clone());
                    tasks.push(Task { source, layer, variant, action, permutations });
                }
            }
        }
        Ok(tasks)
    }
}

impl Rule<'_> {
    fn matches(&self, path: &str) -> bool {
        self.patterns.iter().any(|(pattern, _)| pattern.is_match(path))
    }

    /// A pattern that matches nothing is an error if it names one file and `is_strict`, and otherwise a warning.
    pub fn check(&self, layers: &Layers, is_strict: bool, warnings: &mut Vec<Diagnostic>) -> Checked<()> {
        for (pattern, text) in &self.patterns {
            let (path, files) = (slashed(text), || layers.files.keys().map(String::as_str));
            if layers.files.contains_key(&path) || files().any(|file| pattern.is_match(file)) {
                continue;
            }
            // The likeliest slip is to start at the manifest's folder rather than within a layer.
            let inner = files().find(|file| path.strip_suffix(file).is_some_and(|start| start.ends_with('/')));
            let message = format!("no layer has a file that matches `{path}`");
            let mut mistake = self.manifest.mistake(text.span(), message, inner.or_else(|| suggest(&path, files())));
            if is_strict && !path.contains(['*', '?', '[', '{']) {
                return Err(mistake);
            }
            mistake.severity = Severity::Warning;
            warnings.push(*mistake);
        }
        Ok(())
    }
}

impl Manifest {
    pub fn backends(&self, names: &List) -> Checked<Vec<Format>> {
        let formats = names.0.iter().map(|name| self.choose("backend", placed(name), &Format::BACKENDS));
        formats.collect::<Checked<Vec<_>>>().map(distinct)
    }

    /// Applies what a table says besides its sources, backends and options.
    fn describe(&self, table: &manifest::Shader, compile: &mut Compile) -> Checked<()> {
        let Options { compiler, .. } = &mut compile.options;
        let stages: Vec<_> =
            STAGES.iter().map(|&(name, stage)| (name, Some(stage))).chain([("library", None)]).collect();
        let stage = self.pick("stage", &table.stage, &stages)?;
        compiler.stage = stage.flatten();
        if stage == Some(None) {
            compiler.entry = Entry::Library;
        }
        let name = |definition: &str| definition.split('=').next().map(str::to_owned);
        compiler.defines.retain(|shared| !table.defines.texts().any(|own| name(own) == name(shared)));
        compiler.defines.extend(table.defines.texts().map(str::to_owned));
        compile.entries = table.entries.texts().map(str::to_owned).collect();
        compile.names_entries = compile.entries.iter().any(|entry| entry != "main");
        if let Some(output) = &table.output {
            compile.template = Template(slashed(output));
            let known: Vec<_> =
                table.axes.keys().map(|axis| axis.get_ref().as_str()).chain(PLACEHOLDERS).zip(0..).collect();
            for name in compile.template.parts().filter_map(|(_, name)| name) {
                self.choose("placeholder", (name, output.span()), &known)?;
            }
        }
        Ok(())
    }

    fn configure(&self, table: &manifest::Options, compile: &mut Compile) -> Checked<()> {
        self.apply(table, &mut compile.options)?;
        if let Some(languages) = &table.structs {
            compile.exports.retain(|export| export.0 == Export::Json);
            for language in &languages.0 {
                compile.exports.push(self.choose("language", placed(language), &STRUCTS)?);
            }
        }
        if let Some(is_wanted) = table.reflection {
            compile.exports.retain(|export| export.0 != Export::Json);
            compile.exports.extend(is_wanted.then_some((Export::Json, ".json")));
        }
        compile.options.compiler.reflect = !compile.exports.is_empty();
        Ok(())
    }
}

/// Without repeats, in the order given.
pub(super) fn distinct(formats: Vec<Format>) -> Vec<Format> {
    indexmap::IndexSet::<_>::from_iter(formats).into_iter().collect()
}

fn is_header(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.contains(".shadermodule/") || HEADERS.iter().any(|ending| path.ends_with(ending))
}
