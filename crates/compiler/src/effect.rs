//! Effects: files whose techniques say which functions to compile, and how.

pub use prismc_abi::effect::{Annotation, Effect as Description, Parameter, Pass, PassShader, State, Technique, Value};
use prismc_abi::reflection::Reflection;

use crate::job::Worker;
use crate::stitch::{self, Stitched};
use crate::{Compiler, Diagnostic, Failure, FileSource, Options, Output, Source};

/// An effect with all its passes compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Effect {
    pub description: Description,
    /// One for each shader of each pass, in the order of `description`.
    pub shaders: Vec<CompiledShader>,
}

#[derive(Clone, Debug)]
pub struct CompiledShader {
    pub bytes: Vec<u8>,
    /// Present if [`Options::reflect`] is set.
    pub reflection: Option<Reflection>,
    /// As [`Shader::listing`](crate::Shader::listing).
    pub listing: Option<String>,
}

impl Effect {
    /// Each shader with what it belongs to.
    pub fn passes(&self) -> impl Iterator<Item = (&Technique, &Pass, &PassShader, &CompiledShader)> {
        let passes = self
            .description
            .techniques
            .iter()
            .flat_map(|technique| technique.passes.iter().map(move |pass| (technique, pass)));
        let shaders =
            passes.flat_map(|(technique, pass)| pass.shaders.iter().map(move |shader| (technique, pass, shader)));
        shaders.zip(&self.shaders).map(|((technique, pass, shader), compiled)| (technique, pass, shader, compiled))
    }

    /// For each shader, `<technique>.<pass>.<stage>`, which tells its file from the others'.
    pub fn shader_names(&self) -> impl Iterator<Item = String> {
        self.passes().map(|(technique, pass, shader, _)| {
            let group = technique.group.as_ref().map_or(String::new(), |group| format!("{group}."));
            let element = shader.element.map_or(String::new(), |element| element.to_string());
            format!("{group}{}.{}.{}s{element}", technique.name, pass.name, &shader.stage.name()[..1])
        })
    }
}

impl Compiler {
    /// Compiles every pass of an effect, or of a `.stitchedeffect`, whose placeholders are [`Options::defines`].
    /// The entry point and the stage in `options` play no part; [`Language::EFFECT`](crate::Language::EFFECT) is the
    /// usual language.
    pub fn compile_effect(
        &mut self,
        source: Source<'_>,
        options: &Options,
        files: &dyn FileSource,
    ) -> Result<Output<Effect>, Failure> {
        let mut options = Options { stage: None, ..options.clone() };
        options.language.legacy = true;
        if !stitch::is_stitched(source.path) {
            return self.run(source, &options, files, Worker::compile_effect);
        }
        let placeholders = std::mem::take(&mut options.defines);
        let stitch_options = stitch::Options { profile: options.stitch_profile, placeholders: &placeholders };
        let Output { value: stitched, dependencies, warnings } = stitch::stitch(source, &stitch_options, files)?;
        let adopt = |diagnostics: Vec<Diagnostic>, included: Vec<String>| {
            let relocated = diagnostics.into_iter().map(|diagnostic| stitched.relocate(diagnostic));
            let mut all = warnings.clone();
            // A fragment that is in several passes is wrong in each.
            for diagnostic in relocated {
                if !all.contains(&diagnostic) {
                    all.push(diagnostic);
                }
            }
            (all, dependencies.iter().cloned().chain(included.into_iter().skip(1)).collect())
        };
        match self.run(stitched.source(), &options, files, Worker::compile_stitched) {
            Ok(Output { mut value, dependencies, warnings }) => {
                note_origins(&stitched, &mut value.description);
                let (warnings, dependencies) = adopt(warnings, dependencies);
                Ok(Output { value, dependencies, warnings })
            }
            Err(failure) => {
                let (diagnostics, dependencies) = adopt(failure.diagnostics, failure.dependencies);
                Err(Failure { diagnostics, dependencies })
            }
        }
    }

    /// Whether a file is an effect: stitched, or with a technique once it is preprocessed.
    pub fn is_effect(&mut self, source: Source<'_>, options: &Options, files: &dyn FileSource) -> bool {
        stitch::is_stitched(source.path)
            || self.run(source, options, files, Worker::has_techniques).is_ok_and(|output| output.value)
    }
}

fn note_origins(stitched: &Stitched, description: &mut Description) {
    // The effect declares them in the same order, after those of header code.
    let mut origins = stitched.parameters().iter().peekable();
    for parameter in &mut description.parameters {
        let origin = origins.next_if(|origin| origin.name == parameter.name);
        parameter.origin = origin.map(|origin| (origin.instance.clone(), origin.written_name.clone()));
    }
}
