//! The renderer's shaders, which are replaced all together or not at all.

use prismc_compiler::Stage;
use sdl3::gpu::PrimitiveType;

use crate::gpu::pipeline::Pass;
use crate::gpu::program::{Feed, Kernel, Program};
use crate::mesh::Layout;
use crate::{Error, Gpu, Result, Shaders};

const PASSES: [(Pass, &str); 4] = [
    (Pass::Shadow, "SHADOW_PASS"),
    (Pass::GBuffer, "GBUFFER_PASS"),
    (Pass::Forward, "FORWARD_PASS"),
    (Pass::Transparent, "TRANSPARENT_PASS"),
];

pub(super) struct Programs {
    /// For each vertex format.
    pub meshes: Vec<ByPass>,
    pub cubes: ByPass,
    pub points: ByPass,
    /// The shadows of small cubes.
    pub specks: Program,
    pub lighting: Kernel,
    pub prefilter: Kernel,
    pub present: Program,
    pub text: Program,
}

pub(super) struct ByPass(Vec<(Pass, Program)>);

impl Programs {
    pub fn new(gpu: &Gpu, shaders: &mut Shaders, layouts: &[Layout]) -> Result<Self> {
        let mut pulling = |stem, defines: &[&str], primitive| {
            let [vertex, pixel] = [Stage::Vertex, Stage::Pixel].map(|stage| shaders.compile_stem(stem, stage, defines));
            gpu.program(&vertex?, &pixel?, Feed { primitive, ..Feed::default() })
        };
        let mut loose = |kind, primitive| {
            let deferred =
                PASSES[..2].iter().map(|&(pass, name)| Ok((pass, pulling("cubes", &[kind, name], primitive)?)));
            deferred.collect::<Result<_>>().map(ByPass)
        };
        Ok(Self {
            cubes: loose("CUBES", PrimitiveType::TriangleList)?,
            points: loose("POINTS", PrimitiveType::PointList)?,
            specks: pulling("cubes", &["SPECKS", "SHADOW_PASS"], PrimitiveType::TriangleList)?,
            present: pulling("present", &[], PrimitiveType::TriangleList)?,
            text: pulling("text", &[], PrimitiveType::TriangleStrip)?,
            lighting: gpu.kernel(&shaders.compile_stem("lighting", Stage::Compute, &[])?)?,
            prefilter: gpu.kernel(&shaders.compile_stem("prefilter", Stage::Compute, &[])?)?,
            meshes: layouts.iter().map(|layout| ByPass::new(gpu, shaders, layout)).collect::<Result<_>>()?,
        })
    }
}

impl ByPass {
    pub fn new(gpu: &Gpu, shaders: &mut Shaders, layout: &Layout) -> Result<Self> {
        let stems = &layout.shaders;
        // What the G-buffer takes is never drawn opaque in the forward pass.
        let forward = if stems.gbuffer.is_empty() { &stems.forward } else { "" };
        let mut programs = Vec::new();
        for (&(pass, name), stem) in PASSES.iter().zip([&stems.shadow, &stems.gbuffer, forward, &stems.transparent]) {
            if stem.is_empty() {
                continue;
            }
            let vertex = shaders.compile_stem(stem, Stage::Vertex, &[name])?;
            let locations = vertex.entry().inputs.iter().filter(|input| input.system_value.is_none());
            let attribute = |location| {
                let missing = || format!("`{stem}` reads location {location}, which its vertex layout lacks");
                layout.attribute(location).ok_or_else(|| Error::Invalid(missing()))
            };
            let attributes = locations.filter_map(|input| input.location).map(attribute).collect::<Result<_>>()?;
            let feed = Feed { stride: layout.stride, attributes, ..Feed::default() };
            programs.push((pass, gpu.program(&vertex, &shaders.compile_stem(stem, Stage::Pixel, &[name])?, feed)?));
        }
        Ok(Self(programs))
    }

    pub fn get(&self, pass: Pass) -> Option<&Program> {
        self.0.iter().find(|program| program.0 == pass).map(|program| &program.1)
    }
}
