//! The `prismc` binary, run as a user would.

mod batch;
#[cfg(feature = "tools")]
mod build;
#[cfg(feature = "tools")]
mod cook;
mod dropin;
mod dropin_batch;
mod dxil;
mod effects;
mod engines;
mod flags;
mod includes;
mod inference;
#[cfg(feature = "tools")]
mod languages;
mod options;
mod outputs;
mod reflection;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

const PRISMC: &str = env!("CARGO_BIN_EXE_prismc");

const PIXEL: &str = "float4 main() : SV_Target { return 1; }";
const VERTEX: &str = "float4 main(float4 p : POSITION) : SV_Position { return p; }";
/// Valid as a vertex shader, with nothing in it that says so.
const NEUTRAL: &str = "float4 main(float4 p : A) : B { return p; }";
const BROKEN: &str = "float4 main() : SV_Target {\n  return missing;\n}";
/// Returns the value of `VALUE`.
const VALUED: &str = "uint main() : SV_Target { return VALUE; }";

/// A temporary working directory.
struct Project(TempDir);

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path)).unwrap()
    }

    /// Whether a SPIR-V file holds this word, as a constant or otherwise.
    fn has_word(&self, path: &str, word: u32) -> bool {
        self.read(path).chunks(4).any(|bytes| bytes == word.to_le_bytes())
    }

    /// The files below `folder`, sorted and separated by spaces.
    fn list(&self, folder: &str) -> String {
        let entries = walkdir::WalkDir::new(self.path(folder)).into_iter().flatten();
        let relative = |path: PathBuf| path.strip_prefix(self.path(folder)).unwrap().display().to_string();
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        let mut names: Vec<_> = files.map(|entry| relative(entry.into_path()).replace('\\', "/")).collect();
        names.sort();
        names.join(" ")
    }

    fn spawn(&self, command: &mut Command) -> Run {
        let output =
            command.current_dir(self.0.path()).env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE").output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(std::path::MAIN_SEPARATOR, "/");
        Run { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    fn run(&self, arguments: &str) -> Run {
        let words = prismc_cli::dropin::split_words(arguments).unwrap();
        self.spawn(Command::new(PRISMC).args(words.iter().map(|word| &**word)))
    }

    #[track_caller]
    fn succeeds(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.code, 0, "`{arguments}` said:\n{}", run.stderr);
        run
    }

    #[track_caller]
    fn fails(&self, arguments: &str, message: &str) -> Run {
        let run = self.run(arguments);
        assert!(run.code == 1 && run.stderr.contains(message), "`{arguments}` gave {}:\n{}", run.code, run.stderr);
        run
    }

    /// Runs prismc's own command line for Vulkan, whatever the host would choose.
    #[track_caller]
    fn compiles(&self, arguments: &str) -> Run {
        self.succeeds(&format!("-backend vulkan {arguments}"))
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, message: &str) -> Run {
        self.fails(&format!("-backend vulkan {arguments}"), message)
    }
}

impl Run {
    /// Standard output, with each time replaced by `T`.
    fn timeless(&self) -> String {
        let parts = self.stdout.split_inclusive(" ms").map(|part| match part.strip_suffix(" ms") {
            Some(before) => {
                before.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.').to_owned() + "T ms"
            }
            None => part.to_owned(),
        });
        parts.collect()
    }

    /// A value that `-v` prints.
    fn setting(&self, name: &str) -> &str {
        self.stdout.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(':')).unwrap().trim()
    }
}
