//! `prismc preview`.

mod arguments;
mod headless;
mod open;
mod viewer;
mod watch;
mod window;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use prismc_formats::Toolchain;

use self::arguments::Arguments;
use self::viewer::{Viewer, print_error};
use crate::{Error, Result};

/// Runs a command line, the program's name included.
pub fn run(toolchain: Toolchain, command_line: impl Iterator<Item = OsString>) -> ExitCode {
    // `prismc` passes its command on.
    let words = command_line.enumerate().filter(|(index, word)| *index != 1 || word != "preview");
    match show(toolchain, &Arguments::parse_from(words.map(|word| word.1))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            print_error(&error);
            ExitCode::FAILURE
        }
    }
}

fn show(toolchain: Toolchain, arguments: &Arguments) -> Result<()> {
    let is_headless = arguments.screenshot.is_some() || arguments.benchmark.is_some();
    // Elsewhere there is always a display, and Metal needs its own video driver.
    if is_headless && cfg!(target_os = "linux") {
        sdl3::hint::set("SDL_VIDEO_DRIVER", "offscreen");
    }
    // Ctrl-C stops the program even while it reads no events.
    sdl3::hint::set("SDL_NO_SIGNAL_HANDLERS", "1");
    let sdl = sdl3::init()?;
    let video = sdl.video()?;
    // SDL falls back on drivers that show nothing.
    if !is_headless && ["offscreen", "dummy"].contains(&video.current_video_driver()) {
        return Err(Error::Invalid(
            "there is no display to open a window on; `--screenshot FILE.png` needs none".into(),
        ));
    }
    let mut viewer = Viewer::new(toolchain, &video, arguments)?;
    if is_headless { headless::run(&mut viewer) } else { window::run(&sdl, &video, &mut viewer) }
}
