//! A user's pixel shader or effect on a standard shape. What it declares is filled in by guessing from names.

mod uniforms;
mod vertex;

use glam::UVec2;
use prismc_assets::Texture;
use prismc_compiler::effect::{Effect, Parameter};
use prismc_compiler::engine::Class;
use prismc_compiler::reflection::Resource;
use prismc_compiler::{DiskFiles, Entry, Source, Stage};
use prismc_formats::{Options, SourceKind, language_of};
use sdl3::gpu::RenderPass;

use self::uniforms::Block;
use crate::gpu::pipeline::Pass;
use crate::gpu::program::{Commands, Compiled, Input, Program};
use crate::gpu::texture::Sampled;
use crate::{Error, Frame, Mesh, Renderer, Result, Shaders, Shape, textures};

pub struct Custom {
    program: Program,
    mesh: Mesh,
    /// Those of the vertex shader and those of the pixel shader, which may differ in all but their names.
    blocks: [Vec<Block>; 2],
    textures: Vec<(String, Sampled)>,
}

/// What the user chose in place of a guess.
#[derive(Clone, Default)]
pub struct Choices {
    /// A pixel shader's function, or an effect's technique, pass or `technique.pass`.
    pub entry: Option<String>,
    pub values: Vec<(String, Vec<f32>)>,
    pub textures: Vec<(String, Texture)>,
}

struct Stages {
    vertex: Option<Compiled>,
    pixel: Compiled,
    /// An effect's.
    parameters: Vec<Parameter>,
}

impl Custom {
    pub fn new(renderer: &mut Renderer, path: &str, shape: Shape, choices: &Choices) -> Result<Self> {
        let (shaders, source) = (&mut renderer.shaders, Source::file(path));
        let mut options = shaders.options.clone();
        options.compiler.language = language_of(path);
        let is_hlsl = options.kind_of(source, &shaders.files) == SourceKind::Hlsl;
        let stages = match is_hlsl && shaders.compiler.is_effect(source, &options.for_compiler(), &shaders.files) {
            true => effect_pass(shaders, source, &options, choices.entry.as_deref())?,
            false => entry_points(shaders, source, &options, choices.entry.as_deref())?,
        };
        // Reflection has neither the names of varyings nor the side that a matrix is multiplied on.
        let text = is_hlsl.then(|| shaders.compiler.preprocess(source, &options.for_compiler(), &shaders.files).ok());
        let text = text.flatten().map(|output| output.value).unwrap_or_default();
        let Stages { vertex, pixel, parameters } = stages;
        let vertex = vertex.map_or_else(|| vertex::feeding(shaders, pixel.entry(), &text), Ok)?;

        let (vertices, indices) = shape.build();
        let (feed, bytes) = vertex::attributes(vertex.entry(), &vertices, &text);
        let [vertex_blocks, pixel_blocks] = [&vertex, &pixel].map(|shader| {
            let blocks = resources(shader, Class::UniformBuffers);
            blocks.map(|block| Block::new(block, &parameters, &choices.values, &text)).collect::<Result<Vec<_>>>()
        });
        let custom = Self {
            program: renderer.gpu.program(&vertex, &pixel, feed)?,
            mesh: Mesh::unchecked(&renderer.gpu, &bytes, &indices)?,
            blocks: [vertex_blocks?, pixel_blocks?],
            textures: choose_textures(renderer, [&vertex, &pixel], choices)?,
        };
        custom.check_choices(choices)?;
        custom.program.pipeline(&renderer.gpu, Pass::Forward.into())?;
        Ok(custom)
    }

    fn check_choices(&self, choices: &Choices) -> Result<()> {
        let mut values = choices.values.iter().map(|value| &value.0);
        let mut textures = choices.textures.iter().map(|texture| &texture.0);
        let unused = (values.find(|name| !self.blocks.iter().flatten().any(|block| block.has(name))))
            .or_else(|| textures.find(|name| !self.textures.iter().any(|texture| is_named(&texture.0, name))));
        unused.map_or(Ok(()), |name| Err(Error::Invalid(format!("`{name}` is set, but the shader uses no such thing"))))
    }

    pub(crate) fn draw(&self, commands: Commands<'_>, pass: &RenderPass, frame: &Frame<'_>, size: UVec2) -> Result<()> {
        let textures: Vec<_> =
            self.textures.iter().map(|(name, sampled)| (&name[..], Input::Texture(sampled))).collect();
        commands.bind(pass, &self.program, Pass::Forward.into(), &[&textures])?;
        for (stage, blocks) in [Stage::Vertex, Stage::Pixel].into_iter().zip(&self.blocks) {
            for block in blocks {
                commands.rebind(pass, &self.program, stage, (&block.name, Input::Bytes(&block.bytes(frame, size))));
            }
        }
        self.mesh.draw(pass);
        Ok(())
    }
}

