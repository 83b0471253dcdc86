//! Links the `dist` binary statically and at a fixed address on Linux. Loading libraries and relocating would otherwise
//! take longer than compiling a shader.
//!
//! `-C target-feature=+crt-static` cannot be set for one profile or one crate, so the linker is steered instead: the
//! names of the shared libraries that Rust asks for are shadowed by linker scripts that name the archives.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SHADOWED: [&str; 7] = ["c", "m", "dl", "rt", "util", "pthread", "gcc_s"];
const ARCHIVES: [&str; 4] = ["libc.a", "libm.a", "libgcc.a", "libgcc_eh.a"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Cargo names a custom profile only in this path: <target>/<profile>/build/<package>/out.
    let is_dist = out.ancestors().nth(3).is_some_and(|profile| profile.ends_with("dist"));
    let target = env::var("TARGET")?;
    if !is_dist || !target.ends_with("-linux-gnu") || target != env::var("HOST")? {
        return Ok(());
    }
    let Some(archives) = ARCHIVES.iter().map(|name| locate(name)).collect::<Option<Vec<_>>>() else {
        println!(
            "cargo::warning=the static C library is not installed, so prismc is linked dynamically and starts slower"
        );
        return Ok(());
    };
    for name in SHADOWED {
        fs::write(out.join(format!("lib{name}.so")), format!("GROUP({})\n", archives.join(" ")))?;
    }
    for argument in ["-static", "-no-pie", &format!("-L{}", out.display())] {
        println!("cargo::rustc-link-arg-bin=prismc={argument}");
    }
    Ok(())
}

/// The quoted path of a library that the C compiler knows.
fn locate(name: &str) -> Option<String> {
    let output = Command::new("cc").arg(format!("-print-file-name={name}")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?;
    Path::new(path.trim()).is_file().then(|| format!("\"{}\"", path.trim()))
}
