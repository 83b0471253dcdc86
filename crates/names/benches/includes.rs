//! What asset names and engine profiles add to a compile, as ratios to the same compile without them.

use std::fs;
use std::time::{Duration, Instant};

use prismc_compiler::engine::Engine;
use prismc_compiler::{Compiler, DiskFiles, FileSource, Options, Source};
use prismc_names::{AssetFiles, Mounts};

const FILES_IN_FOLDER: usize = 30;
const INCLUDES: usize = 8;
const SHADER: &str = "cbuffer Look { float4 tint; float4x4 colour; } Texture2D albedo, detail; SamplerState state;
    StructuredBuffer<float4> lights;
    float4 main(float2 uv : UV) : SV_Target {
        float4 sum = 0;
        for (uint at = 0; at < 8; at++) sum += lights[at] * albedo.Sample(state, uv + at);
        return mul(colour, sum * tint + detail.Sample(state, uv));
    }";

/// The least of many runs, each with a new compiler.
fn time<F: FileSource>(path: &str, options: &Options, files: impl Fn() -> F) -> Duration {
    let once = |_| {
        let started = Instant::now();
        Compiler::new().compile(Source::file(path), options, &files()).expect("the shader is valid");
        started.elapsed()
    };
    (0..50).map(once).min().unwrap_or_default()
}

fn report(what: &str, with: Duration, without: Duration) {
    println!("{what}: {:.2}x ({with:.0?} against {without:.0?})", with.div_duration_f64(without));
}

fn main() -> std::io::Result<()> {
    let plain = Options::default();
    for folders in [10, 1000] {
        let tree = tempfile::tempdir()?;
        let root = tree.path().display().to_string();
        for at in 0..folders {
            let folder = tree.path().join(format!("p{}.package/f{at}", at / FILES_IN_FOLDER));
            fs::create_dir_all(&folder)?;
            (1..FILES_IN_FOLDER).try_for_each(|file| fs::write(folder.join(format!("{file}.png")), ""))?;
            fs::write(folder.join("m.shaderModule"), format!("float f{at}(float x) {{ return x * {at}; }}"))?;
        }
        let shader = |name: &str, literal: fn(usize) -> String| {
            let includes: String = (0..INCLUDES).map(|at| format!("#include \"{}\"\n", literal(at))).collect();
            fs::write(tree.path().join(name), includes + SHADER).map(|()| format!("{root}/{name}"))
        };
        let by_path = shader("path.hlsl", |at| format!("p0.package/f{at}/m.shaderModule"))?;
        let by_name = shader("name.hlsl", |at| format!("@root::p0.f{at}.m"))?;
        let mounted = || AssetFiles::on_disk(Mounts { root: Some(root.clone()), ..Mounts::default() });
        let (files, baseline) = (folders * FILES_IN_FOLDER, time(&by_path, &plain, || DiskFiles));
        report(&format!("{files} files, mounted but included by path"), time(&by_path, &plain, mounted), baseline);
        report(&format!("{files} files, {INCLUDES} modules by name"), time(&by_name, &plain, mounted), baseline);

        let sidecar = tree.path().join("p0.package/f0/m.shaderModule.meta");
        fs::write(sidecar, r#"{ "guid": "0a0b0c0d-1111-4222-8333-444455556666" }"#)?;
        report(&format!("{files} files, one with a sidecar"), time(&by_name, &plain, mounted), baseline);
        if folders == 10 {
            let sdl3 = Options { engine: Some(Engine::sdl3()), ..Options::default() };
            report("under sdl3", time(&by_path, &sdl3, || DiskFiles), baseline);
        }
    }
    Ok(())
}
