//! `prismc build`, `watch`, `init` and `shadermake`.

mod cache;
mod cmake;
mod manifest;
mod properties;
mod remote;
mod shadermake;
mod staging;
mod watch;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use crate::{PRISMC, Project, Run};

/// Each file's bytes, and `None` for each folder, by path.
type Tree = BTreeMap<String, Option<Vec<u8>>>;

/// Builds two layers for Vulkan.
const BUILD: &str = "build game engine --out out --backend vulkan";
/// Returns `VALUE`, which is in a header.
const INCLUDING: &str = "#include \"value.hlsli\"\nuint main() : SV_Target { return VALUE; }";

impl Project {
    /// A project that has both layers.
    fn layered(files: &[(&str, &str)]) -> Self {
        let project = Self::new(files);
        ["game", "engine"].iter().for_each(|layer| fs::create_dir_all(project.path(layer)).unwrap());
        project
    }

    /// A program with the project's own cache, and none of the user's stores or keys.
    fn isolated(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let names = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
        for name in names.filter(|name| name.starts_with("AWS_") || name.starts_with("PRISMC_")) {
            command.env_remove(name);
        }
        command.current_dir(self.path("")).env("PRISMC_CACHE", self.path("cache"));
        command
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.isolated(PRISMC);
        command.args(prismc_cli::dropin::split_words(arguments).unwrap().iter().map(|word| &**word));
        command
    }

    #[track_caller]
    fn builds(&self, arguments: &str) -> Run {
        let run = self.spawn(&mut self.command(arguments));
        assert_eq!(run.code, 0, "`{arguments}` said:\n{}", run.stderr);
        run
    }

    #[track_caller]
    fn fails_to_build(&self, arguments: &str, message: &str) -> Run {
        let run = self.spawn(&mut self.command(arguments));
        assert!(run.code == 1 && run.stderr.contains(message), "`{arguments}` gave {}:\n{}", run.code, run.stderr);
        run
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).or_else(|_| fs::remove_dir_all(self.path(path))).unwrap();
    }

    /// All but what builds keep for themselves.
    fn tree(&self, folder: &str) -> Tree {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).min_depth(1).into_iter();
        let describe = |entry: walkdir::DirEntry| {
            let path = entry.path().strip_prefix(&root).unwrap().display().to_string().replace('\\', "/");
            (path, fs::read(entry.path()).ok())
        };
        entries.filter_entry(|entry| entry.file_name() != ".prismc").flatten().map(describe).collect()
    }

    /// The files of the tree, separated by spaces.
    fn outputs(&self, folder: &str) -> String {
        let files = self.tree(folder).into_iter().filter(|(_, bytes)| bytes.is_some());
        files.map(|(path, _)| path).collect::<Vec<_>>().join(" ")
    }
}

impl Run {
    /// The last line, without its time.
    fn summary(&self) -> &str {
        let line = self.stdout.lines().last().unwrap_or_default();
        line.rsplit_once(" in ").map_or(line, |(counts, _)| counts)
    }
}
