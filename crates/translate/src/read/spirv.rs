//! SPIR-V as a source.

use prismc_compiler::{Failure, Function, Output};
use prismc_formats::Format;

use super::{Input, choose, declared};
use crate::job::Job;
use crate::module::{Index, Module};
use crate::write::describe;

pub(crate) fn functions(job: &Job<'_>) -> Result<Output<Vec<Function>>, Failure> {
    let module = Module::load_untrusted(job.source.path, &job.contents()?)?;
    Ok(output(job, entries(&module)))
}

pub(super) fn read(job: &Job<'_>) -> Result<Output<Input>, Failure> {
    let bytes = job.contents()?;
    let mut module = Module::load_untrusted(job.source.path, &bytes)?;
    module.select(choose(job, &entries(&module))?);
    if job.options.format != Format::Spirv || job.rebinding_engine().is_some() {
        return Ok(output(job, Input::of_words(&module.words())));
    }
    let index = Index::new(&module);
    let reflection = job.settings.reflect.then(|| describe(index.interface(), index.descriptors()));
    Ok(output(job, Input { bytes: bytes.into_owned(), reflection, expanded: None }))
}

fn entries(module: &Module) -> Vec<Function> {
    module.entry_points().map(|entry| declared(entry.name, entry.stage)).collect()
}

fn output<T>(job: &Job<'_>, value: T) -> Output<T> {
    Output { value, dependencies: vec![job.source.path.to_owned()], warnings: Vec::new() }
}
