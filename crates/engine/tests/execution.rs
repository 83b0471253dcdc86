//! Shaders that a profile has rewritten, executed.

use std::path::Path;

use prismc_engine::{Engine, Profile};
use prismc_testkit::{Compiler, Outcome, Target, check};

fn execute(profile: &str, case: &str) {
    let compiler = Compiler::ForEngine(Engine::new(Profile::from_json(profile).unwrap()));
    let outcome = check(&compiler, Target::Spirv, &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(case));
    assert!(matches!(outcome.unwrap(), Outcome::Passed));
}

/// Direct3D's raw views are tried on Vulkan, where the same case also runs with real structured buffers.
#[test]
fn raw_buffers_have_the_bytes_of_structured_ones() {
    execute(r#"{ "base": "sdl3" }"#, "buffers.hlsl");
    execute(r#"{ "base": "sdl3", "backends": { "vulkan": { "raw_buffers": true } } }"#, "buffers.hlsl");
}

#[test]
fn each_texture_is_sampled_at_its_own_slot() {
    execute(r#"{ "base": "sdl3" }"#, "textures.hlsl");
}
