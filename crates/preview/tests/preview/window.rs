//! The window, on an X server of its own, whose screen is a file.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use prismc_preview::Renderer;

use crate::command::{preview, write};

tests!(saving_reloads_and_errors_keep_the_last_picture);

const SIZE: [usize; 2] = [256, 192];
const PATIENCE: Duration = Duration::from_secs(120);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Waits until the middle of the screen has a colour, and an error's yellow text is there or is not.
#[track_caller]
fn expect_screen(middle: [u8; 3], has_error: bool) {
    let start = Instant::now();
    loop {
        // The pixels come last, as blue, green, red and a spare byte.
        let file = fs::read("Xvfb_screen0").unwrap();
        let pixels = file[file.len() - 4 * SIZE[0] * SIZE[1]..].as_chunks().0;
        let colours: Vec<[u8; 3]> = pixels.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect();
        let found = (colours[SIZE[0] * (SIZE[1] + 1) / 2], colours.contains(&[255, 255, 0]));
        if found == (middle, has_error) {
            return;
        }
        assert!(start.elapsed() < PATIENCE, "the screen stays {found:?}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn saving_reloads_and_errors_keep_the_last_picture(_: &mut Renderer) {
    let size = format!("{}x{}", SIZE[0], SIZE[1]);
    let arguments =
        ["-displayfd", "1", "-nolisten", "tcp", "-fbdir", ".", "-nocursor", "-screen", "0", &format!("{size}x24")];
    let mut server =
        Running(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().expect("Xvfb is needed"));
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let input = |words: &str| {
        let status = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &display).status();
        assert!(status.expect("xdotool is needed").success());
    };

    write("live.hlsl", "#include \"tint.hlsli\"\nfloat4 main() : SV_Target { return float4(TINT, 1); }");
    write("tint.hlsli", "#define TINT 0.18, 0, 0");
    fs::create_dir_all("user/own").unwrap();
    let mut command = preview(&format!("live.hlsl --gradient --shaders own --size {size}"));
    command.env("DISPLAY", &display).env("SDL_VIDEO_DRIVER", "x11").stdout(Stdio::piped()).stderr(Stdio::null());
    let mut viewer = Running(command.spawn().unwrap());
    // Hiding the help uncovers the middle, once the window is there to take the key.
    input("search --sync --onlyvisible --name live.hlsl mousemove --window %1 9 9 windowfocus --sync %1");
    input("key h");
    expect_screen([118, 0, 0], false);
    write("tint.hlsli", "#define TINT unknown");
    expect_screen([118, 0, 0], true);
    write("tint.hlsli", "#define TINT 0, 0, 0.2");
    expect_screen([0, 0, 124], false);
    // A data view skips the encode.
    input("key 6");
    expect_screen([0, 0, 51], false);

    write("own/present.hlsl", "not HLSL");
    expect_screen([0, 0, 51], true);
    write("own/present.hlsl", include_str!("../../shaders/present.hlsl").replace("(colour, 1)", "(colour.bgr, 1)"));
    expect_screen([51, 0, 0], false);

    input("key Escape");
    let mut validation = String::new();
    viewer.0.stdout.take().unwrap().read_to_string(&mut validation).unwrap();
    assert_eq!((validation.as_str(), viewer.0.wait().unwrap().success()), ("", true));
}
