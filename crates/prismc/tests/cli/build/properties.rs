//! Whatever is edited and however builds end, the next build leaves what a clean one would.
//!
//! `PRISMC_TEST_SEEDS=0..100` chooses the seeds.

use std::fs;
use std::ops::Range;
use std::process::Stdio;
use std::time::Instant;

use fastrand::Rng;

use super::{BUILD, Tree};
use crate::Project;

const FOLDERS: [&str; 4] = ["", "a/", "a/b/", "c/"];
const CLEAN: &str = "build game engine --out clean --backend vulkan -I include --no-cache --quiet";

/// A project whose every state builds without errors, but for the shaders that are broken on purpose.
struct Editor {
    project: Project,
    random: Rng,
    /// The most values that an axis gets.
    scale: usize,
}

fn seeds(usual: Range<u64>) -> Range<u64> {
    let range = |text: String| text.split_once("..").map(|(start, end)| start.parse().unwrap()..end.parse().unwrap());
    std::env::var("PRISMC_TEST_SEEDS").ok().and_then(range).unwrap_or(usual)
}

impl Editor {
    fn new(seed: u64, scale: usize) -> Self {
        let headers = [("include/h0.hlsli", "#define H0 1"), ("include/h1.hlsli", "#define H1 2")];
        let mut editor = Self { project: Project::layered(&headers), random: Rng::with_seed(seed), scale };
        editor.write_manifest();
        (0..25).for_each(|_| editor.create());
        editor
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn place(&mut self) -> String {
        format!("{}/{}", self.pick(&["game", "engine"]), self.pick(&FOLDERS))
    }

    fn existing(&mut self, folder: &str) -> Option<String> {
        let files: Vec<_> =
            self.project.outputs(folder).split_whitespace().map(|path| format!("{folder}/{path}")).collect();
        self.random.choice(files)
    }

    fn source(&mut self) -> Option<String> {
        let layer = self.pick(&["game", "engine"]);
        self.existing(layer)
    }

    fn create(&mut self) {
        let name = self.pick(&["s0.hlsl", "s1.hlsl", "p.hlsl", "h0.hlsli", "h1.hlsli", "d0.bin", "d1.bin"]);
        let path = self.place() + name;
        self.rewrite(&path);
    }

    /// Often keeps the size, and sometimes the modification time as well.
    fn rewrite(&mut self, path: &str) {
        let (number, header, entry) = (self.random.u32(1..4), self.pick(&[0, 1]), self.pick(&["main", "main", "one"]));
        let text = match path.rsplit_once('.').unwrap() {
            (stem, "hlsli") => format!("#define H{} {number}", &stem[stem.len() - 1..]),
            (_, "hlsl") => {
                let second = self.pick(&["", "", "uint two() : SV_Target { return 2; }"]);
                let value = format!(
                    "#if A == 1\n#include \"h{header}.hlsli\"\n#define V H{header}\n#elif defined(A)\n#define V A\n#else\n#include \"h0.hlsli\"\n#define V H0\n#endif"
                );
                format!("{value}\nuint {entry}() : SV_Target {{ return V * 10 + {number}; }}\n{second}")
            }
            _ => number.to_string().repeat(self.scale * 100),
        };
        let old_time = fs::metadata(self.project.path(path)).and_then(|metadata| metadata.modified());
        self.project.write(path, text);
        if let (Ok(time), true) = (old_time, cfg!(unix) && self.random.bool()) {
            fs::File::options().write(true).open(self.project.path(path)).unwrap().set_modified(time).unwrap();
        }
    }

    fn write_manifest(&mut self) {
        let mut values = Vec::from_iter(0..self.random.usize(self.scale / 2..=self.scale));
        values.rotate_left(self.pick(&[0, 1]));
        let (format, other) = (self.pick(&["files", "files", "pack", "headers"]), self.pick(&["[0]", "[0, 1]"]));
        let text =
            format!("format = '{format}'\n[[shader]]\nsource = '**/p.hlsl'\naxes = {{ A = {values:?}, B = {other} }}");
        self.project.write("prismc.toml", text);
    }

    fn edit(&mut self) -> Option<()> {
        match self.random.u32(..10) {
            0 | 1 => self.create(),
            2 | 3 => self.source().map(|path| self.rewrite(&path))?,
            4 => self.source().map(|path| self.project.remove(&path))?,
            5 => {
                let from = self.source()?;
                let to = self.place() + from.rsplit('/').next()?;
                fs::create_dir_all(self.project.path(&to).parent()?).unwrap();
                fs::rename(self.project.path(&from), self.project.path(&to)).unwrap();
            }
            6 => {
                for (from, to) in [("game", "swap"), ("engine", "game"), ("swap", "engine")] {
                    fs::rename(self.project.path(from), self.project.path(to)).unwrap();
                }
            }
            7 => self.write_manifest(),
            8 => self.rewrite("include/h0.hlsli"),
            _ => {
                let output = self.existing("out")?;
                let mut bytes = self.project.read(&output);
                bytes[0] ^= 1;
                if self.random.bool() { self.project.write(&output, bytes) } else { self.project.remove(&output) }
            }
        }
        Some(())
    }

    fn clean_tree(&self) -> Tree {
        self.project.builds(CLEAN);
        let tree = self.project.tree("clean");
        self.project.remove("clean");
        tree
    }

    fn sources(&self) -> [Tree; 2] {
        ["game", "engine"].map(|layer| self.project.tree(layer))
    }

    #[track_caller]
    fn assert_is_clean(&self, expected: &Tree, when: &str) {
        let found = self.project.tree("out");
        let differing: Vec<_> =
            found.keys().chain(expected.keys()).filter(|&path| found.get(path) != expected.get(path)).collect();
        assert!(differing.is_empty(), "{when}: {differing:?}");
    }
}

#[test]
fn after_any_edit_the_tree_equals_a_clean_builds() {
    let build = format!("{BUILD} -I include");
    for seed in seeds(0..2) {
        let mut editor = Editor::new(seed, 4);
        for round in 0..15 {
            if let Some(shader) = editor.source().filter(|path| path.ends_with(".hlsl") && round % 3 == 0) {
                editor.project.write(&shader, "uint main() : SV_Target { return missing; }");
                editor.project.spawn(&mut editor.project.command(&build));
                editor.rewrite(&shader);
            }
            (0..editor.random.u32(1..4)).for_each(|_| _ = editor.edit());
            editor.project.builds(&build);
            editor.assert_is_clean(&editor.clean_tree(), &format!("seed {seed}, round {round}"));
        }
    }
}

#[test]
fn a_kill_at_any_moment_leaves_whole_outputs_and_the_next_build_mends_the_rest() {
    let (build, mut interrupted) = (format!("{BUILD} -I include --quiet"), 0);
    for seed in seeds(0..1) {
        let mut editor = Editor::new(seed, 24);
        for round in 0..12 {
            let when = format!("seed {seed}, round {round}");
            editor.write_manifest();
            (0..3).for_each(|_| _ = editor.edit());
            let (before, sources, started) = (editor.project.tree("out"), editor.sources(), Instant::now());
            let expected = editor.clean_tree();
            let delay = started.elapsed().mul_f64(editor.random.f64() * 0.7);
            let mut child = editor.project.command(&build).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(delay);
            child.kill().unwrap();
            child.wait().unwrap();
            let after = editor.project.tree("out");
            interrupted += usize::from(after != before && after != expected);
            for (path, bytes) in &after {
                assert!(
                    [&before, &expected].iter().any(|tree| tree.get(path) == Some(bytes)),
                    "{when}: {path} is torn"
                );
            }
            assert_eq!(editor.sources(), sources);
            // The next build may be of other sources, or be killed in its turn.
            if round % 2 == 1 {
                (0..3).for_each(|_| _ = editor.edit());
                editor.project.builds(&build);
                editor.assert_is_clean(&editor.clean_tree(), &when);
            }
        }
    }
    println!("{interrupted} builds were killed part of the way");
}
