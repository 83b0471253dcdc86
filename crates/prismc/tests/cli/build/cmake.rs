//! The CMake module, with real CMake and both of its common generators.

use super::INCLUDING;
use crate::{PRISMC, Project};

const LISTS: &str = "
cmake_minimum_required(VERSION 3.22)
project(game C)
include(${MODULE})
add_executable(game main.c)
prismc_add_shaders(game SOURCES a.hlsl FORMAT headers BACKENDS vulkan opengl INCLUDE_DIRECTORIES \"my headers\")
prismc_stage_assets(game LAYERS assets engine BACKENDS vulkan DEFINES VALUE=70009)
";

/// Prints the name of each array, and any of the tests' values that it holds.
const PROGRAM: &str = "
#include <stdio.h>
#include \"game_shaders.h\"
int main(void) {
    const unsigned *words = (const unsigned *)g_a_spv;
    for (int row = 0; row < g_game_shaders_count; row++) printf(\"%s \", g_game_shaders[row].name);
    for (int at = 0; at < g_a_spv_size / 4; at++) if (words[at] / 10 == 7000) printf(\"%u\", words[at]);
    return g_a_glsl[g_a_glsl_size];
}";

#[test]
fn one_run_brings_shaders_assets_and_the_program_up_to_date() {
    for generator in ["Ninja", "Unix Makefiles"] {
        let project = Project::new(&[
            ("CMakeLists.txt", LISTS),
            ("main.c", PROGRAM),
            ("a.hlsl", INCLUDING),
            ("my headers/value.hlsli", "#define VALUE 70001"),
            ("assets/readme", ""),
            ("engine/maps/b.hlsl", crate::VALUED),
        ]);
        let run = |program: &str, arguments: &[&str]| {
            let run = project.spawn(project.isolated(program).args(arguments));
            assert_eq!(run.code, 0, "{generator}: {}{}", run.stdout, run.stderr);
            run.stdout
        };
        let module = format!("-DMODULE={}/../../cmake/Prismc.cmake", env!("CARGO_MANIFEST_DIR"));
        run("cmake", &["-Bbuild", "-G", generator, &module, &format!("-DPRISMC_EXECUTABLE={PRISMC}")]);
        let build = || run("cmake", &["--build", "build"]);
        let play = || run(project.path("build/game").to_str().unwrap(), &[]);
        build();
        assert_eq!(play(), "a.glsl a.spv 70001");
        assert!(project.has_word("build/assets/maps/b.spv", 70009));
        // Makefiles run a command once more after they first read its depfile.
        build();
        assert!(!build().contains("Building"), "{generator}");

        project.write("my headers/value.hlsli", "#define VALUE 70002");
        project.write("engine/maps/new", "");
        build();
        assert_eq!(play(), "a.glsl a.spv 70002");
        assert_eq!(project.outputs("build/assets"), "maps/b.spv maps/new readme");
        project.remove("build/assets/readme");
        build();
        project.remove("engine/maps");
        build();
        assert_eq!(project.outputs("build/assets"), "readme");
    }
}
