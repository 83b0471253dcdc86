//! Everything here draws on one device, from the main thread, as SDL requires. The validation layer must stay silent.

/// Lists a module's tests.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$((concat!(module_path!(), "::", stringify!($name)), $name)),*];
    };
}

mod command;
mod display;
mod formulas;
mod instances;
mod light;
mod meshes;
mod shaders;
mod studio;
mod twin;
mod voxels;
mod window;

use std::cell::RefCell;
use std::fs;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use prismc_names::Mounts;
use prismc_preview::{Gpu, Renderer, Shaders};

type Test = (&'static str, fn(&mut Renderer));

const CUBE_CAPACITY: usize = 64;
const LOG: &str = "validation.log";

thread_local! {
    static RENDERER: RefCell<Option<Renderer>> = const { RefCell::new(None) };
}

fn start() -> Renderer {
    let settings = ["debug_action = VK_DBG_LAYER_ACTION_LOG_MSG", "report_flags = error,warn", "log_filename = "];
    let settings = settings.map(|setting| format!("khronos_validation.{setting}")).join("\n");
    fs::write("vk_layer_settings.txt", format!("{settings}{LOG}\n")).unwrap();
    sdl3::hint::set("SDL_VIDEO_DRIVER", "offscreen");
    let gpu = Gpu::new(&sdl3::init().unwrap().video().unwrap(), true).unwrap();
    let shaders = Shaders::new(prismc_translate::TOOLCHAIN, gpu.format(), Mounts::default(), None);
    Renderer::new(gpu, shaders, CUBE_CAPACITY).unwrap()
}

fn validation_messages() -> String {
    fs::read_to_string(LOG).expect("the Vulkan validation layer must be installed, and makes this file")
}

fn run(test: fn(&mut Renderer)) {
    RENDERER.with_borrow_mut(|renderer| {
        let renderer = renderer.get_or_insert_with(start);
        let known = validation_messages().len();
        test(renderer);
        assert_eq!(&validation_messages()[known..], "");
    });
}

fn main() -> ExitCode {
    // The layer reads its settings from the working directory, where the tests write their files too.
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    let drawing = [formulas::TESTS, voxels::TESTS, light::TESTS, display::TESTS, instances::TESTS, meshes::TESTS];
    let all = [drawing.concat(), [shaders::TESTS, command::TESTS, window::TESTS].concat()].concat();
    let trial = |(name, test): Test| {
        Trial::test(name, move || {
            run(test);
            Ok(())
        })
    };
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    let conclusion = libtest_mimic::run(&arguments, all.into_iter().map(trial).collect());
    if RENDERER.take().is_some() {
        assert_eq!(validation_messages(), "", "from starting or stopping");
    }
    conclusion.exit_code()
}
