//! The library's calls, on sources in memory. The command line's tests execute what they write.

mod bindings;
mod errors;
mod matrix;

use prismc_compiler::reflection::Reflection;
use prismc_compiler::{Compiler, Entry, Failure, MemoryFiles, Shader, Source};
use prismc_translate::{Format, Options};

/// One pixel shader in each language: it scales a texture by a uniform.
const HLSL: (&str, &str) = (
    "tint.hlsl",
    "cbuffer Tint : register(b2) { float gain; float3 colour; }
    Texture2D image : register(t1);
    SamplerState smooth : register(s1);
    float4 main(float2 uv : TEXCOORD0) : SV_Target { return image.Sample(smooth, uv) * float4(colour, gain); }",
);
const GLSL: (&str, &str) = (
    "tint.frag",
    "#version 450
    layout(binding = 2) uniform Tint { float gain; vec3 colour; };
    layout(binding = 1) uniform sampler2D image;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 result;
    vec4 fetch(sampler2D from) { return texture(from, uv); }
    void main() { result = fetch(image) * vec4(colour, gain); }",
);
const WGSL: (&str, &str) = (
    "tint.wgsl",
    "struct Values { gain: f32, colour: vec3f }
    @group(0) @binding(2) var<uniform> Tint: Values;
    @group(0) @binding(1) var image: texture_2d<f32>;
    @group(0) @binding(3) var filtered: sampler;
    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        return textureSample(image, filtered, uv) * vec4f(Tint.colour, Tint.gain);
    }",
);

/// A job on the first of some files.
struct Job {
    path: String,
    files: MemoryFiles,
    options: Options,
}

impl Job {
    fn new(sources: &[(&str, impl AsRef<[u8]>)], format: Format) -> Self {
        let (mut files, mut options) = (MemoryFiles::new(), Options { format, ..Options::default() });
        for (path, contents) in sources {
            files.insert(*path, contents.as_ref());
        }
        options.compiler.reflect = true;
        Self { path: sources[0].0.to_owned(), files, options }
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    fn entry(self, name: &str) -> Self {
        self.with(|options| options.compiler.entry = Entry::Named(name.to_owned()))
    }

    fn run(&self) -> Result<Shader, Failure> {
        prismc_translate::compile(&mut Compiler::new(), Source::file(&self.path), &self.options, &self.files)
    }

    #[track_caller]
    fn shader(&self) -> Shader {
        self.run().unwrap_or_else(|failure| panic!("{} to {:?}:\n{failure}", self.path, self.options.format))
    }

    #[track_caller]
    fn text(&self) -> String {
        String::from_utf8(self.shader().bytes).unwrap()
    }

    #[track_caller]
    fn reflection(&self) -> Reflection {
        self.shader().reflection.unwrap()
    }

    /// Each resource as `name set.binding`, in order.
    #[track_caller]
    fn slots(&self) -> String {
        let resources = self.reflection().resources.into_iter();
        resources.map(|it| format!("{} {}.{}", it.name, it.set, it.binding)).collect::<Vec<_>>().join(", ")
    }

    /// The first error must be at `place`, which is `file:line`, and say `message`.
    #[track_caller]
    fn fails(&self, place: &str, message: &str) -> Failure {
        let failure = self.run().expect_err("the job must fail");
        let error = &failure.diagnostics[0];
        let found = error.place.as_ref().map_or(String::new(), |at| format!("{}:{}", at.file, at.line));
        assert!(found == place && error.message.contains(message), "{failure}");
        failure
    }
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
