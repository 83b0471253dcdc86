//! Asset names, on trees in temporary folders.

mod expansion;
mod lookup;

use std::fs;

use prismc_compiler::{Failure, Options, Output, Source};
use prismc_names::{AssetFiles, ExpandOptions, Expanded, Mounts, SourceLanguage, expand};
use tempfile::TempDir;

const SURFACE: &str = "fx/water.package/sea/surface.shader/shader.wgsl";
const FLAME: &str = "fx/fire.package/flame.shader/shader.wgsl";
const FOAM: &str = "fx/water.package/sea/foam.shaderModule/module.wgsl";
const RIPPLE: &str = "fx/water.package/ripple.shaderModule/module.wgsl";
const RIPPLE_GUID: &str = "df4c8801-048e-522c-b8a5-6a17a5e18998";
/// The path of text that has no base.
const GENERATED: &str = "generated";

struct Game {
    folder: TempDir,
    mounts: Mounts,
    options: Options,
}

impl Game {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let mounts = Mounts { root: Some(folder.path().display().to_string()), ..Mounts::default() };
        let game = Self { folder, mounts, options: Options::default() };
        game.write(RIPPLE, "fn water_ripple() {}\n");
        game.write(FOAM, "#include \"~.ripple\"\nfn foam() {}\n");
        game.write("fx/fire.package/ripple.shaderModule/module.wgsl", "fn fire_ripple() {}\n");
        game.write("libs/@builtin/math/hash.shaderModule", "fn hash() {}");
        game.write(SURFACE, "");
        game.write(FLAME, "");
        game
    }

    fn path(&self, path: &str) -> String {
        if path == GENERATED { path.to_owned() } else { format!("{}/{path}", self.folder.path().display()) }
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn files(&self) -> AssetFiles<'static> {
        AssetFiles::on_disk(self.mounts.clone())
    }

    fn canonical(&self, base: &str, text: &str) -> String {
        let bytes = self.files().canonicalize(Source::text(&self.path(base), text), language(base), &[]).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    fn try_expand(&self, base: &str, text: &str) -> Result<Output<Expanded>, Failure> {
        let options = ExpandOptions { language: language(base), compiler: &self.options, keeps_unresolved: false };
        expand(Source::text(&self.path(base), text), options, &self.files())
    }

    #[track_caller]
    fn expanded(&self, base: &str, text: &str) -> String {
        self.try_expand(base, text).unwrap_or_else(|failure| panic!("{failure}")).value.text
    }

    /// The message, with paths from the root.
    #[track_caller]
    fn error(&self, base: &str, text: &str) -> String {
        self.try_expand(base, text).err().expect(text).to_string().replace(&self.path(""), "")
    }
}

fn language(path: &str) -> SourceLanguage {
    let is_named = |language: &SourceLanguage| path.ends_with(language.extension());
    [SourceLanguage::Hlsl, SourceLanguage::Glsl].into_iter().find(is_named).unwrap_or(SourceLanguage::Wgsl)
}

fn includes(literals: &[&str]) -> String {
    literals.iter().map(|literal| format!("#include \"{literal}\"\n")).collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
