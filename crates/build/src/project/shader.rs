//! Compiles one permutation of a shader or an effect for one backend.

use std::fmt;

use prismc_compiler::{CheckLevel, Entry, Failure, Shader, Source};
use prismc_formats::{Options, Plan, Planned, Toolchain, is_effect, is_shader};
use prismc_reflect::{Export, Subject};

use super::naming::{Name, Template};
use super::{Container, headers};
use crate::layers::unreadable;
use crate::plan::{Context, Made, Product, Recipe, Step};

#[derive(Clone, Debug)]
pub(super) struct Compile {
    pub tools: Tools,
    pub options: Options,
    /// When empty, they are found in the source.
    pub entries: Vec<String>,
    /// Whether the entry point is named in an output even if there is only one.
    pub names_entries: bool,
    /// Whether the file is taken for a shader by its extension alone.
    pub is_guessed: bool,
    pub template: Template,
    pub container: Container,
    /// Each with what it adds to the name of the output that it describes.
    pub exports: Vec<(Export, &'static str)>,
}

/// The toolchain belongs to the program's revision and is no setting, so its debug form is empty.
#[derive(Clone, Copy)]
pub(super) struct Tools(pub Toolchain);

impl Recipe for Compile {
    fn verb(&self) -> &'static str {
        "compile"
    }

    fn run(&self, step: Step<'_>, context: &mut Context<'_>) -> Result<Made, Failure> {
        let (path, options) = (step.task.source.as_str(), options_for(&self.options, step));
        let (source, files) = (Source::file(path), context.files);
        if is_effect(path) {
            if self.entries.is_empty() && context.compiler.is_effect(source, &options.for_compiler(), files) {
                return self.effect(step, &options, context);
            }
        } else if self.is_guessed && !is_shader(path, files) {
            let mut bytes = Vec::new();
            files.read(path, &mut bytes).map_err(|cause| unreadable(path, &cause))?;
            return Ok(vec![Product::file(path.to_owned(), bytes)].into());
        }
        let (mut made, format) = (Made::default(), options.format);
        let mut add = |name: Name<'_>, Shader { bytes, reflection, warnings, .. }, warning: Option<_>| {
            let path = self.template.path(step, format, name);
            made.warnings.extend(warning.into_iter().chain(warnings));
            reflection.iter().for_each(|reflection| self.export(&path, Subject::Shader(reflection), &mut made));
            self.deliver(path, bytes, &mut made);
        };
        if options.compiler.entry == Entry::Library {
            add(Name::default(), (self.tools.0.compile)(context.compiler, source, &options, files)?, None);
            return Ok(made);
        }
        let plans = self.plan(source, &options, context);
        let is_shown = self.names_entries || plans.len() > 1;
        for plan in plans {
            let plan = plan?;
            let shader = (self.tools.0.compile)(context.compiler, source, &plan.options(&options), files)?;
            add(Name { entry: &plan.entry, stage: Some(plan.stage), is_shown }, shader, plan.warning);
        }
        Ok(made)
    }
}

impl Compile {
    fn plan(&self, source: Source<'_>, options: &Options, context: &mut Context<'_>) -> Vec<Planned> {
        let (Tools(toolchain), Context { compiler, files }) = (self.tools, context);
        if self.entries.is_empty() {
            return match options.compiler.stage {
                None => toolchain.plan_all(compiler, source, options, *files),
                Some(_) => vec![toolchain.plan_one(compiler, source, options, *files)],
            };
        }
        let plan = |entry: &String| match options.compiler.stage {
            Some(stage) => Ok(Plan { entry: entry.clone(), stage, warning: None }),
            None => {
                let mut named = options.clone();
                named.compiler.entry = Entry::Named(entry.clone());
                toolchain.plan_one(compiler, source, &named, *files)
            }
        };
        self.entries.iter().map(plan).collect()
    }

    fn effect(&self, step: Step<'_>, options: &Options, context: &mut Context<'_>) -> Result<Made, Failure> {
        let source = Source::file(&step.task.source);
        let output = (self.tools.0.compile_effect)(context.compiler, source, options, context.files)?;
        let (effect, mut made) = (&output.value, Made { warnings: output.warnings, ..Made::default() });
        self.export(&self.template.path(step, options.format, Name::default()), Subject::Effect(effect), &mut made);
        for (entry, (_, _, shader, compiled)) in effect.shader_names().zip(effect.passes()) {
            let name = Name { entry: &entry, stage: Some(shader.stage), is_shown: true };
            self.deliver(self.template.path(step, options.format, name), compiled.bytes.clone(), &mut made);
        }
        Ok(made)
    }

    fn deliver(&self, path: String, bytes: Vec<u8>, made: &mut Made) {
        self.container.deliver(path, bytes, self.options.format.target().is_none(), made);
    }

    fn export(&self, path: &str, subject: Subject<'_>, made: &mut Made) {
        for &(export, ending) in &self.exports {
            let bytes = export.write(&headers::identifier(path), subject, self.options.compiler.engine.as_ref()).into();
            let is_entry = export == Export::Json && self.container == Container::Pack;
            made.products.push(Product { path: format!("{path}{ending}"), bytes, is_entry });
        }
    }
}

/// The options of one permutation, whose macros replace any fixed ones of the same name. The first permutation checks
/// even the functions that nothing calls.
pub(super) fn options_for(base: &Options, step: Step<'_>) -> Options {
    let mut options = base.clone();
    let has_axis = |fixed: &str| step.defines().any(|own| own.split('=').next() == fixed.split('=').next());
    options.compiler.defines.retain(|fixed| !has_axis(fixed));
    options.compiler.defines.extend(step.defines().map(str::to_owned));
    options.compiler.check = if step.is_first() { CheckLevel::All } else { CheckLevel::MainFile };
    options
}

impl fmt::Debug for Tools {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