/// Whether `declared` is `name`, or ends with it after a `.` or a stitched instance's `_`.
fn is_named(declared: &str, name: &str) -> bool {
    declared.strip_suffix(name).is_some_and(|before| before.is_empty() || before.ends_with(['.', '_']))
}

fn resources(shader: &Compiled, class: Class) -> impl Iterator<Item = &Resource> {
    shader.reflection.resources.iter().filter(move |resource| Class::of(resource) == Some(class))
}

fn choose_textures(
    renderer: &mut Renderer,
    shaders: [&Compiled; 2],
    choices: &Choices,
) -> Result<Vec<(String, Sampled)>> {
    let (checker, bumps) = (textures::checker()?, textures::tiles()?);
    let choose = |Resource { name, .. }: &Resource| {
        let is_normal = ["normal", "bump"].iter().any(|word| name.to_lowercase().contains(word));
        let chosen = choices.textures.iter().rfind(|choice| is_named(name, &choice.0)).map(|choice| &choice.1);
        Ok((name.clone(), renderer.upload(chosen.unwrap_or(if is_normal { &bumps } else { &checker }))?))
    };
    shaders.into_iter().flat_map(|shader| resources(shader, Class::Samplers)).map(choose).collect()
}

/// The chosen or the first pixel shader, and the file's vertex shader if it has exactly one.
fn entry_points(shaders: &mut Shaders, source: Source<'_>, options: &Options, entry: Option<&str>) -> Result<Stages> {
    let outcome = (shaders.toolchain.functions)(&mut shaders.compiler, source, options, &shaders.files);
    let functions = shaders.noting(outcome, |output| (&output.dependencies, &[]))?.value;
    let of_stage = |stage| functions.iter().filter(move |it| it.is_candidate() && it.stage == Some(stage));
    let mut compile = |name: &str, stage| {
        let mut options = options.clone();
        (options.compiler.entry, options.compiler.stage) = (Entry::Named(name.into()), Some(stage));
        shaders.compile(source, &options, &DiskFiles)
    };
    let pixel = match entry.or_else(|| of_stage(Stage::Pixel).next().map(|function| &function.name[..])) {
        Some(name) => compile(name, Stage::Pixel)?,
        None if functions.iter().any(|function| function.is_candidate()) => {
            return Err(Error::Invalid(format!("`{}` has no pixel shader to show", source.path)));
        }
        // Most likely the file is in the middle of an edit, which the compiler can say more about.
        None => compile("main", Stage::Pixel)?,
    };
    let vertex = match of_stage(Stage::Vertex).collect::<Vec<_>>()[..] {
        [only] => match compile(&only.name, Stage::Vertex) {
            // A helper that returns the varyings looks like a vertex shader, but for its parameters.
            Err(Error::Shader(failure)) if failure.diagnostics.iter().all(|it| it.code == "missing-semantic") => None,
            outcome => Some(outcome?),
        },
        _ => None,
    };
    Ok(Stages { vertex, pixel, parameters: Vec::new() })
}

/// The chosen pass, or the first that has a pixel shader.
fn effect_pass(shaders: &mut Shaders, source: Source<'_>, options: &Options, entry: Option<&str>) -> Result<Stages> {
    let outcome = (shaders.toolchain.compile_effect)(&mut shaders.compiler, source, options, &shaders.files);
    let effect: Effect = shaders.noting(outcome, |output| (&output.dependencies, &output.warnings))?.value;
    let chosen = effect.passes().find(|(technique, pass, shader, _)| {
        let names = [&technique.name, &pass.name, &format!("{}.{}", technique.name, pass.name)];
        shader.stage == Stage::Pixel && entry.is_none_or(|entry| names.iter().any(|name| *name == entry))
    });
    let of_stage = |stage| {
        let (.., shader) = effect
            .passes()
            .find(|it| chosen.is_some_and(|chosen| std::ptr::eq(chosen.1, it.1)) && it.2.stage == stage)?;
        Some(Compiled { bytes: shader.bytes.clone(), reflection: shader.reflection.clone()? })
    };
    let missing = || Error::Invalid(format!("`{}` has no such pass with a pixel shader", source.path));
    let (vertex, pixel) = (of_stage(Stage::Vertex), of_stage(Stage::Pixel).ok_or_else(missing)?);
    Ok(Stages { vertex, pixel, parameters: effect.description.parameters })
}
