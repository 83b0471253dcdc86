//! Checks a material against its shader.

use prismc_assets::material::{DEFAULT_SHADER, SKINNED_SHADER, check_shader};
use prismc_assets::{ErrorKind, Result, files};
use prismc_compiler::reflection::Reflection;
use prismc_compiler::{Compiler, Entry, Failure, FileSource, Options, Output, Source, Stage, Target};

use crate::{Cook, invalid};

impl Cook<'_> {
    /// A shader that cannot be read or compiled here may be whole in the game, so that is only a warning.
    pub(crate) fn check_shader(&mut self, shader: &str) -> Result<()> {
        let path = files::resolve("", shader)?;
        let outcome = match self.loader.read(&path) {
            Err(error) if error.kind == ErrorKind::Missing && [DEFAULT_SHADER, SKINNED_SHADER].contains(&shader) => {
                return Ok(());
            }
            Err(error) => Err(error),
            Ok(_) if files::extension(&path) != "hlsl" => Err(invalid("only HLSL is reflected here").at(&path)),
            Ok(_) => {
                let mut dependencies = Vec::new();
                let reflections = reflect(&path, self.files, &mut dependencies);
                dependencies.into_iter().for_each(|path| self.loader.depend_on(path));
                reflections.map_err(|cause| invalid(cause).at(&path))
            }
        };
        match outcome {
            Ok(reflections) => reflections
                .iter()
                .try_for_each(check_shader)
                .map_err(|error| error.within(format_args!("the shader `{path}`"))),
            Err(cause) => {
                self.loader.warnings.push(cause.within("the material's shader is not checked"));
                Ok(())
            }
        }
    }
}

/// Every vertex and pixel shader in a file. DXIL is the target whose bindings are the registers as they are written.
fn reflect(path: &str, files: &dyn FileSource, dependencies: &mut Vec<String>) -> Result<Vec<Reflection>, String> {
    let (mut compiler, options) =
        (Compiler::trusting_cache(), Options { target: Target::Dxil, reflect: true, ..Options::default() });
    let first_error =
        |failure: &Failure| failure.diagnostics.last().map(|error| error.message.clone()).unwrap_or_default();
    let Output { value: functions, dependencies: read, .. } =
        compiler.functions(Source::file(path), &options, files).map_err(|failure| {
            dependencies.clone_from(&failure.dependencies);
            first_error(&failure)
        })?;
    *dependencies = read;
    let mut reflections = Vec::new();
    for function in functions.into_iter().filter(|function| !function.is_called) {
        if matches!(function.stage, Some(Stage::Vertex | Stage::Pixel)) {
            let options = Options { entry: Entry::Named(function.name), stage: function.stage, ..options.clone() };
            let shader =
                compiler.compile(Source::file(path), &options, files).map_err(|failure| first_error(&failure))?;
            reflections.extend(shader.reflection);
        }
    }
    if reflections.is_empty() { Err("it has no vertex or pixel shader".to_owned()) } else { Ok(reflections) }
}
